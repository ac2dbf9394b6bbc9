"""Measures proofhouse against the peers that are present, and prints Markdown tables.

Contestants alternate, in an order that flips each round, on the same cores and the same files. A
ratio is the median over rounds of the peer's time divided by ours, with the lowest and highest.
"""

from __future__ import annotations

import argparse
import itertools
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from fixtures import PUBLISHED, compiled, published
from tools import BIN, CURVES, PEERS, node_program, proofhouse, rapidsnark, run

CIRCUITS = ("semaphore-10", "authV2", "sha256", "dense-16", "dense-20")
KERNELS = {"g1": "G1 MSM", "g2": "G2 MSM", "ntt": "NTT"}

T = TypeVar("T")


@dataclass(frozen=True)
class Sample:
    seconds: float
    mebibytes: float


def alternate(contestants: Sequence[Callable[[], T]], rounds: int) -> list[list[T]]:
    results: list[list[T]] = [[] for _ in contestants]
    for round_number in range(rounds):
        for index in range(len(contestants))[:: -1 if round_number % 2 else 1]:
            results[index].append(contestants[index]())
    return results


def ratio(theirs: list[float], ours: list[float]) -> str:
    ratios = [their / our for their, our in zip(theirs, ours)]
    return f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"


def milliseconds(seconds: list[float]) -> str:
    median = 1e3 * statistics.median(seconds)
    return f"{median:,.{0 if median >= 100 else 1}f} ms"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*("---" for _ in cells))


def time_process(command: Sequence[object], report: Path) -> Sample:
    """GNU time starts the command, because a child of Python inherits Python's peak RSS."""
    words = ["time", "--format=%M", f"--output={report}", *map(str, command)]
    start = time.perf_counter()
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    return Sample(time.perf_counter() - start, int(report.read_text()) / 1024)


def prepare(name: str, scratch: Path) -> tuple[Path, Path]:
    """Returns the key and the witness."""
    if name in PUBLISHED:
        return published(name) / "key.zkey", published(name) / "witness.wtns"
    folder = compiled(name, "bn128") if name == "sha256" else scratch
    if name.startswith("dense-"):
        files = (folder / "circuit.r1cs", folder / "witness.wtns")
        run(BIN / "dense", "bn128", name.removeprefix("dense-"), *files)
    proofhouse("setup", folder / "circuit.r1cs", scratch / "key.zkey", "--force")
    return scratch / "key.zkey", folder / "witness.wtns"


def compare_provers(name: str, peers: dict[str, list[object]], rounds: int, scratch: Path) -> None:
    key, witness = prepare(name, scratch)
    vk, proof, public = (scratch / f"{stem}.json" for stem in ("vk", "proof", "public"))
    proofhouse("export-vk", key, vk)

    def prove(program: list[object]) -> Sample:
        proof.unlink(missing_ok=True)
        public.unlink(missing_ok=True)
        sample = time_process([*program, key, witness, proof, public], scratch / "time.txt")
        proofhouse("verify", vk, public, proof)
        return sample

    programs: dict[str, list[object]] = {"proofhouse": [BIN / "proofhouse", "prove"], **peers}
    contestants = [partial(prove, program) for program in programs.values()]
    alternate(contestants, 1)  # Warms the page cache.
    results = alternate(contestants, rounds)
    ours = [sample.seconds for sample in results[0]]
    for prover, samples in zip(programs, results):
        seconds = [sample.seconds for sample in samples]
        peak = f"{max(sample.mebibytes for sample in samples):,.1f} MiB"
        print_row(
            name,
            prover,
            milliseconds(seconds),
            peak,
            ratio(seconds, ours) if prover in peers else "",
        )


def find_provers(with_snarkjs: bool) -> dict[str, list[object]]:
    peers: dict[str, list[object]] = {}
    if rapidsnark("prover"):
        peers["rapidsnark"] = [rapidsnark("prover")]
    else:
        print("Not run: rapidsnark. Set RAPIDSNARK to the path of its prover.")
    if with_snarkjs:
        peers["snarkjs"] = [node_program("snarkjs"), "groth16", "prove"]
    return peers


def bench_provers(names: list[str], rounds: int, scratch: Path) -> None:
    has_node = shutil.which("npm") is not None
    peers = find_provers(has_node)
    if not has_node:
        print("Not run: snarkjs, and the circuits other than dense ones. They need Node and npm.")
    print_heading("Circuit", "Prover", "Time", "Peak RSS", "Speed-up")
    for name in names:
        is_dense = name.startswith("dense-")
        if has_node or is_dense:
            # snarkjs would take minutes a proof on the large dense circuits.
            present = {peer: peers[peer] for peer in peers if peer != "snarkjs" or not is_dense}
            compare_provers(name, present, rounds, scratch)


def time_kernel(*command: object) -> float:
    return float(run(*command)[1])


def bench_kernels(threads: int, rounds: int, scratch: Path) -> None:
    programs = [BIN / "kernels"]
    if shutil.which("go") and run("go", "env", "GOTOOLCHAIN")[1].strip():
        programs.append(scratch / "gnark-kernels")
        run("env", "GOAMD64=v3", "go", "build", "-o", programs[1], ".", cwd=PEERS / "go")
    else:
        print("\nNot run: gnark-crypto. It needs Go 1.21 or later.")
    print_heading("Kernel", "Curve", "Size", "proofhouse", "gnark-crypto", "Speed-up")
    for kernel, curve, bits in itertools.product(KERNELS, CURVES, (16, 20)):
        runs = (21 if kernel == "ntt" else 1) * (3 if bits == 16 else 1)
        arguments = (curve, kernel, bits, threads, runs)
        ours, *peer = alternate([partial(time_kernel, p, *arguments) for p in programs], rounds)
        theirs = (milliseconds(peer[0]), ratio(peer[0], ours)) if peer else ("", "")
        print_row(KERNELS[kernel], curve, f"2^{bits}", milliseconds(ours), *theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"kernels, dense-K, or of {', '.join(CIRCUITS)}")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--threads", type=int, default=2, help="cores that every run is held to")
    options = parser.parse_args()
    cases = options.cases or [*CIRCUITS, "kernels"]
    circuits = [case for case in cases if case != "kernels"]
    for name in circuits:
        if name not in CIRCUITS and not name.removeprefix("dense-").isdigit():
            parser.error(f"there is no case {name}")
    if options.rounds < 1 or options.threads < 1:
        parser.error("--rounds and --threads must be at least 1")

    cores = sorted(os.sched_getaffinity(0))[: options.threads]
    os.sched_setaffinity(0, cores)
    print(f"{options.rounds} rounds on {len(cores)} cores.")
    with tempfile.TemporaryDirectory(dir=BIN.parent) as scratch:
        if circuits:
            bench_provers(circuits, options.rounds, Path(scratch))
        if "kernels" in cases:
            bench_kernels(len(cores), options.rounds, Path(scratch))


if __name__ == "__main__":
    main()

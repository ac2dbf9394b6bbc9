"""Runs the plans in experiments/ with assay, for the peers that are present, and prints tables.

This only prepares the files and programs that the plans name. assay measures and decides.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

from fixtures import PUBLISHED, compiled, constraints_of, published
from oracle import caches, oracle_program
from packages import provide_packages
from tables import print_heading, print_row
from tools import BIN, JS, PEERS, earlier_build, node_program, proofhouse, rapidsnark, run

WORK = BIN.parent.parent / "bench"
CORES = 2
REAL_CIRCUITS = ("semaphore-10", "authV2", "sha256")
FROM_INPUT = ("fullprove", "snarkjs-rapidsnark", "cpp-rapidsnark", "cpp", "snarkrs")
CIRCUITS = {
    "rapidsnark": (*REAL_CIRCUITS, "dense-16", "dense-20", "dense-22"),
    "boundary": tuple(f"dense-{bits}" for bits in range(17, 21)),
    "snarkjs": REAL_CIRCUITS,
    **dict.fromkeys(FROM_INPUT, REAL_CIRCUITS),
    "ceremony-snarkjs": ("ceremony",),
    "ceremony-snarkrs": ("ceremony",),
    "gnark": tuple(f"dense-{curve}-{bits}" for curve in ("bn128", "bls12381") for bits in (16, 20)),
    "gnark-crypto": (),
    "bindings": ("semaphore-10",),
    "semaphore": ("semaphore-10",),
    "sharing": ("dense-20",),
    "shared-pass": ("snap-8MiB",),
    "growth": tuple(f"dense-{bits}" for bits in range(12, 25, 2)),
    "filecoin-proofs": ("2KiB", "parameters"),
    "filecoin-proofs-snap": ("snap-2KiB", "snap-parameters"),
    "filecoin-proofs-winning": ("winning-32GiB",),
    "bellperson": ("32GiB",),
    "bellperson-window": ("window-32GiB",),
    "story": ("2KiB",),
    "story-32GiB": ("32GiB",),
    "service": ("authV2",),
    "deadline": ("2KiB", "winning-32GiB", "added-porep-parameters"),
    "pipeline": ("semaphore-10",),
    "workers": ("authV2",),
    "regression": ("semaphore-10", "authV2"),
    "regression-service": ("semaphore-10", "authV2"),
    "speed-up": (*REAL_CIRCUITS, "dense-20"),
    "speed-up-service": REAL_CIRCUITS,
    "verify": (*REAL_CIRCUITS, "dense-bn128-16", "dense-bls12381-16"),
}
AGAINST_AN_EARLIER_BUILD = (
    "regression",
    "regression-service",
    "speed-up",
    "speed-up-service",
    "verify",
)
SUMMARISED_BY_ASSAY = (
    "service",
    "deadline",
    "pipeline",
    "workers",
    "boundary",
    *AGAINST_AN_EARLIER_BUILD,
)
WITHOUT_A_PEER = ("story", "story-32GiB", "sharing", "shared-pass", "growth", "fullprove")
NEEDED_GIB = {"32GiB": 21, "window-32GiB": 14}
WINDOW_SECTORS = 1024  # bellperson would need 25 GiB for all 2,349.


def link(target: Path, name: Path) -> None:
    name.unlink(missing_ok=True)
    name.symlink_to(target)


def provide(peer: str) -> str | None:
    """Puts the peer's program on the plans' PATH, or says what is missing."""
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    for circuit, needed in NEEDED_GIB.items():
        if circuit in CIRCUITS[peer] and memory < needed << 30:
            return f"it needs {needed} GiB of memory"
    if peer in WITHOUT_A_PEER:
        return None
    if peer == "deadline":
        return None if shutil.which("curl") else "it needs curl"
    if peer.startswith(("filecoin-proofs", "bellperson")):
        if not shutil.which("cargo"):
            return "it needs Rust"
        link(oracle_program(), WORK / "bin/filecoin-oracle")
        return None
    if peer.startswith("gnark"):
        if not shutil.which("go") or not run("go", "env", "GOTOOLCHAIN")[1].strip():
            return "it needs Go 1.21 or later"
        name = "prover" if peer == "gnark" else "kernels"
        program = WORK / f"bin/gnark-{name}"
        run("env", "GOAMD64=v3", "go", "build", "-o", program, ".", cwd=PEERS / "go" / name)
        return None
    if not shutil.which("npm"):
        return "its circuits need Node and npm"
    if peer in ("pipeline", "workers"):
        return None
    if peer in ("bindings", "semaphore"):
        return provide_packages(peer, WORK)
    if peer in AGAINST_AN_EARLIER_BUILD:
        folder = earlier_build()
        if not folder:
            return "PROOFHOUSE_BASELINE does not name an earlier build's bin folder"
        link(folder, WORK / "earlier")
        return None
    parts = ["rapidsnark"] if peer in ("service", "boundary") else peer.split("-")
    parts = [part for part in parts if part != "ceremony"]
    return next(filter(None, map(provide_circom_tool, parts)), None)


def provide_circom_tool(name: str) -> str | None:
    if name == "snarkrs":
        return None if shutil.which(name) else "snarkrs is not on the PATH"
    if name == "cpp":
        return provide_cpp()
    program = rapidsnark("prover") if name == "rapidsnark" else node_program(name)
    if not program:
        return "RAPIDSNARK does not name its prover"
    link(program, WORK / "bin" / name)
    return None


def provide_cpp() -> str | None:
    """Links each generator's objects with a main function that times it."""
    if "CIRCOM_CPP" not in os.environ:
        return "CIRCOM_CPP does not name a folder of circom's C++ generators"
    link(Path(os.environ["CIRCOM_CPP"]).resolve(), WORK / "cpp")
    timer = WORK / "repeat.o"
    run("c++", "-O3", "-c", PEERS / "cpp/repeat.cpp", "-I", WORK / "cpp/rsa_cpp", "-o", timer)
    for name in (*REAL_CIRCUITS, "rsa"):
        objects = [path for path in WORK.glob(f"cpp/{name}_cpp/*.o") if path.name != "main.o"]
        run("c++", timer, *objects, "-lgmp", "-o", WORK / f"bin/cpp-{name}")
    (WORK / "rsa").mkdir(exist_ok=True)
    shutil.copy(WORK / "cpp/rsa_js/rsa.wasm", WORK / "rsa/circuit.wasm")
    add_input("rsa")
    return None


def prepare(name: str) -> None:
    if name in ("2KiB", "snap-2KiB"):
        shutil.copy(PEERS.parent / f"tests/filecoin/data/{name}.json", WORK)
    elif name == "32GiB":
        proofhouse("filecoin", "sample", name, WORK / "32GiB.json")
    elif name == "parameters":
        shutil.rmtree(WORK / name, ignore_errors=True)
        proofhouse("filecoin", "setup", "2KiB", WORK / name)
    elif name == "added-porep-parameters":
        proofhouse("filecoin", "setup", "2KiB", WORK / "parameters")
    elif name == "snap-parameters":
        shutil.rmtree(WORK / "parameters", ignore_errors=True)
        proofhouse("filecoin", "setup", "--kind=snap", "2KiB", WORK / "parameters")
    elif name == "snap-8MiB":
        proofhouse("filecoin", "sample", "--kind=snap", "8MiB", WORK / f"{name}.json")
        shutil.rmtree(WORK / "parameters", ignore_errors=True)
        proofhouse("filecoin", "setup", "--kind=snap", "8MiB", WORK / "parameters")
    elif name == "winning-32GiB":
        proofhouse("filecoin", "sample", "--kind=winning", "32GiB", WORK / f"{name}.json")
        shutil.rmtree(WORK / "parameters", ignore_errors=True)
        proofhouse("filecoin", "setup", "--kind=winning", "32GiB", WORK / "parameters")
    elif name == "window-32GiB":
        path = WORK / f"{name}.json"
        proofhouse("filecoin", "sample", "--kind=window", "32GiB", path)
        request = json.loads(path.read_text())
        del request["vanilla_proofs"][WINDOW_SECTORS:]
        path.write_text(json.dumps(request))
    elif name == "ceremony":
        prepare_ceremony()
    else:
        prepare_circom(name)


def prepare_ceremony() -> None:
    """The chain of Poseidon hashes, with a .ptau, its initial key, and one contribution to that."""
    folder = WORK / "ceremony"
    folder.mkdir(exist_ok=True)
    shutil.copy(constraints_of("poseidon_chain"), folder)
    run(BIN / "make-ptau", "bn128", 16, folder / "powers.ptau")
    run(BIN / "proofhouse", "g16s", "circuit.r1cs", "powers.ptau", "0.zkey", cwd=folder)
    run(BIN / "proofhouse", "zkc", "0.zkey", "1.zkey", cwd=folder)


def prepare_circom(circuit: str) -> None:
    """Fills a folder with key.zkey, witness.wtns and vk.json, unless it has them."""
    folder = WORK / circuit
    if (folder / "vk.json").exists():
        return
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    if circuit.startswith("dense-"):
        files = (folder / "circuit.r1cs", folder / "witness.wtns")
        *_, curve, bits = circuit.replace("dense", "bn128").split("-")
        run(BIN / "dense", curve, bits, *files)
    else:
        source = published(circuit) if circuit in PUBLISHED else compiled(circuit, "bn128")
        shutil.copytree(source, folder, dirs_exist_ok=True)
    if circuit not in PUBLISHED:
        proofhouse("setup", folder / "circuit.r1cs", folder / "key.zkey")
        proofhouse("export-vk", folder / "key.zkey", folder / "vk.json")


def add_input(circuit: str) -> None:
    """Puts input.json and circuit.wasm in the circuit's folder."""
    folder = WORK / circuit
    shutil.copy(JS / f"inputs/{circuit}.json", folder / "input.json")
    if (folder / "circuit_js").exists():
        shutil.copy(folder / "circuit_js/circuit.wasm", folder)


def add_proof(circuit: str) -> None:
    files = ("key.zkey", "witness.wtns", "proof.json", "public.json")
    proofhouse("prove", *(WORK / circuit / name for name in files))


def add_generator(circuit: str) -> None:
    """A script around the key's WebAssembly generator, as none is published in native code."""
    folder = WORK / circuit
    add_input(circuit)
    words = (shutil.which("node"), node_program("snarkjs"), "wc", folder / "circuit.wasm")
    (folder / "key").write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$1" "$2"\n')
    (folder / "key").chmod(0o755)


def run_plan(peer: str, options: list[str]) -> list[Any]:
    """Returns the record's cases. The record and its report stay in the work folder."""
    record = WORK / f"{peer}.json"
    record.unlink(missing_ok=True)
    exports = ["--export-json", str(record), "--export-html", f"{peer}.html"]
    subprocess.run(
        [BIN / "assay", "run", PEERS.parent / f"experiments/{peer}.yaml", *exports, *options],
        cwd=WORK,
        env={
            **os.environ,
            **caches(WORK / "parameters"),
            "XDG_CACHE_HOME": str(WORK / "cache"),
            "PATH": f"{WORK / 'bin'}:{BIN}:{os.environ['PATH']}:/usr/sbin",
        },
        stdout=None if peer in SUMMARISED_BY_ASSAY else subprocess.DEVNULL,
    )
    cases: list[Any] = json.loads(record.read_text())["cases"]
    return cases


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:,.{0 if seconds >= 0.1 else 1}f} ms"


def print_case(case: Any) -> None:
    """assay's ratio is ours over theirs, so a speed-up is its inverse."""
    metric = case["options"].get("metric", "wall")
    time = case["statistics"].get(metric)
    unit = 1e-3 if metric.endswith("-ms") else 1
    if not time or time["evidence"] == "missing":
        print_row(case["name"], *[""] * 5, f"{case['decision']}: {case['reason']}")
        return
    if metric == "rate":
        time = {name: 1 / time[name] for name in ("baseline", "candidate", "ratio")} | {
            "ratio_interval": [end and 1 / end for end in reversed(time["ratio_interval"])]
        }
    low, high = time["ratio_interval"]
    interval = f"{1 / high:.2f} to {1 / low:.2f}" if low and high and low > 0 else "unbounded"
    arms = ("candidate", "baseline")
    peaks = (max(case[arm]["samples"]["values"]["memory"]) / 2**20 for arm in arms)
    print_row(
        case["name"],
        str(len(case["baseline"]["samples"]["outcome"])),
        *(milliseconds(unit * time[arm]) for arm in arms),
        f"{1 / time['ratio']:.2f}x ({interval})",
        " and ".join(f"{peak:,.1f}" for peak in peaks),
        case["decision"],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", help=f"any of {', '.join(CIRCUITS)} (default: all)")
    parser.add_argument("--runs", help="pairs for every case, instead of the plans' own")
    arguments = parser.parse_args()
    if set(arguments.peers) - set(CIRCUITS):
        parser.error(f"the peers are {', '.join(CIRCUITS)}")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    (WORK / "bin").mkdir(parents=True, exist_ok=True)
    shutil.copytree(PEERS.parent / "experiments/service", WORK / "service", dirs_exist_ok=True)
    for peer in arguments.peers or CIRCUITS:
        missing = provide(peer)
        if missing:
            print(f"\nNot run: {peer}, as {missing}.")
            continue
        for circuit in CIRCUITS[peer]:
            prepare(circuit)
            if peer in FROM_INPUT:
                add_input(circuit)
            if peer == "verify":
                add_proof(circuit)
        if peer == "pipeline":
            add_generator("semaphore-10")
        os.sync()  # Writing the keys back would disturb the first samples.
        cases = run_plan(peer, ["--runs", arguments.runs] if arguments.runs else [])
        if peer in SUMMARISED_BY_ASSAY:
            continue  # assay's own summary is their table.
        arms = ("After", "Before") if peer in WITHOUT_A_PEER else ("proofhouse", peer)
        print_heading("Case", "Pairs", *arms, "Speed-up", "Peak MiB", "Decision")
        for case in cases:
            print_case(case)
    print(f"\nThe records and their reports are in {WORK}.")


if __name__ == "__main__":
    main()

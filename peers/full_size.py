"""Proves a whole sector, or a WindowPoSt partition, as Curio would ask for it, and times that.

The service gets a sample through gRPC, and Filecoin's own verifier must accept its reply. At 32 GiB
the parameters take 44 or 57 GiB. They are made in FOLDER if it has none, and stay there.
"""

from __future__ import annotations

import argparse
import json
import os
import re
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import curio
from oracle import oracle
from serving import service
from tools import proofhouse

MINER = 1000
SEAL_PROOFS = {"2KiB": 5, "8MiB": 6, "512MiB": 7, "32GiB": 8, "64GiB": 9}  # Of version 1.1.
SHORT_PARTITION = 100  # Sectors.
PATIENCE = 24 * 3600  # Seconds. On a small machine, a sector outlasts the 30 minutes of Curio.


def make_requests(folder: Path, kind: str, size: str) -> dict[str, Path]:
    """Gives the request files by what they hold. The sample stays in sample.json."""
    sample, derived = folder / "sample.json", folder / "request.json"
    proofhouse("filecoin", "sample", "--kind", kind, size, sample, "--miner", MINER)
    if kind == "porep":
        derived.write_text(json.dumps(curio.seal_request(sample, MINER, SEAL_PROOFS[size])))
        return {"A whole sector": derived}
    request = json.loads(sample.read_text())
    count = len(request["vanilla_proofs"])
    short = min(SHORT_PARTITION, count - 1)
    del request["vanilla_proofs"][short:]
    derived.write_text(json.dumps(request))
    return {f"All {count:,} sectors": sample, f"{short} of them": derived}


def core_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_gib(pid: int) -> float:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found
    return int(found[1]) / 2**20


def phase_seconds(trace: Path) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for event in json.loads(trace.read_text()):
        if "dur" in event:
            totals[event["name"]] += event["dur"] / 1e6
    return totals


def prove(folder: Path, request: Path, proof: Path, memory_limit: str) -> str:
    """Uses a new service, and gives its figures."""
    address, trace = f"unix://{folder}/cuzk.sock", folder / "trace.json"
    options = ("--keys", "parameters", "--grpc", address, "--trace", trace)
    with (
        service(folder, *options, "--memory-limit", memory_limit) as running,
        closing(curio.Client(address, PATIENCE)) as client,
    ):
        outcome = client.call("Prove", request, timeout=f"{PATIENCE}s")
        proof.write_bytes(outcome.proof)
        used = f"{core_seconds(running.pid):.0f} core-seconds, {peak_gib(running.pid):.1f} GiB"
    phases = ", ".join(f"{name} {total:.1f}" for name, total in phase_seconds(trace).items())
    return f"{outcome.seconds:.1f} s, {used}\n  Seconds in each phase: {phases}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=("porep", "window"))
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--size", choices=SEAL_PROOFS, default="32GiB")
    parser.add_argument("--memory-limit", default="16G")
    arguments = parser.parse_args()
    kind, size, folder = arguments.kind, arguments.size, arguments.folder.resolve() / arguments.kind
    parameters, proof = folder / "parameters", folder / "proof.bin"
    folder.mkdir(parents=True, exist_ok=True)
    if not any(parameters.glob("*.params")):
        limit = ("--memory-limit", arguments.memory_limit)
        proofhouse("filecoin", "setup", "--kind", kind, size, parameters, *limit)
    for name, request in make_requests(folder, kind, size).items():
        print(f"{name}: {prove(folder, request, proof, arguments.memory_limit)}", flush=True)
        if kind == "porep":
            oracle("verify-seal", folder / "sample.json", proof, MINER, parameters=parameters)
        else:
            oracle("post", "verify", request, proof, parameters=parameters)
        print("  Filecoin's verifier accepts the proof.", flush=True)


if __name__ == "__main__":
    main()

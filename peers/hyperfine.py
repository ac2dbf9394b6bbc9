"""Measures assay beside hyperfine: the overhead of a run, and false verdicts on a busy machine."""

from __future__ import annotations

import argparse
import json
import math
import multiprocessing
import os
import random
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from tables import print_heading, print_row
from tools import BIN, PEERS, run

OVERHEAD_RUNS = 1000  # As in the plan.
MARGIN = 0.01


def export(*command: object) -> Any:
    """Runs either tool in the current folder, and returns its JSON."""
    Path("export.json").unlink(missing_ok=True)
    run(*command, "--export-json", "export.json", check=False)
    return json.loads(Path("export.json").read_text())


def reported_time(path: Path) -> float:
    """The mean time in either tool's export."""
    result = json.loads(path.read_text())
    if "cases" in result:
        return statistics.fmean(result["cases"][0]["baseline"]["samples"]["values"]["wall"])
    return float(result["results"][0]["mean"])


def measure_overhead() -> None:
    (case,) = export(BIN / "assay", "run", PEERS.parent / "experiments/overhead.yaml")["cases"]
    if case["error"]:
        raise RuntimeError(case["error"])
    wall, cpu = (case["statistics"][metric] for metric in ("wall", "cpu"))
    print_heading("Tool", "Whole cost of a run", "CPU time of a run", "Time reported for `true`")
    for name, arm in (("assay", "candidate"), ("hyperfine -N", "baseline")):
        reported = statistics.fmean(map(reported_time, Path().glob(f"{arm}-*.json")))
        seconds = (wall[arm] / OVERHEAD_RUNS, cpu[arm] / OVERHEAD_RUNS, reported)
        print_row(name, *(f"{1e6 * figure:,.0f} µs" for figure in seconds))
    low, high = wall["ratio_interval"]
    print(f"\nRatio of whole costs: {wall['ratio']:.3f} ({low:.3f} to {high:.3f})")
    print(f"{case['decision']}: {case['reason']}")


def keep_busy(seed: int) -> None:
    """Spins and rests in random bursts, like a neighbour's build."""
    draw = random.Random(seed)
    while True:
        end = time.monotonic() + draw.expovariate(2)
        while time.monotonic() < end:
            pass
        time.sleep(draw.expovariate(4))


def compare_identical(command: str) -> list[bool]:
    (case,) = export(BIN / "assay", "compare", "--max-time", 1, command, command)["cases"]
    low, high = case["statistics"]["wall"]["ratio_interval"]
    runs = len(case["baseline"]["samples"]["outcome"])
    old, new = export("hyperfine", "-N", "--warmup", 1, "--runs", runs, command, command)["results"]
    change = abs(math.log(new["mean"] / old["mean"]))
    return [
        case["decision"] == "accept" or case["reason"].startswith("slower"),
        low is not None and not low <= 1 <= high,
        change > math.log1p(MARGIN),
        change > 2 * math.hypot(*(arm["stddev"] / arm["mean"] for arm in (old, new))) / runs**0.5,
        change > math.hypot(*(arm["stddev"] / arm["mean"] for arm in (old, new))),
    ]


def measure_false_verdicts(experiments: int) -> None:
    Path("input").write_bytes(random.Random(1).randbytes(2 << 20))
    for seed in range(len(os.sched_getaffinity(0))):
        multiprocessing.Process(target=keep_busy, args=(seed,), daemon=True).start()
    results = [compare_identical("sha256sum input") for _ in range(experiments)]
    readings = (
        "assay says faster or slower",
        "assay's 95% interval excludes no change",
        "hyperfine's ratio is off by more than 1%",
        "hyperfine's ratio is off by more than two standard errors",
        "hyperfine's ratio is off by more than the ± that it prints",
    )
    print_heading("Identical commands", f"Of {experiments} experiments")
    for reading, column in zip(readings, zip(*results)):
        print_row(reading, str(sum(column)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=100, help="0 for overhead alone")
    options = parser.parse_args()
    print(run("hyperfine", "--version")[1].strip())
    os.environ["PATH"] = f"{BIN.resolve()}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        measure_overhead()
        if options.experiments:
            measure_false_verdicts(options.experiments)


if __name__ == "__main__":
    main()

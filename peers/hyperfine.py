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
from tools import BIN, run

OVERHEAD_RUNS = 500
OVERHEAD_ROUNDS = 15
MARGIN = 0.01


def export(*command: object) -> Any:
    """Runs either tool in the current folder, and returns its JSON."""
    Path("export.json").unlink(missing_ok=True)
    run(*command, "--export-json", "export.json", check=False)
    return json.loads(Path("export.json").read_text())


def time_true(*tool: object) -> tuple[float, float]:
    """The whole cost of one run of `true`, and the time that the tool reports for it."""
    start = time.perf_counter()
    result = export(*tool, "--runs", OVERHEAD_RUNS, "--warmup", 0, "true", "true")
    cost = (time.perf_counter() - start) / (2 * OVERHEAD_RUNS)
    if "cases" in result:
        return cost, result["cases"][0]["statistics"]["wall"]["baseline"]
    return cost, result["results"][0]["mean"]


def measure_overhead() -> None:
    tools: dict[str, tuple[object, ...]] = {
        "assay": (BIN / "assay", "compare"),
        "hyperfine -N": ("hyperfine", "--style=none", "-N"),
    }
    results: dict[str, list[tuple[float, float]]] = {name: [] for name in tools}
    for round_number in range(OVERHEAD_ROUNDS):
        for name in sorted(tools, reverse=round_number % 2 == 1):
            results[name].append(time_true(*tools[name]))
    print_heading("Tool", "Whole cost of a run", "Time reported for `true`")
    for name, rounds in results.items():
        print_row(name, *(f"{1e6 * statistics.median(column):.0f} µs" for column in zip(*rounds)))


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
    parser.add_argument("--experiments", type=int, default=100)
    options = parser.parse_args()
    print(run("hyperfine", "--version")[1].strip())
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        measure_overhead()
        measure_false_verdicts(options.experiments)


if __name__ == "__main__":
    main()

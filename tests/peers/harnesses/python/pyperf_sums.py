"""Benchmarks whose work is multiplied by WORK."""

import os

import pyperf

runner = pyperf.Runner()
for size in (100, 1000):
    runner.bench_func(f"sum {size}", sum, range(size * int(os.environ["WORK"])))

"""Benchmarks whose work is multiplied by WORK."""

import os

import pytest


@pytest.mark.parametrize("size", [100, 1000])
def test_sum(benchmark, size):
    benchmark.pedantic(sum, [range(size * int(os.environ["WORK"]))], rounds=25, iterations=50)

"""Checks assay's intervals against SciPy's. The argument is the print_interval program."""

import random
import subprocess
import sys
import unittest

from scipy import optimize, stats

PRINT_INTERVAL = sys.argv.pop(1)


def draw(count, mean, deviation):
    generator = random.Random(f"{count} {mean}")
    return [generator.gauss(mean, deviation) for _ in range(count)]


def unpaired_interval(old, new, is_pooled):
    """The shifts that the t test keeps. SciPy has the interval itself only from 1.11."""

    def excess(shift):
        return stats.ttest_ind([x - shift for x in new], old, equal_var=is_pooled).pvalue - 0.05

    middle = stats.tmean(new) - stats.tmean(old)
    return [optimize.brentq(excess, middle, middle + side, xtol=1e-14) for side in (-0.1, 0.1)]


class IntervalsAgree(unittest.TestCase):
    def check(self, expected, *arguments):
        printed = subprocess.check_output([PRINT_INTERVAL, *map(str, arguments)])
        slack = 1e-6 * (expected[1] - expected[0])
        for ours, theirs in zip(map(float, printed.split()), expected):
            self.assertAlmostEqual(ours, theirs, delta=slack, msg=arguments[:3])

    def test_paired_t(self):
        for count in (2, 3, 6, 30, 2000):
            old, new = draw(count, 55.5, 0.3), draw(count, 50.9, 2)
            self.check(stats.ttest_rel(new, old).confidence_interval(), "paired", count, *old, *new)

    def test_welch_and_pooled_t(self):
        for counts in ((2, 2), (3, 40), (40, 3), (10, 10), (1500, 700)):
            old, new = draw(counts[0], 1e-3, 1e-5), draw(counts[1], 2e-3, 3e-4)
            for kind in ("welch", "pooled"):
                expected = unpaired_interval(old, new, kind == "pooled")
                self.check(expected, kind, len(old), *old, *new)

    def test_clopper_pearson(self):
        for trials in (1, 3, 10, 59, 10_000):
            for events in {0, 1, trials // 3, trials - 1, trials}:
                expected = stats.binomtest(events, trials).proportion_ci(method="exact")
                self.check(expected, "binomial", events, trials)

    def test_order_statistics(self):
        for count, p in ((6, 0.5), (36, 0.9), (101, 0.5), (368, 0.99), (5000, 0.9), (10**6, 0.999)):
            low, high = stats.binom.ppf([0.025, 0.975], count, p)
            self.check((low, high + 1), "percentile", count, p)


if __name__ == "__main__":
    unittest.main()

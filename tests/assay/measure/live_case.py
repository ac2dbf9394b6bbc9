"""Runs real commands under assay, and looks at the raw samples."""

import contextlib
from pathlib import Path

from assay_case import AssayCase

ARMS = ("baseline", "candidate")
# With these, a command that prints its own cost gets a verdict that no timing can change.
BY_PRINTED_COST = ("--extract", r"cost=cost (\d+)", "--metric", "cost")


def outcomes(case, arm="baseline"):
    return case[arm]["samples"]["outcome"]


def values(case, metric, arm="baseline"):
    return case[arm]["samples"]["values"][metric]


class LiveCase(AssayCase):
    def run_case(self, status, runs, *arguments, **options):
        """Returns the record's one case, and keeps what was printed in `self.printed`."""
        fixed = ("--runs", runs, "--export-json", "record.json")
        warmup = () if "--warmup" in arguments else ("--warmup", 0)
        self.printed = self.assay(status, *arguments, *fixed, *warmup, **options)
        (case,) = self.read_json("record.json")["cases"]
        return case

    def compare(self, status, *arguments, runs=3, **options):
        return self.run_case(status, runs, "compare", *arguments, **options)

    def measure(self, status, *arguments, runs=1, **options):
        return self.run_case(status, runs, "measure", *arguments, **options)

    def lines(self, name):
        return (self.folder / name).read_text().splitlines()

    def assert_nothing_is_left(self):
        """No process still works in the test's folder, and no scratch file remains."""
        survivors = []
        for link in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if (link / "cwd").samefile(self.folder):
                    survivors.append((link / "cmdline").read_text())
        self.assertEqual(survivors, [])
        self.assertEqual(list(self.temporary.iterdir()), [])

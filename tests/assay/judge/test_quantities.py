"""The right figure is judged, in the right direction, beside the costs that came with it."""

import sys

from assay_case import ACCEPT, REJECT, UNPROVEN, AssayCase

RUNS = ("--runs", 3)
BY_COST = ("--extract", r"cost=cost (\d+)", "--metric", "cost", *RUNS)


class Direction(AssayCase):
    def test_a_rate_should_rise(self):
        for name in ("throughput", "n"):
            options = ("--extract", rf"{name}=(\d+) ops/s", "--metric", name, *RUNS)
            self.assay(REJECT, "compare", *options, "echo 1000 ops/s", "echo 500 ops/s")
            self.assay(ACCEPT, "compare", *options, "echo 500 ops/s", "echo 1000 ops/s")

    def test_a_printed_duration_should_fall(self):
        options = ("--extract", r"n=n (\S+)", "--metric", "n", *RUNS)
        self.cases(ACCEPT, "compare", *options, "echo n 1.2s", "echo n 900ms")
        self.assay(ACCEPT, "report", "record.json")

    def test_any_other_is_asked_about(self):
        options = ("--extract", r"score=(\d+) points", "--metric", "score", *RUNS)
        (case,) = self.cases(UNPROVEN, "compare", *options, "echo 9 points", "echo 5 points")
        self.assertIn("--higher-is-better score or --lower-is-better score", case["reason"])
        self.assay(REJECT, "report", "record.json", "--higher-is-better", "score")
        self.assay(ACCEPT, "report", "record.json", "--lower-is-better", "score")
        gate = (*options, "--claim", "no-regression")
        self.assay(UNPROVEN, "compare", *gate, "echo 9 points", "echo 5 points")
        self.assay(ACCEPT, "compare", *gate, "echo 9 points", "echo 9 points")


class KnownCosts(AssayCase):
    def compare(self, status, name, old, new, *options):
        extract = ("--extract", rf"{name}=and (\d+)", "--ignore-output")
        arms = (f"echo cost 9 and {old}", f"echo cost 5 and {new}")
        return self.assay(status, "compare", *BY_COST, *extract, *options, *arms)

    def test_one_that_grows_rejects_unless_it_is_allowed(self):
        for name in ("errors", "allocations", "sent-bytes"):
            self.assertIn(name, self.compare(REJECT, name, 100, 200))
            self.compare(ACCEPT, name, 100, 200, "--quality", f"{name}=150%")
            self.compare(ACCEPT, name, 100, 50)
            self.compare(REJECT, name, 100, 50, "--quality", f"{name}=5%")
        self.compare(ACCEPT, "allocations", 100, 200, "--allow-growth", "150%")
        self.compare(REJECT, "errors", 100, 101, "--allow-growth", "150%")

    def test_one_that_only_the_baseline_reports(self):
        self.assertIn("errors is missing", self.compare(UNPROVEN, "errors", 0, "none"))

    def test_a_rate_that_falls(self):
        self.assertIn("a rate falls", self.compare(REJECT, "throughput", 100, 50))

    def test_the_size_of_the_output_can_be_a_quality(self):
        options = (*BY_COST, "--ignore-output", "--quality", "output-bytes=5%")
        text = self.assay(REJECT, "compare", *options, "echo cost 9", "echo cost 5 and more")
        self.assertIn("output-bytes goes from 7 B to 16 B", text)
        self.assay(ACCEPT, "compare", *options, "echo cost 9 and more", "echo cost 5")


class Extracts(AssayCase):
    OPTIONS = ("--metric", "time", "--ignore-output", *RUNS)

    def test_what_follows_the_group_is_not_lost(self):
        for old, new in (("900 ms", "2 s"), ("900ms", "1,200ms"), ("1.5 s", "1.9 s")):
            arms = (f"echo took {old}", f"echo took {new}")
            text = self.assay(
                REJECT, "compare", "--extract", r"time=took (\d+)", *self.OPTIONS, *arms
            )
            self.assertIn("worse: time", text)

    def test_further_values_are_reported_as_unused(self):
        options = ("compare", "--extract", r"time=took (\d+)", *self.OPTIONS, "echo took 9")
        self.assertIn("only the first", self.assay(ACCEPT, *options, "echo took 5; echo took 90"))
        self.assertNotIn("only the first", self.assay(ACCEPT, *options, "echo took 5; echo took 5"))


class HarnessMetrics(AssayCase):
    def judge(self, status, unit, old, new, *options, slowdown=1):
        for name, factor, value in (("old", 1, old), ("new", slowdown, new)):
            lines = (
                f"BenchmarkA-2 10 {factor * time} ns/op {value} {unit}\n" for time in (99, 100, 101)
            )
            self.write(name, "".join(lines))
        gate = ("--same-conditions", "--claim", "no-regression")
        return self.assay(status, "import", "old", "--", "new", *gate, *options)

    def test_one_whose_meaning_is_known_is_guarded(self):
        for unit, good, bad in (("req/s", 1000, 10), ("p99-ns", 100, 9000), ("heap-B", 100, 9000)):
            self.assertIn(unit, self.judge(REJECT, unit, good, bad))
            self.judge(ACCEPT, unit, bad, good)

    def test_any_other_is_asked_about_if_it_moves_far(self):
        self.assertIn("whether that is harmless", self.judge(UNPROVEN, "accuracy", 0.99, 0.1))
        self.judge(REJECT, "accuracy", 0.99, 0.1, "--higher-is-better", "accuracy")
        self.judge(REJECT, "5xx", 0, 400, "--lower-is-better", "5xx")
        self.judge(ACCEPT, "5xx", 400, 0, "--lower-is-better", "5xx")
        self.judge(ACCEPT, "depth", 10, 12)

    def test_a_gain_in_another_metric_may_not_cost_time(self):
        arguments = ("B/op", 900, 100, "--metric", "B/op")
        self.assertIn("a time grows", self.judge(REJECT, *arguments, slowdown=2))
        self.judge(ACCEPT, *arguments, "--allow-slowdown", "150%", slowdown=2)


class ChargedMemory(AssayCase):
    def peaks(self, status, candidate):
        self.write("hold.py", "import time\nheld = b'x' * (64 << 20)\ntime.sleep(0.05)\n")
        self.write("other.py", candidate)
        options = ("--claim", "memory", "--memory-limit", "90M", "--min-headroom", "35%")
        arms = (f"{sys.executable} {name}.py" for name in ("hold", "other"))
        (case,) = self.cases(None, "compare", *options, *RUNS, "--allow-slowdown", "1h", *arms)
        if case["limit"] == "watchdog":
            self.skipTest("no cgroup can be made here")
        self.assertEqual(case["decision"], status, case["reason"])
        return [
            case["statistics"][name]["candidate"] / 2**20 for name in ("memory", "charged-memory")
        ]

    def test_a_file_in_memory_is_no_relief(self):
        resident, charged = self.peaks(
            "reject",
            "import os, time\nfile = os.memfd_create('held')\n"
            "for _ in range(64): os.write(file, bytes(1 << 20))\ntime.sleep(0.05)\n",
        )
        self.assertLess(resident, 32)
        self.assertGreater(charged, 64)

    def test_a_mapped_file_can_be_reclaimed(self):
        self.write("data", bytes(64 << 20))
        resident, charged = self.peaks(
            "accept",
            "import mmap, time\nfile = open('data', 'r+b')\n"
            "mapped = mmap.mmap(file.fileno(), 0)\nmapped.find(b'x')\ntime.sleep(0.05)\n",
        )
        self.assertGreater(resident, 64)
        self.assertLess(charged, 32)

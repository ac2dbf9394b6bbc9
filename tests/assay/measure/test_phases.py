"""Spans that a program writes to ASSAY_TRACE."""

import json
import sys

from assay_case import ACCEPT, UNPROVEN, AssayCase

COST = ("--extract", r"cost=cost (\d+)", "--metric", "cost", "--runs", 3)
GROWS = """
import json, os, sys, time
clock = getattr(time, sys.argv[2])
events = []
def span(name, work):
    start = clock() * 1e6
    work()
    events.append({"ph": "X", "name": name, "ts": start, "dur": clock() * 1e6 - start})
def grow():
    held = b"x" * (64 << 20)
    time.sleep(0.2)
def both():
    for name in ("first", "second"):
        span(name, grow if name == sys.argv[1] else lambda: time.sleep(0.02))
span("whole", both)
json.dump({"traceEvents": events}, open(os.environ["ASSAY_TRACE"], "w"))
"""


def span(name, start, seconds):
    return {"ph": "X", "name": name, "ts": start * 1e6, "dur": seconds * 1e6}


class Phases(AssayCase):
    def emitting(self, name, text, cost):
        self.write(name, text)
        return f'cp {name} "$ASSAY_TRACE"; echo cost {cost}'

    def test_overlapping_spans_count_once(self):
        old = [span("load", 0, 10), span("parse", 1, 4), span("parse", 3, 4), span("parse", 8, 1)]
        new = [span("load", 0, 4), span("load", 2, 4), span("parse", 1, 2)]
        arms = self.emitting("a", json.dumps(old), 9), self.emitting("b", json.dumps(new), 5)
        options = ("--phase", "load", "--operation", "parse", "--frequency", "200/day")
        (case,) = self.cases(ACCEPT, "compare", *COST, *options, *arms)
        expected = {
            "phase": (10, 6),
            "operation": (3, 2),
            "operation-count": (3, 1),
            "operation-total": (7, 2),
        }
        for name, means in expected.items():
            for arm, mean in zip(("baseline", "candidate"), means):
                self.assertAlmostEqual(case["statistics"][name][arm], mean, msg=name)
        self.assertIn("parse, occurs 1 times a run (3 in the baseline)", case["paragraph"])
        self.assertIn("the phase load changes from 10 s to 6 s (-4 s, -40.00%", case["paragraph"])
        self.assertIn("declared 200 runs per day", self.assay(ACCEPT, "report", "record.json"))

    def test_begin_and_end_pair_up_within_a_thread_of_an_unclosed_array(self):
        events = [("B", "load", 1, 0), ("B", "other", 2, 1), ("B", "inner", 1, 2)]
        events += [("E", "", 1, 3), ("E", "", 1, 5), ("E", "", 2, 9), ("E", "", 2, 9)]
        lines = (json.dumps({"ph": p, "name": n, "tid": t, "ts": s * 1e6}) for p, n, t, s in events)
        text = "[" + "".join(line + ",\n" for line in lines)
        arms = self.emitting("a", text, 9), self.emitting("b", text, 5)
        (case,) = self.cases(ACCEPT, "compare", *COST, "--phase", "load", *arms)
        self.assertAlmostEqual(case["statistics"]["phase"]["candidate"], 5)

    def test_one_arm_never_gets_the_spans_of_the_other(self):
        arms = self.emitting("a", json.dumps([span("load", 0, 1)]), 9), "echo cost 5"
        output = self.assay(UNPROVEN, "compare", *COST, "--phase", "load", *arms)
        self.assertIn("missing: phase", output)
        self.assertIn("write that span to the file ASSAY_TRACE", output)

    def test_a_broken_trace_is_a_deviation(self):
        for text in ("", "[{", "{}", "\0"):
            arms = self.emitting("a", text, 9), "echo cost 5"
            self.assertIn(
                "ASSAY_TRACE could not be read", self.assay(ACCEPT, "compare", *COST, *arms)
            )

    def test_the_peak_has_a_phase_on_either_clock(self):
        self.write("grows.py", GROWS)
        arms = (
            f"{sys.executable} grows.py {words}" for words in ("first monotonic", "second time")
        )
        (case,) = self.cases(UNPROVEN, "compare", "--runs", 1, "--warmup", 0, *arms)
        self.assertEqual(case["baseline"]["peak_phase"], "first")
        self.assertIn("phase: second", case["paragraph"])
        self.assertIn("from first to second", self.assay(UNPROVEN, "report", "record.json"))

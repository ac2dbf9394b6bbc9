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


def span(name, start, seconds, tid=1, **args):
    times = {"ts": start * 1e6, "dur": seconds * 1e6}
    return {"ph": "X", "name": name, "tid": tid, "args": args, **times}


def means(case, metric):
    return tuple(case["statistics"][metric][arm] for arm in ("baseline", "candidate"))


class Phases(AssayCase):
    def emitting(self, name, text, cost):
        self.write(name, text)
        return f'cp {name} "$ASSAY_TRACE"; echo cost {cost}'

    def compare(self, old, new, *options, status=ACCEPT):
        arms = self.emitting("a", json.dumps(old), 9), self.emitting("b", json.dumps(new), 5)
        exports = ("--export-json", "record.json", "--export-html", "page.html")
        self.printed = self.assay(status, "compare", *(options or COST), *exports, *arms)
        return self.read_json("record.json")["cases"][0]

    def test_a_gain_stops_where_another_path_takes_over(self):
        old = [span("msm", 0, 10), span("fft", 0, 6, tid=2), span("copy", 10, 1)]
        new = [span("msm", 0, 2), span("fft", 0, 6, tid=2), span("convert", 6, 1)]
        case = self.compare(old, new)
        self.assertEqual(means(case, "span:msm"), (10, 2))
        self.assertEqual(means(case, "critical:fft"), (0, 6))
        self.assertEqual(means(case, "count:convert"), (0, 1))
        self.assertIn("moved from msm (10 s of the critical path) to fft (6 s)", self.printed)
        self.assertIn("msm 1 10 s 2 s -8 s -80.00%", self.printed)
        self.assertIn("convert 0 to 1 absent 1 s +1 s", self.printed)
        self.assertIn("(whole run)", self.printed)
        self.assertEqual(case["candidate"]["trace"]["critical_path"], ["fft", "convert"])
        self.assertEqual((self.folder / "page.html").read_text().count("Timeline of the"), 2)

    def test_a_tie_is_no_moved_bottleneck(self):
        self.compare([span("a", 0, 100), span("b", 100, 99)], [span("a", 0, 50), span("b", 50, 99)])
        self.assertIn("do not tell the two apart", self.printed)

    def test_nor_is_a_lead_within_noise(self):
        for i, seconds in enumerate((16, 4, 13)):
            self.write(f"old{i}", json.dumps([span("a", 0, seconds), span("b", 20, 10)]))
        old = 'set -- old?; mv $1 "$ASSAY_TRACE"; echo cost 9'
        new = self.emitting("new", json.dumps([span("a", 0, 1), span("b", 20, 10)]), 5)
        printed = self.assay(ACCEPT, "compare", *COST, "--warmup", 0, old, new)
        self.assertIn("is a (11 s), then b (10 s), but", printed)

    def test_a_judged_span_must_be_there(self):
        judged = ("--metric", "span:msm", "--runs", 3, "--ignore-output")
        self.compare([span("msm", 0, 9)], [span("msm", 0, 5)], *judged)
        self.compare([span("msm", 0, 9)], [span("renamed", 0, 9)], *judged, status=UNPROVEN)
        self.assertIn("write that span to the file ASSAY_TRACE", self.printed)

    def test_many_phases_leave_room_for_the_other_arm(self):
        old, new = ([span(f"{arm}{i}", 99 * i, i) for i in range(99)] for arm in ("old", "new"))
        names = [name for name in self.compare(old, new)["statistics"] if name.startswith("span:")]
        self.assertEqual(len(names), 24)
        self.assertLessEqual({"span:old98", "span:new98"}, set(names))

    def test_a_smaller_proof_says_what_it_cost(self):
        old = [span("prove", 0, 4, stage="proving", **{"proof-bytes": 900, "public-bytes": 32})]
        new = [span("prove", 0, 4, stage="proving", **{"public-bytes": 64})]
        new.append(span("fold", 4, 3, stage="aggregation", **{"proof-bytes": 200}))
        case = self.compare(old, new)
        self.assertEqual(means(case, "proof-bytes"), (900, 200))
        self.assertIn("aggregation not measured 3 s", self.printed)
        self.assertIn("fall, but public-bytes rises from 32 B to 64 B", self.printed)
        self.assertIn("fall, but stage:aggregation rises", self.printed)
        self.assertNotIn("stage:proving rises", self.printed)
        case = self.compare(old, new, *COST, "--extract", r"proof-bytes=(\d+)")
        self.assertEqual(means(case, "proof-bytes"), (9, 5))

    def test_workers_are_counted_and_weighed(self):
        old = [span("part", 0, 9, stage="worker"), span("inner", 1, 2, stage="worker")]
        old.append(span("part", 0, 3, tid=2, stage="worker"))
        case = self.compare(old, [span("part", 0, 4, tid, stage="worker") for tid in range(3)])
        self.assertEqual(means(case, "workers:count"), (2, 3))
        self.assertEqual(means(case, "workers:imbalance"), (0.5, 0))
        self.assertEqual(means(case, "stage:worker"), (9, 4))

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
        for name, pair in expected.items():
            for arm, mean in zip(("baseline", "candidate"), pair):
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

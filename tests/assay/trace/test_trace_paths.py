"""Critical paths, gains and stages, on traces whose answers are planted."""

import json
import random

from assay_case import ACCEPT
from trace_case import TraceCase, event, span

GAIN = "estimated_gain_seconds"
# "hash" is the largest phase, and ends 10 s before anything needs it.
DIAMOND = [
    span("load", 0, 10, id=1),
    span("hash", 10, 70, tid=2, id=2, after=1),
    span("fft", 10, 45, tid=3, id=3, after=1),
    span("msm", 45, 80, tid=4, id=4, after=3),
    span("write", 80, 90, after=[2, 4]),
]


def bare(events):
    return [{**e, "args": {}} for e in events]


class Paths(TraceCase):
    def assert_diamond(self, view, dependencies):
        self.assertEqual(view["critical_path"], ["load", "fft", "msm", "write"])
        self.assert_phases(view, GAIN, load=10, hash=0, fft=10, msm=10, write=10)
        self.assert_phases(view, "critical_seconds", hash=0, fft=35)
        totals = [view[f"{key}_seconds"] for key in ("observed", "work", "overlap", "gap")]
        self.assertEqual(totals, [90, 150, 60, 0])
        self.assertEqual((view["dependencies"], view["warnings"]), (dependencies, []))

    def test_the_largest_phase_is_off_the_path(self):
        self.assert_diamond(self.view(DIAMOND), "declared")
        self.assertIn("most work, hash, is off the critical path", self.printed)
        self.assertIn("additive model: the accumulated work 150 s estimated", self.printed)
        self.assertNotIn("inferred", self.printed)

    def test_the_same_answer_is_inferred_from_times(self):
        self.assert_diamond(self.view(bare(DIAMOND)), "inferred")
        self.assertIn("Dependencies are inferred", self.printed)

    def test_flows_declare_it_wherever_they_leave_a_span(self):
        for share in (0, 0.5, 1):
            events = bare(DIAMOND)
            for number, (a, b) in enumerate([(0, 1), (0, 2), (2, 3), (1, 4), (3, 4)]):
                source, target = DIAMOND[a], DIAMOND[b]
                leaves = (source["ts"] + share * source["dur"]) / 1e6
                binding = {"bp": "e"} if number % 2 else {}
                events.append(event("s", leaves, source["tid"], id=number))
                events.append(event("f", target["ts"] / 1e6, target["tid"], id=number, **binding))
            self.assert_diamond(self.view(events), "declared")

    def test_a_declaration_beats_a_coincidence(self):
        events = [span("a", 0, 5), span("other", 0, 6, tid=2), span("b", 6, 9, tid=3)]
        self.assertEqual(self.view(events)["critical_path"], ["other", "b"])
        events[0] |= {"bind_id": "0x1", "flow_out": True}
        events[2] |= {"bind_id": "0x1", "flow_in": True}
        view = self.view(events)
        self.assertEqual((view["critical_path"], view["gap_seconds"]), (["a", "b"], 1))

    def test_a_call_and_its_reply_cut_the_caller(self):
        events = [span("client", 0, 10), span("server", 2, 6, tid=2), span("log", 10, 11)]
        events += [event("s", 2, id=1), event("t", 2, tid=2, id=1)]
        events += [event("s", 6, tid=2, id=2), event("f", 6, id=2, bp="e")]
        view = self.view(events)
        self.assert_phases(view, "critical_seconds", client=6, server=4)
        self.assert_phases(view, "work_seconds", client=6, server=4)

    def test_a_parent_is_not_the_path_and_is_not_counted_twice(self):
        events = [span("main", 0, 20), span("parse", 1, 11), span("grow", 2, 3), span("b", 11, 19)]
        view = self.view(events)
        self.assertEqual(
            (view["critical_path"], view["work_seconds"]), (["parse", "grow", "b"], 20)
        )
        self.assert_phases(view, "work_seconds", main=2, parse=9)
        self.assert_phases(view, GAIN, main=20, parse=10)

    def test_waiting_for_workers_is_no_work(self):
        events = [span("load", 0, 1), span("slow", 1, 9, tid=2), span("fast", 1, 6, tid=3)]
        events.append(span("write", 9, 10))
        waits = [span("main", 0, 10), span("join", 1, 9, kind="synchronization")]
        waits.append(span("join", 1, 9, after=["slow", "fast"]))
        for wait in waits:
            view = self.view([*events, wait])
            self.assertEqual(view["critical_path"], ["load", "slow", "write"])
            self.assertEqual((view["work_seconds"], view["waiting_seconds"]), (15, 8))
            self.assert_phases(view, GAIN, slow=3, fast=0)

    def test_equal_workers_do_not_wait_for_each_other(self):
        view = self.view([span("part", 0, 10), span("part", 1, 9, tid=2)])
        self.assertEqual((view["work_seconds"], view["most_at_once"]), (18, 2))

    def test_the_saturated_stage_is_not_the_one_with_most_work(self):
        events = []
        for i in range(20):
            events.append(span("read", 3 * i, 3 * i + 1))
            events.append(span("full", 3 * i + 1, 3 * i + 3, kind="queue"))
            events.append(span("parse", 3 * i + 1, 3 * i + 4, tid=2))
            events.append(span("pack", 3 * i + 4, 3 * i + 10, tid=3 + i % 4))
        stage = self.view(events)["busiest_stage"]
        self.assertEqual((stage["name"], stage["threads"], stage["saturated"]), ("parse", 1, True))
        self.assertAlmostEqual(stage["utilisation"], 60 / 67)
        self.assertIn("The saturated stage is parse", self.printed)

    def test_gains_match_a_scheduler_on_random_graphs(self):
        def schedule(tasks, free=None):
            ends, events = [], []
            for number, (name, length, needs) in enumerate(tasks):
                start = max((ends[need] for need in needs), default=0)
                ends.append(start + (0 if name == free else length))
                events.append(span(name, start, ends[-1], tid=number, id=number, after=needs))
            return max(ends), events

        draw = random.Random(1)
        for _ in range(10):
            tasks = [
                (draw.choice("abcde"), draw.randint(1, 9), draw.sample(range(i), min(i, i % 3)))
                for i in range(30)
            ]
            length, events = schedule(tasks)
            draw.shuffle(events)
            gains = {name: length - schedule(tasks, name)[0] for name, _, _ in tasks}
            self.assert_phases(self.view(events), GAIN, **gains)

    def test_only_a_completion_makes_device_time(self):
        events = [
            span("upload key", 0, 2, stage="resident", bytes=3 << 20),
            span("enqueue", 2, 3, stage="device"),
            event("B", 3, tid=2, name="lost", args={"stage": "device"}),
            event("b", 3, id=1, name="msm", args={"stage": "device"}),
            event("e", 7, id=1, args={"completed": True}),
            {**span("gemm", 6, 9, tid=7), "cat": "kernel"},
        ]
        stages = self.view(events)["stages"]
        self.assertEqual(stages["device"]["covered_seconds"], 6)
        self.assertEqual((stages["launch"]["covered_seconds"], stages["launch"]["count"]), (1, 2))
        self.assertIn("conversion not measured", self.printed)
        self.assertIn("resident state, which took 2 s to build (size: 3 MiB)", self.printed)
        self.assertNotIn("aggregation", self.printed)
        self.view(events[:2])
        self.assertIn("device not measured", self.printed)

    def test_a_worker_at_a_barrier_is_not_working(self):
        events = [span("rank", 0, 6, tid, stage="worker") for tid in (1, 2)]
        events += [span("barrier", 2, 6, 2, kind="synchronisation")]
        events += [span("idle", 6, 9, tid, kind="queue") for tid in (2, 3)]
        view = self.view(events)
        self.assertEqual((view["workers"], view["imbalance"]), (2, 0.5))

    def test_names_stay_text_and_the_record_renders_again(self):
        name = "<script>\x1b[2J"
        thread = {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": name}}
        self.view([span(name, 0, 1, **{name: 1}, after="<script>"), thread], "--export-html", "a")
        again = self.assay(ACCEPT, "report", "view.json", "--export-html", "b")
        page = (self.folder / "a").read_text()
        self.assertEqual((again, (self.folder / "b").read_text()), (self.printed, page))
        self.assertIn("<title>&lt;script&gt;?[2J: 1 s from 0 s</title>", page)
        self.assertNotRegex(page, "<script|\x1b")
        self.assertNotIn("\x1b", self.printed)

    def test_a_damaged_view_still_renders(self):
        record = self.view(DIAMOND)
        view = record["cases"][0]["baseline"]["trace"]
        for junk in (None, "x", [[1], {"bars": [[], [None, 1e308, "x"]]}], {"a": []}):
            damaged = {**dict.fromkeys(view, junk), "observed_seconds": 1e-320}
            record["cases"][0]["baseline"]["trace"] = damaged
            self.write("damaged.json", json.dumps(record))
            printed = self.assay(ACCEPT, "report", "damaged.json", "--export-html", "page")
            self.assertIn("accumulated work not measured", printed)

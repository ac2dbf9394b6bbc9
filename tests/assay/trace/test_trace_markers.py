"""Spans that a profiler adds to a trace, and a program's own spans that look like them."""

import json

from assay_case import ACCEPT
from trace_case import TraceCase, span

NOTICE = "Left out of the work and the path"


def torch(category, name, start, end, **members):
    return span(name, start, end) | {"cat": category, **members}


def row(pid, tid, process, title, *spans):
    """The names come last, as nothing in the format says that they must come first."""
    names = (("process_name", process), ("thread_name", title))
    events = [span(*each) for each in spans]
    events += [{"ph": "M", "name": key, "args": {"name": name}} for key, name in names]
    return [each | {"pid": pid, "tid": tid} for each in events]


OPERATORS = [torch("cpu_op", "embed", 1, 2), torch("cpu_op", "softmax", 2, 4)]


class Markers(TraceCase):
    def assert_work(self, view, path, seconds, most_at_once=1):
        found = (view["critical_path"], view["work_seconds"], view["most_at_once"])
        self.assertEqual(found, (path, seconds, most_at_once))

    def test_no_marker_of_pytorch_is_work_and_each_is_reported(self):
        for marker in (
            torch("Trace", "PyTorch Profiler (3)", 0, 20, pid="Spans", tid="PyTorch Profiler"),
            torch("overhead", "Activity Buffer Request", 0, 20, pid=-1, tid=0),
            torch("gpu_user_annotation", "forward", 0, 20, pid=0, tid=7),
            torch("user_annotation", "ProfilerStep#12", 0, 20),
            torch("cpu_op", "ProfilerStep#12", 0, 20),
            torch("Operator", "ProfilerStep#12", 0, 20),
        ):
            with self.subTest(marker["cat"]):
                view = self.view([marker, *OPERATORS])
                self.assert_work(view, ["embed", "softmax"], 3)
                self.assertEqual((view["observed_seconds"], view["tracks"]), (3, 1))
                self.assertEqual(view["markers"], [{"first": marker["name"], "count": 1}])
                self.assertRegex(self.printed, NOTICE)
                self.assertIn(f'"{marker["name"]}"', " ".join(self.printed.split()))

    def test_a_span_that_only_looks_like_a_marker_is_work(self):
        for own in (
            span("PyTorch Profiler (0)", 4, 9),
            span("ProfilerStep#1", 4, 9),
            span("Record Window End", 4, 9),
            span("Total cost", 4, 9),
            torch("Trace", "rays", 4, 9),
            torch("cpu_op", "rays", 4, 9, pid="Spans"),
            torch("overhead", "collect", 4, 9),
            torch("user_annotation", "forward", 4, 9),
            torch("user_annotation", "ProfilerStep#", 4, 9),
            torch("user_annotation", "ProfilerStep#1 of mine", 4, 9),
        ):
            with self.subTest(own):
                view = self.view([*OPERATORS, own])
                self.assert_work(view, ["embed", "softmax", own["name"]], 8)
                self.assertEqual(view["markers"], [])
                self.assertNotIn(NOTICE, self.printed)

    def test_steps_and_device_annotations_keep_their_open_time(self):
        events = [
            torch("user_annotation", "ProfilerStep#1", 0, 10),
            torch("user_annotation", "forward", 1, 3),
            torch("kernel", "gemm", 3, 4, pid=0),
            torch("kernel", "gemm", 7, 8, pid=0),
            torch("gpu_user_annotation", "forward", 3, 8, pid=0),
        ]
        view = self.view(events)
        self.assert_phases(view, "covered_seconds", **{"forward": 7, "ProfilerStep#1": 10})
        self.assert_phases(view, "work_seconds", **{"forward": 2, "ProfilerStep#1": 0})
        self.write("events.json", json.dumps(events))
        options = ("--phase", "ProfilerStep#1", "--runs", 1, "--export-json", "out.json")
        self.assay(ACCEPT, "measure", 'cp events.json "$ASSAY_TRACE"', *options)
        (case,) = self.read_json("out.json")["cases"]
        self.assertEqual(case["baseline"]["samples"]["values"]["phase"], [10])

    def test_steps_are_kept_if_the_trace_has_nothing_else(self):
        view = self.view([torch("user_annotation", "ProfilerStep#1", 0, 2)])
        self.assertEqual((view["critical_path"], view["markers"]), (["ProfilerStep#1"], []))

    def test_a_synchronisation_on_a_stream_is_a_wait(self):
        view = self.view([*OPERATORS, torch("cuda_sync", "Stream Sync", 1, 4, pid=0)])
        self.assertEqual((view["work_seconds"], view["most_at_once"]), (3, 1))

    def test_the_summary_rows_of_an_xla_device_are_not_more_work(self):
        for device, work, summaries in (
            ("/device:TPU:0", "XLA Ops", ["Steps", "XLA Modules", "Source code"]),
            ("/device:GPU:0", "Stream #5", ["XLA Ops", "Framework Name Scope"]),
        ):
            with self.subTest(device):
                events = row(2, 9, device, work, ("fusion", 1, 3))
                for tid, title in enumerate(summaries):
                    events += row(2, tid, device, title, ("jit_step", 0, 4))
                view = self.view(events)
                self.assert_work(view, ["fusion"], 2)
                self.assertEqual(view["markers"], [{"first": "jit_step", "count": len(summaries)}])

    def test_a_row_is_work_if_it_is_not_a_device_or_is_all_that_the_device_has(self):
        events = row(1, 1, "robot", "Plans", ("plan", 0, 1))
        events += row(1, 2, "robot", "Steps", ("walk", 1, 2))
        events += row(2, 1, "/device:TPU:0", "XLA Modules", ("jit_step", 2, 3))
        self.assert_work(self.view(events), ["plan", "walk", "jit_step"], 3)

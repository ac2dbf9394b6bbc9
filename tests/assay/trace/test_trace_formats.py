"""Traces as other tools write them, and as nobody should."""

import json

from assay_case import COULD_NOT_RUN
from trace_case import TraceCase, event, span

A, B = json.dumps(span("a", 0, 1)), json.dumps(span("é", 1, 3), ensure_ascii=False)


class Formats(TraceCase):
    def refusal(self, text):
        self.write("bad.json", text)
        return self.assay(COULD_NOT_RUN, "trace", "bad.json")

    def test_every_framing_gives_the_same_path(self):
        plain = f"[{A},\r\n{B}]"
        for text in (
            f'{{"meta": {{"traceEvents": [1]}}, "traceEvents": [{A}, {B},], "more": [{A}]}}',
            f'{{"traceEvents": [{A}, {B}',
            f"[{A},\n{B},\n",
            f"[{A}]\n[{B}]",
            f"[{A},\n[{B},\n",
            f"{A}\n{B}\n",
            f"[{A}]\n{B}\n",
            *(plain.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be")),
        ):
            view = self.view(text)
            self.assertEqual((view["critical_path"], view["spans"]), (["a", "é"], 2), text)

    def test_a_fault_gets_its_position_and_cause(self):
        for text, message in (
            ('[\n{"ph": "X",\n "é": x}]', "line 3, column 7: this is not valid JSON (invalid char"),
            (f"[{A}\n {B}]", "line 2, column 2: expected a comma"),
            (f'[{A},\n{{"ph"', "line 2, column 6: the file ends in the middle"),
            ("[1]", "line 1, column 2: expected a trace event"),
            (f"[{A},\n{json.dumps(span('b', 2, 1))}]", 'line 2, column 1: the event "b" has a neg'),
            ('[{"ph": "B", "ts": "soon"}]', 'needs a "ts" that is a number'),
            ('[{"ph": "X", "ts": 0, "dur": 1e99}]', '"dur" that is no number'),
            (json.dumps([event("B", 2), event("E", 1)]), "ends before it starts"),
            ("[]", "it has no span"),
            ('{"cases": []}', "it has no list of events"),
            (b"\x1f\x8b\x08", "gunzip"),
        ):
            self.assertIn(message, self.refusal(text))

    def test_an_export_may_not_replace_the_trace(self):
        self.write("trace.json", A)
        self.assay(COULD_NOT_RUN, "trace", "trace.json", "--export-json", "./trace.json")
        self.assertEqual((self.folder / "trace.json").read_text(), A)

    def test_what_is_left_out_is_said(self):
        for events, warning in (
            ([event("B", 0, name="open")], 'never end are left out: 1, the first at "open"'),
            ([event("E", 0)], "no beginning"),
            ([span("b", 1, 2, after="nobody")], 'unknown id are ignored: 1, the first at "nobody"'),
            ([span("b", 1, 2, after="c"), span("c", 2, 3, after="b")], "as in a cycle"),
            ([span("b", 1, 2, after="c"), span("c", 1, 2, tid=2, after="b")], "close a cycle"),
            ([span("b", 0.5, 2)], "without nesting"),
            ([span("b", 1, 2, stage="devise")], '"devise"'),
            ([event("f", 0, id=9)], "Flows that do not lead"),
        ):
            self.assertEqual(len(self.view([span("a", 0, 1), *events])["warnings"]), 1)
            self.assertIn(warning, self.printed)

    def test_rounding_and_totals_as_clang_writes_them(self):
        rows = [("Parse", 10, 41, 1), ("Frontend", 0, 50, 1), ("Backend", 49, 51, 1)]
        events = [{"ph": "X", "name": n, "ts": t, "dur": d, "tid": i} for n, t, d, i in rows]
        total = {"name": "Total Parse", "ts": 0, "tid": 2, "args": {"count": 1, "avg ms": 0}}
        view = self.view({"traceEvents": [*events, events[0] | total]})
        self.assertEqual((view["critical_path"], view["warnings"]), (["Parse", "Backend"], []))
        self.assertEqual((view["tracks"], view["work_seconds"]), (1, 100e-6))
        self.assertEqual(view["markers"], [{"first": "Total Parse", "count": 1}])

    def test_nanoseconds_survive_the_real_time_clock(self):
        view = self.view('{"ph": "X", "name": "a", "ts": 1798224492000000.001, "dur": "0.007"}')
        self.assertEqual(view["observed_seconds"], 7e-9)

    def test_counters_add_up_and_levels_peak(self):
        events = [span("a", 0, 1, rows=2), span("a", 1, 2, rows=3, **{"proof-bytes": 192})]
        events += [event("C", t, name="heap", args={"used": n}) for t, n in enumerate((1, 7, 2))]
        view = self.view(events)
        self.assertIn({"phase": "a", "name": "rows", "total": 5}, view["counters"])
        self.assertIn({"phase": "heap", "name": "used", "peak": 7}, view["counters"])
        self.assertEqual((view["proof_bytes"], view["public_bytes"]), (192, None))

    def test_a_deep_or_wide_trace_has_a_small_view(self):
        count = 10_000
        deep = [span(f"n{i}", i, 2 * count - i) for i in range(count)]
        wide = [span(f"n{i}", i, i + 1, tid=i) for i in range(count)]
        for events, work, steps in ((deep, 2 * count, 1), (wide, count, count)):
            view = self.view(events)
            self.assertEqual((view["work_seconds"], view["critical_path_spans"]), (work, steps))
            self.assertEqual((view["phase_count"], len(view["phases"])), (count, 40))
            self.assertLess((self.folder / "view.json").stat().st_size, 300_000)

"""Made-up trace events, with times in seconds, and what `assay trace` makes of them."""

import json

from assay_case import ACCEPT, AssayCase


def span(name, start, end, tid=1, **args):
    times = {"ts": start * 1e6, "dur": (end - start) * 1e6}
    return {"ph": "X", "name": name, "pid": 1, "tid": tid, "args": args, **times}


def event(ph, time, tid=1, **members):
    return {"ph": ph, "ts": time * 1e6, "pid": 1, "tid": tid, **members}


class TraceCase(AssayCase):
    def view_of(self, name, *options):
        """Keeps what was printed in `self.printed`."""
        self.printed = self.assay(ACCEPT, "trace", name, "--export-json", "view.json", *options)
        return self.read_json("view.json")

    def view(self, events, *options):
        self.write("trace.json", events if isinstance(events, (str, bytes)) else json.dumps(events))
        return self.view_of("trace.json", *options)

    def assert_phases(self, view, key, **expected):
        found = {phase["name"]: phase[key] for phase in view["phases"]}
        self.assertEqual({name: found[name] for name in expected}, expected)

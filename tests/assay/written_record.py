"""Writes version-1 records with exact figures."""

import hashlib
import json

from assay_case import AssayCase

MIB = 2**20
UNITS = {"wall": "s", "memory": "B"}
HOSTILE = (
    '=1+"1" <script>document.title="ran"</script> [a](http://b) www.c @d #1 `e` | *f*\x1b\n# g'
)


def arm(count=10, outcome="completed", output=None, **values):
    """Each value, and the output, is a list or else the same for every run."""

    def column(value):
        return value if isinstance(value, list) else [value] * count

    runs = {"outcome": outcome, "code": 0, "signs": 0, "output": output}
    samples = {name: column(value) for name, value in runs.items()}
    samples["values"] = {name: column(value) for name, value in values.items()}
    return {
        "hardware": "a test rig",
        "measured_at": 0,
        "lifecycle": None,
        "memory_timeline": [[0, MIB], [1, 2 * MIB]],
        "samples": samples,
    }


def case(old, new, options=(), **fields):
    options = {"baseline": "true old", "candidate": "true new", **dict(options)}
    canonical = json.dumps(options, sort_keys=True, separators=(",", ":"))
    metrics = [
        {"name": n, "unit": UNITS.get(n, ""), "higher_is_better": False, "estimated": n == "cycles"}
        for n in old["samples"]["values"]
    ]
    return {
        "options": options,
        "options_sha256": hashlib.sha256(canonical.encode()).hexdigest(),
        "amendments": {},
        "paired": True,
        "finished": True,
        "limit": "none",
        "memory_budget": 100 * MIB,
        "conditions": {},
        "deviations": [],
        "metrics": metrics,
        "baseline": old,
        "candidate": new,
        **fields,
    }


def faster(options=()):
    return case(arm(wall=2, memory=80 * MIB), arm(wall=1.5, memory=60 * MIB), options)


def sweep():
    claim = {"claim": "memory"}
    exhausted = arm(outcome="out of memory", wall=1, memory=100 * MIB)
    steps = [
        faster(claim | {"name": "n=1"}),
        case(exhausted, arm(wall=3, memory=70 * MIB), claim | {"name": "n=2"}, limit="cgroup v2"),
        case(arm(0, wall=1), arm(1, wall=4), claim | {"name": "n=3"}),
    ]
    return case(arm(0), arm(0), claim, steps=steps)


def hostile():
    options = dict.fromkeys(("name", "baseline", "candidate", "metric"), HOSTILE)
    return case(arm(**{HOSTILE: 2}), arm(**{HOSTILE: 1}), options, deviations=[HOSTILE])


class RecordCase(AssayCase):
    def store(self, *cases, version=1):
        record = {"format": "assay-record", "version": version, "cases": cases}
        self.write("in.json", json.dumps(record))

    def report(self, status, *cases):
        self.store(*cases)
        return self.assay(status, "report", "in.json")

    def export(self, status, kind, *cases):
        self.store(*cases)
        self.assay(status, "report", "in.json", f"--export-{kind}", f"out.{kind}")
        return (self.folder / f"out.{kind}").read_text()

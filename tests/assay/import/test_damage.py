"""Damages inputs that are accepted, in ways drawn from a seed, and finds that none is accepted."""

import json
import random

from assay_case import ACCEPT
from import_case import SAME, ImportCase

ROUNDS = 4


def go(suite, failed=None, rate=False):
    lines = ["goos: linux", *(["Unit cost/op better=higher"] if rate else [])]
    for name, times in suite.items():
        unit = "cost/op" if rate else "ns/op"
        lines += [f"Benchmark{name}-4 \t 100\t {time} {unit}\t 8 B/op" for time in times]
        lines += [f"--- FAIL: Benchmark{name}"] if name == failed else []
    return "\n".join([*lines, "PASS"])


def go_json(suite, **how):
    lines = go(suite, **how).splitlines(keepends=True)
    return "\n".join(json.dumps({"Action": "output", "Output": line}) for line in lines)


def google(suite, failed=None):
    runs = [
        {"name": name, "real_time": time, "error_occurred": name == failed and time == times[1]}
        for name, times in suite.items()
        for time in times
    ]
    return json.dumps({"benchmarks": runs})


def jmh(suite, failed=None, rate=False):
    def result(name, times):
        score = {"scoreUnit": "ops/s" if rate else "ns/op", "rawData": [[t] for t in times]}
        forks = len(times) + (name == failed)
        mode = "thrpt" if rate else "avgt"
        return {"benchmark": name, "mode": mode, "forks": forks, "primaryMetric": score}

    return json.dumps([result(*item) for item in suite.items()])


def pytest_benchmark(suite):
    return json.dumps({"benchmarks": [{"name": n, "stats": {"data": t}} for n, t in suite.items()]})


def pyperf(suite):
    benchmarks = [
        {"metadata": {"name": name}, "runs": [{"values": [time]} for time in times]}
        for name, times in suite.items()
    ]
    return json.dumps({"benchmarks": benchmarks})


def hyperfine(suite, failed=None):
    results = [
        {"command": n, "times": t, "exit_codes": [int(n == failed)] + [0] * (len(t) - 1)}
        for n, t in suite.items()
    ]
    return json.dumps({"results": results})


def table(suite, failed=None, rate=False):
    rows = [f"{n},{t},{n != failed or t != ts[0]}" for n, ts in suite.items() for t in ts]
    return "\n".join([f"case,{'ops/s' if rate else 'time (ms)'},ok", *rows])


WRITERS = (go, go_json, google, jmh, pytest_benchmark, pyperf, hyperfine, table)
CAN_FAIL = (go, go_json, google, jmh, hyperfine, table)
CAN_RISE = (go, go_json, jmh, table)


def draw_suites(draw):
    """The candidate takes half the time in every benchmark."""
    means = {f"Job{i}": draw.uniform(100, 900) for i in range(draw.randint(2, 5))}
    count = draw.randint(4, 12)
    return [
        {
            n: [round(share * draw.gauss(m, m / 100), 4) for _ in range(count)]
            for n, m in means.items()
        }
        for share in (1, 0.5)
    ]


def damaged_pairs(draw, write, old, new):
    name = draw.choice(list(old))
    rest = {n: times for n, times in new.items() if n != name}
    yield "dropped", write(old), write(rest)
    yield "renamed", write(old), write({**rest, name + "x": new[name]})
    yield "one swapped", write({**old, name: new[name]}), write({**new, name: old[name]})
    # A table has no end mark, so a cut shows only once it takes a whole case.
    text = write(new)
    end = text.index(list(new)[-1]) if write is table else len(text) - 1
    yield "truncated", write(old), text[: draw.randrange(1, end)]
    if write in CAN_FAIL:
        yield "failed", write(old), write(new, failed=name)
    if write in CAN_RISE:
        yield "flipped", write(old, rate=True), write(new, rate=True)


class Damage(ImportCase):
    def assert_not_accepted(self, baseline, candidate=None):
        process = self.start("import", *self.operands(baseline, candidate), SAME)
        output, _ = process.communicate()
        self.assertIn(process.returncode, (1, 2, 3), output)

    def test_two_files(self):
        for seed in range(ROUNDS):
            for write in WRITERS:
                draw = random.Random(f"{seed} {write.__name__}")
                old, new = draw_suites(draw)
                self.decided(ACCEPT, write(old), write(new))
                for damage, baseline, candidate in damaged_pairs(draw, write, old, new):
                    with self.subTest(seed=seed, format=write.__name__, damage=damage):
                        self.assert_not_accepted(baseline, candidate)

    def test_swapped_labels_in_one_file(self):
        labels = [("old", "new"), ("main", "PR"), ("main", "topic"), ("v1", "v2"), ("A", "B")]
        for seed, (first, second) in enumerate(labels):
            old, new = (suite["Job0"] for suite in draw_suites(random.Random(seed)))
            for layout in (
                lambda a, b, x, y: f"{a},{b}\n" + "".join(f"{s},{t}\n" for s, t in zip(x, y)),
                lambda a, b, x, y: (
                    "arm,time\n" + "".join(f"{a},{s}\n{b},{t}\n" for s, t in zip(x, y))
                ),
                lambda a, b, x, y: f"note: {a}\n{go({'A': x})}\nnote: {b}\n{go({'A': y})}",
            ):
                with self.subTest(labels=(first, second)):
                    self.decided(ACCEPT, layout(first, second, old, new))
                    self.assert_not_accepted(layout(second, first, old, new))

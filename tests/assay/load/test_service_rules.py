"""Decisions about services, from records with exact figures."""

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT, UNPROVEN
from written_record import RecordCase, arm, case

USUAL = {
    "latency": 0.1,
    "latency-p99": None,
    "throughput": 100,
    "lost-share": 0,
    "backlog-growth": 0,
    "overloaded": 0,
    "generator-lag": 1e-4,
    "generator-behind": 0,
}
FAST = {"latency": 0.05}
OVERLOADED = {"overloaded": 1, "backlog-growth": 20, "throughput": 80}


def rounds(old, new, **options):
    load = {"url": ["http://service.invalid/"], "rate": "100", "duration": "1"}
    load |= {name.replace("_", "-"): value for name, value in options.items()}
    made = case(arm(output="1", **USUAL | old), arm(output="1", **USUAL | new), load)
    for metric in made["metrics"]:
        metric["higher_is_better"] = metric["name"] in ("throughput", "sustained-rate")
        metric["unit"] = "s" if "la" in metric["name"] else ""
    return made


class ServiceRules(RecordCase):
    def test_lower_latency_is_accepted(self):
        self.assertIn("latency goes from 100 ms to 50 ms", self.report(ACCEPT, rounds({}, FAST)))

    def test_a_gate_guards_the_tail(self):
        def gate(old, new, defaults=2, **options):
            made = rounds(old, FAST | new, claim="no-regression", **options)
            return made | {"defaults": defaults}

        p99 = ({"latency-p99": 0.12}, {"latency-p99": 0.6})
        self.assertIn("the tail latency grows", self.report(REJECT, gate(*p99)))
        self.report(ACCEPT, gate(*p99, quality=["latency-p99=500%"]))
        self.report(ACCEPT, gate(*p99, defaults=1))
        self.report(ACCEPT, gate(p99[0], {"latency-p99": 0.121}))
        self.report(UNPROVEN, gate(p99[0], {"latency-p99": [0.15, 0.15, 0.2, 0.2, 9] * 2}))
        too_few_for_p99 = gate({"latency-max": 0.12}, {"latency-max": 0.6})
        self.assertIn("latency-max", self.report(REJECT, too_few_for_p99))

    def test_fast_errors_never_win(self):
        for old, new in ((0, 0.001), (0.1, 0.5)):
            losing = rounds({"lost-share": old}, FAST | {"lost-share": new})
            self.assertIn("Fast errors never win", self.report(REJECT, losing))
        noisy = rounds({"lost-share": 0.1}, FAST | {"lost-share": [0, 0.22] * 5})
        self.assertIn("could explain a gain", self.report(UNPROVEN, noisy))
        self.report(COULD_NOT_RUN, rounds(*[{"lost-share": 1, "latency": None}] * 2))

    def test_the_baselines_errors_never_win(self):
        shedding = FAST | {"lost-share": 0.5, "throughput": 50}
        for options in ({}, {"objective": "throughput"}):
            self.assertIn("leaves out", self.report(UNPROVEN, rounds(shedding, {}, **options)))
        self.report(ACCEPT, rounds(shedding, {}, objective="throughput", allow_slowdown="1s"))
        self.report(REJECT, rounds(FAST | {"lost-share": 0.001}, {}))

    def test_the_offered_rate_shows_no_gain_in_throughput_nor_its_absence(self):
        for old in ({"throughput": 90}, {}):
            text = self.report(UNPROVEN, rounds(old, FAST, objective="throughput"))
            self.assertIn("--latency-target DURATION", text)
        text = self.report(UNPROVEN, rounds({}, FAST, metric="throughput"))
        self.assertRegex(text, "^(?!.*--metric throughput).*--metric sustained-rate")
        self.report(ACCEPT, rounds({}, {}, objective="throughput", claim="no-regression"))

    def test_a_few_errors_can_be_allowed(self):
        self.report(ACCEPT, rounds({}, FAST | {"lost-share": 0.001}, allow_errors="0.2%"))
        self.report(REJECT, rounds({}, FAST | {"lost-share": 0.003}, allow_errors="0.2%"))

    def test_a_growing_backlog_is_never_accepted(self):
        self.assertIn("does not sustain", self.report(REJECT, rounds({}, FAST | OVERLOADED)))
        text = self.report(UNPROVEN, rounds(OVERLOADED, FAST | OVERLOADED))
        self.assertIn("--rate 64", text)
        self.report(ACCEPT, rounds(OVERLOADED, FAST))

    def test_a_lagging_generator_is_unproven(self):
        behind = {"generator-behind": 1}
        for old, new in ((behind, FAST), ({}, FAST | behind), ({}, behind | {"lost-share": 0.2})):
            self.assertIn("generator fell behind", self.report(UNPROVEN, rounds(old, new)))
        self.report(ACCEPT, rounds({"generator-behind": [1] + [0] * 9}, FAST))

    def test_a_gain_in_the_generator_is_not_the_servers(self):
        old = {"latency": 0.004, "generator-lag": 0.002}
        self.assertIn("own lag", self.report(UNPROVEN, rounds(old, {"latency": 0.002})))

    def test_a_percentile_without_the_count_is_missing(self):
        self.assertIn("p99 368", self.report(UNPROVEN, rounds({}, FAST, metric="latency-p99")))

    def test_throughput_may_not_cost_latency_unasked(self):
        batching = (OVERLOADED, {"latency": 0.5})
        self.assertIn(
            "--allow-slowdown", self.report(REJECT, rounds(*batching, objective="throughput"))
        )
        self.report(ACCEPT, rounds(*batching, objective="throughput", allow_slowdown="1s"))

    def test_a_search_is_judged_on_its_rate(self):
        new = {"sustained-rate": 200, "latency": 0.3}
        made = rounds({"sustained-rate": 100}, new, latency_target="1s")
        self.assertIn("standard deviations 0 and 0", self.export(ACCEPT, "html", made))

    def test_a_search_that_outruns_the_generator_is_a_lower_bound(self):
        for status, rate in ((ACCEPT, 200), (UNPROVEN, 50)):
            new = {"sustained-rate": rate, "generator-behind": 1}
            text = self.report(status, rounds({"sustained-rate": 100}, new, latency_target="1s"))
            self.assertIn("only a lower bound", text)

    def test_a_damaged_view_is_harmless(self):
        made = rounds({}, FAST)
        made["candidate"]["load"] = {
            "timeline": [1, [], ["a", 1e308, -1e308]],
            "search": 3,
            "latency_distribution": [{"percentile": 100}],
        }
        self.assertNotRegex(self.export(ACCEPT, "html", made), r"\b(nan|inf)\b")

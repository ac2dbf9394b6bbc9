"""Numbers that programs print, and their units."""

import json

from assay_case import ACCEPT, REJECT, UNPROVEN
from live_case import LiveCase, values

BY_COST = ("--extract", "cost=took (.*)", "--metric", "cost")


class Figures(LiveCase):
    def test_forms(self):
        for name, text, expected in (
            ("x", "1,234,567.5", 1234567.5),
            ("x", "12 ms, or so", 12),
            ("x", "0,125", None),
            ("x", "1234,567", None),
            ("x", "1.234,567", None),
            ("x", "1:30", None),
            ("x", "1m30s", None),
            ("x-seconds", "250ms", 0.25),
            ("x-seconds", "500000 µs", 0.5),
            ("x-seconds", "2 seconds", 2),
            ("x-seconds", "2 minutes", 120),
            ("x-bytes", "2M", 2 << 20),
            ("x-bytes", "3", 3),
        ):
            with self.subTest(text):
                case = self.measure(ACCEPT, "--extract", f"{name}=took (.*)", f"echo took {text}")
                self.assertEqual(values(case, name), [expected])

    def test_a_change_of_unit_is_converted(self):
        case = self.compare(REJECT, *BY_COST, "echo took 900ms", "echo took 1.2s")
        cost = case["statistics"]["cost"]
        self.assertAlmostEqual(cost["ratio"], 4 / 3)

    def test_a_unit_that_cannot_be_converted_decides_nothing(self):
        self.compare(UNPROVEN, *BY_COST, "echo took 900", "echo took 1.2k")
        self.assertIn("cannot be converted", self.printed)
        self.compare(ACCEPT, *BY_COST, "echo took 2 steps", "echo took 1 step")

    def test_a_saved_baseline_keeps_its_unit(self):
        self.assay(ACCEPT, "measure", "-r3", *BY_COST, "echo took 900ms", "--export-json", "a.json")
        case = self.compare(REJECT, "--same-conditions", "a.json", "echo took 1.5s")
        self.assertEqual(values(case, "cost", "candidate"), [1500] * 3)

    def test_the_unit_is_in_the_journal_before_the_first_sample(self):
        copy = ("--cleanup", "cp record.json.journal copy")
        self.measure(ACCEPT, *BY_COST, *copy, "echo took 900ms")
        *_, state, sample = map(json.loads, self.lines("copy"))
        self.assertIn("baseline", sample)
        self.assertEqual(state["state"]["conditions"]["unit printed for cost"], "ms")

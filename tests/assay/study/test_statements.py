"""What a plan states about its objective, its settings, its hardware and its prepared state."""

from assay_case import ACCEPT, REJECT, UNPROVEN
from study_case import StudyCase

FASTER = "baseline: echo cost 9\ncandidate: echo cost 5\n"


class Statements(StudyCase):
    def test_arms_that_differ_in_their_contract_are_not_equivalent(self):
        for key, title in (
            ("security", "Security settings"),
            ("accepted-output", "Accepted output"),
        ):
            self.run_plan(ACCEPT, f"{FASTER}{key}: as agreed\n")
            self.assertIn(f"{title}: as agreed", self.printed)
            self.assertIn(
                "not equivalent", self.run_plan(UNPROVEN, f"{FASTER}{key}: [a, b]\n")["reason"]
            )

    def test_a_saved_arm_keeps_its_settings(self):
        cost = ("--extract", r"cost=(\d+)", "--metric", "cost", "-r", 3)
        self.assay(
            ACCEPT,
            "measure",
            "echo 9",
            *cost,
            "--security",
            "128 bits",
            "--export-json",
            "old.json",
        )
        compare = ("compare", "old.json", "echo 5", "--same-conditions")
        self.assay(ACCEPT, *compare)
        self.assertIn(
            "128 bits, and 80 bits", self.assay(UNPROVEN, *compare, "--security", "80 bits")
        )

    def test_modelled_hardware_supports_no_accept(self):
        self.write("both.csv", "arm,cycles\n" + "baseline,9\ncandidate,5\n" * 3)
        command = ("import", "both.csv", "--same-conditions", "--metric", "cycles")
        self.assay(ACCEPT, *command)
        for kind in ("simulated", "synthesised"):
            [case] = self.cases(
                UNPROVEN, *command, "--hardware", kind, "--assumption", "frequency=1 GHz"
            )
            self.assertEqual(case["statistics"]["cycles"]["evidence"], kind)
        text = self.assay(UNPROVEN, "report", "record.json")
        self.assertIn("Assumed: frequency=1 GHz Assumed: target is missing", text)
        self.assertNotIn("frequency is missing", text)

    def test_resident_state_must_have_a_cost(self):
        text = FASTER + "resident: [none, the index]\n"
        self.assertIn("what that cost is missing", self.run_plan(UNPROVEN, text)["reason"])
        case = self.run_plan(ACCEPT, text + "setup: ['true', sleep 0.1]\n")
        self.assertGreater(case["candidate"]["setup_seconds"], 0.1)
        self.assertRegex(
            self.printed,
            r"candidate relies on resident state \(the index\), which cost .* in --setup",
        )
        self.assertNotIn("baseline relies", self.printed)

    def test_the_objective_picks_the_metric(self):
        for objective, metric in (
            ("latency", "wall"),
            ("total-work", "cpu"),
            ("peak-memory", "memory"),
        ):
            text = self.assay(
                UNPROVEN, "compare", "true", "true 1", "-r", 1, "--objective", objective
            )
            self.assertIn(f"judged on the metric {metric}. Accepted output: not stated", text)

    def test_bytes_are_those_of_the_output(self):
        options = ("--objective", "bytes", "--ignore-output", "-r", 3)
        [case] = self.cases(ACCEPT, "compare", "echo 1234567", "echo 123", *options)
        self.assertEqual(case["statistics"]["output-bytes"]["ratio"], 0.5)
        files = ("echo 1234567; echo 1 > f", "echo 123 > f", "--output-file", "f")
        [case] = self.cases(REJECT, "compare", *files, *options)
        self.assertEqual(case["statistics"]["output-bytes"]["ratio"], 2)

"""End-to-end cost, work units, selection, and evidence that a plan requires."""

import json
import shlex

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT, UNPROVEN, AssayCase

COST = ("--extract", r"cost=cost (\d+)", "--metric", "cost", "--runs", 3)
CHEAPER = ("echo cost 9", "echo cost 5")


class Evidence(AssayCase):
    def test_a_gain_in_another_metric_may_not_cost_wall_time(self):
        self.write("old.csv", "wall (s),misses\n1.00,900\n1.01,901\n0.99,899\n")
        self.write("new.csv", "wall (s),misses\n1.20,500\n1.21,501\n1.19,499\n")
        command = ("import", "--same-conditions", "--metric", "misses", "old.csv", "--", "new.csv")
        self.assertIn("slower end to end", self.assay(REJECT, *command))
        self.assertIn(
            "no end-to-end claim", self.assay(ACCEPT, *command, "--allow-slowdown", "30%")
        )

    def test_the_metric_memory_does_not_bypass_the_classes(self):
        self.write("old.csv", "wall (s),memory (MiB)\n1.00,900\n1.01,901\n0.99,899\n")
        self.write("new.csv", "wall (s),memory (MiB)\n1.00,500\n1.01,501\n0.99,499\n")
        command = ("import", "--same-conditions", "--metric", "memory", "old.csv", "--", "new.csv")
        self.assertIn("no --benefit", self.assay(UNPROVEN, *command))

    def test_time_is_judged_per_unit_of_work(self):
        options = ("--extract", r"rows=(\d+) rows", "--work", "rows", "--runs", 3)
        (case,) = self.cases(None, "compare", *options, "echo 1 rows", "echo 1000 rows")
        values = case["candidate"]["samples"]["values"]
        self.assertEqual(values["wall-per-work"], [wall / 1000 for wall in values["wall"]])
        record = self.read_json("record.json")
        for arm, wall, rows in (("baseline", 1, 1), ("candidate", 2, 1000)):
            values = record["cases"][0][arm]["samples"]["values"]
            values |= {"wall": [wall] * 3, "wall-per-work": [wall / rows] * 3}
        self.write("record.json", json.dumps(record))
        self.assertIn("wall-per-work changes by", self.assay(ACCEPT, "report", "record.json"))
        self.assertIn("no --extract", self.assay(COULD_NOT_RUN, "compare", "--work", "x", *CHEAPER))

    def test_picking_among_candidates_needs_more_evidence(self):
        old, new = (1.00, 1.02, 0.98, 1.01, 0.99), (0.96, 0.98, 0.94, 0.97, 0.95)

        def decisions(count):
            arms = [("baseline", old), *((f"variant{i}", new) for i in range(count))]
            self.write(
                "all.csv", "arm,wall\n" + "".join(f"{a},{t}\n" for a, ts in arms for t in ts)
            )
            cases = self.cases(None, "import", "--same-conditions", "all.csv")
            return [case["decision"] for case in cases]

        self.assertEqual(decisions(1), ["accept"])
        self.assertEqual(decisions(5), ["unproven"] * 5)

    def test_the_next_experiment_supplies_what_is_required(self):
        needs = {"maintenance": "TEXT", "plausibility": "TEXT", "rows": "REGEX"}
        for need, blank in needs.items():
            (case,) = self.cases(UNPROVEN, "compare", *COST, "--require", need, *CHEAPER)
            self.assertIn(blank, case["next_experiment"])
            words = shlex.split(case["next_experiment"].replace(blank, "'(\\d+)'"))
            self.assay(ACCEPT, *words[1:])
        for need, option in {
            "lifecycle": "--lifecycle",
            "real-limit": "--memory-limit SIZE",
        }.items():
            (case,) = self.cases(UNPROVEN, "compare", *COST, "--require", need, *CHEAPER)
            self.assertIn(option, case["next_experiment"])

    def test_work_left_in_the_background_is_no_gain(self):
        arms = ("echo cost 9", "sleep 60 & echo cost 5")
        self.assertIn("leaves processes running", self.assay(UNPROVEN, "compare", *COST, *arms))
        self.assay(ACCEPT, "compare", *COST, "--check", "true", *arms)

    def test_the_largest_step_of_a_sweep_is_run_enough_to_be_reliable(self):
        flaky = "echo >> runs{n}; [ {n} -lt 4 -o $(wc -l < runs{n}) -lt 5 ] || exit 75"
        options = ("--claim", "memory", "--runs", 10, "--admission-refusal", "exit:75")
        arms = ("[ {n} -lt 2 ] || exit 75", flaky)
        sweep = ("--sweep", "n", "1,2,3,4", "--allow-slowdown", "1h")
        output = self.assay(ACCEPT, "compare", *options, *sweep, *arms)
        self.assertIn("the baseline completes is n=1, and the candidate n=3.", output)
        self.assertNotIn("too few to show", output)

    def test_a_changed_input_is_not_resumed(self):
        self.write("input", "one")
        command = ("compare", *COST, "--input", "input", *CHEAPER, "--export-json", "record.json")
        self.assay(ACCEPT, *command)
        record = self.read_json("record.json")
        record["cases"][0]["finished"] = False
        self.write("record.json", json.dumps(record))
        self.write("input", "two")
        self.assertIn("input has changed", self.assay(COULD_NOT_RUN, *command, "--resume"))

    def test_options_without_effect_are_named(self):
        options = ("-L", "size", "1", "--tolerance", "2%")
        output = self.assay(ACCEPT, "compare", *COST, *options, *CHEAPER)
        self.assertIn("Nothing holds {size}", output)
        self.assertIn("--tolerance applies only", output)

"""End-to-end cost, work units, selection, and evidence that a plan requires."""

import json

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
        self.assertIn(
            "wall-per-work goes from 1 s to 2 ms", self.assay(ACCEPT, "report", "record.json")
        )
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

    def test_a_likely_slowdown_holds_up_a_gain_in_another_metric(self):
        self.write("old.csv", "wall (s),misses\n50,900\n60,901\n40,899\n")
        self.write("new.csv", "wall (s),misses\n60,500\n90,501\n75,499\n")
        command = ("import", "--same-conditions", "--metric", "misses", "old.csv", "--", "new.csv")
        self.assertIn("wall goes from 50 s to 75 s", self.assay(UNPROVEN, *command))
        self.assay(ACCEPT, *command, "--allow-slowdown", "60%")

    def test_less_work_is_no_gain(self):
        header = "wall (s),cpu (s),memory (MiB),rows\n"
        self.write("old.csv", header + "10,10,900,100\n" * 3)
        self.write("new.csv", header + "1,1,90,10\n" * 3)
        command = ("import", "--same-conditions", "old.csv", "--", "new.csv", "--work", "rows")
        (case,) = self.cases(REJECT, *command)
        self.assertAlmostEqual(case["statistics"]["wall-per-work"]["candidate"], 0.1)
        for metric in ("wall", "cpu"):
            output = self.assay(UNPROVEN, *command, "--metric", metric)
            self.assertIn(f"{metric} is not per unit", output)
            self.assertIn("--metric wall-per-work", output)
        memory = ("--claim", "memory", "--benefit", "smaller machines")
        self.assertIn("does less work", self.assay(UNPROVEN, *command, *memory))
        output = self.assay(REJECT, *command, "--frequency", "3600/day")
        self.assertIn("goes from 10 h to 10 h", output)
        self.assertIn("have no lines", self.assay(COULD_NOT_RUN, *command, "--work", "lines"))

    def test_work_that_is_never_printed_is_missing(self):
        work = ("--extract", r"rows=(\d+) rows", "--work", "rows")
        output = self.assay(UNPROVEN, "compare", *COST, *work, *CHEAPER)
        self.assertIn("missing: wall-per-work", output)

    def test_both_arms_need_a_required_metric(self):
        self.write("old.csv", "wall (s)\n2\n2\n2\n")
        self.write("new.csv", "wall (s),rows\n1,5\n1,5\n1,5\n")
        command = ("import", "--same-conditions", "old.csv", "--", "new.csv", "--require", "rows")
        self.assertIn("missing: rows", self.assay(UNPROVEN, *command))

    def test_a_blank_statement_states_nothing(self):
        options = ("--require", "maintenance,plausibility", "--maintenance", "", "--plausible", " ")
        output = self.assay(UNPROVEN, "compare", *COST, *options, *CHEAPER)
        self.assertIn("missing: maintenance, plausibility.", output)

    def test_a_lack_is_named_after_the_first_pair(self):
        output = self.assay(UNPROVEN, "compare", *COST, "--require", "real-limt", *CHEAPER)
        self.assertEqual(output.count("after the first pair"), 1)
        self.assertIn("If real-limt means real-limit", output)

    def test_failure_rates_allow_for_the_number_of_candidates(self):
        options = ("--claim", "memory", "--runs", 10, "--admission-refusal", "exit:75")
        options += ("--check", "true")
        self.cases(ACCEPT, "compare", *options, "exit 75", "true")
        self.assay(UNPROVEN, "report", "record.json", "--candidates", 100)

    def test_a_sweep_out_of_order_decides_nothing(self):
        options = ("--claim", "memory", "--runs", 10, "--admission-refusal", "exit:75")
        options += ("--check", "true")
        arms = ("[ {n} -lt 2 ] || exit 75", "true")
        (case,) = self.cases(UNPROVEN, "compare", *options, "--sweep", "n", "4,2,1", *arms)
        self.assertIn("never completes n=4 but does complete the later n=1", case["reason"])
        self.assertIn("--sweep n 1,4 ", case["next_experiment"])

    def test_work_left_in_the_background_is_no_gain(self):
        arms = ("echo cost 9", "sleep 60 & echo cost 5")
        self.assertIn("leaves processes running", self.assay(UNPROVEN, "compare", *COST, *arms))
        self.assay(ACCEPT, "compare", *COST, "--check", "true", *arms)

    def test_the_largest_step_of_a_sweep_is_run_enough_to_be_reliable(self):
        flaky = "echo >> runs{n}; [ {n} -lt 4 -o $(wc -l < runs{n}) -lt 5 ] || exit 75"
        options = ("--claim", "memory", "--runs", 10, "--admission-refusal", "exit:75")
        options += ("--check", "true")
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
        self.write("old", "1")
        output = self.assay(UNPROVEN, "import", "old", "--", "old", "--higher-is-better", "rate")
        self.assertIn("--higher-is-better names rate, which is no metric", output)

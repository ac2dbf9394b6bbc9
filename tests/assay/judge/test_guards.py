"""Ways that a worse candidate could slip through, tried on real commands."""

import json
import re
from pathlib import Path

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT, UNPROVEN, AssayCase

COST = ("--extract", r"cost=cost (\d+)", "--metric", "cost", "--runs", 3)
SCORE = (*COST, "--extract", r"score=score (\S+)", "--quality", "score=1%")


class Guards(AssayCase):
    def test_a_quality_may_move_neither_way_until_its_direction_is_declared(self):
        arms = ("echo cost 9 score 95", "echo cost 5 score 50")
        self.assertIn("--lower-is-better", self.assay(REJECT, "compare", *SCORE, *arms))
        self.assay(ACCEPT, "compare", *SCORE, "--lower-is-better", "score", *arms)
        misspelt = self.assay(COULD_NOT_RUN, "compare", *SCORE, "--higher-is-better", "scor", *arms)
        self.assertIn("names scor,", misspelt)

    def test_a_figure_missing_from_one_run_is_not_skipped(self):
        flaky = (
            "if [ -e seen ]; then echo cost 5 score 95; else touch seen; echo cost 5 score nan; fi"
        )
        options = (*SCORE, "--runs", 5, "--warmup", 0)
        output = self.assay(UNPROVEN, "compare", *options, "echo cost 9 score 95", flaky)
        self.assertIn("score is missing from 1 of", output)

    def test_a_failure_in_the_warm_up_alone_rejects(self):
        cold = "[ -e seen ] || { touch seen; exit 1; }; echo cost 5"
        (case,) = self.cases(REJECT, "compare", *COST, "echo cost 9", cold)
        self.assertIn("warm-up", case["reason"])
        self.assay(REJECT, "report", "record.json")

    def test_a_sweep_rejects_wrong_output_at_a_small_step(self):
        arms = ("echo cost 9 {n}", "echo cost 5 $(({n} > 1 ? {n} : 0))")
        output = self.assay(REJECT, "compare", *COST, "--sweep", "n", "1,2,3", *arms)
        self.assertIn("output differs", output)

    def test_a_sweep_past_both_arms_is_decided_below(self):
        arms = (f"[ {{n}} -lt 3 ] && echo cost {cost}" for cost in (9, 5))
        self.assay(ACCEPT, "compare", *COST, "--sweep", "n", "1,2,3", *arms)

    def test_small_imported_times_get_no_floor(self):
        self.write("old.csv", "time (us)\n100\n101\n99\n")
        self.write("new.csv", "time (us)\n900\n901\n899\n")
        options = ("--claim", "no-regression", "--same-conditions")
        self.assay(REJECT, "import", *options, "old.csv", "--", "new.csv")

    def test_a_saved_baseline_fixes_what_shapes_a_sample(self):
        self.assay(ACCEPT, "measure", "true", "--runs", 3, "--export-json", "old.json")
        output = self.assay(COULD_NOT_RUN, "compare", "old.json", "true", "--memory-limit", "1G")
        self.assertIn("not saved with this --memory-limit", output)

    def test_outputs_hash_as_they_do_in_saved_records(self):
        saved = json.loads((Path(__file__).parent.parent / "report/version-1.json").read_text())
        (case,) = self.cases(ACCEPT, "measure", "true", "--runs", 3)
        outputs = (c["baseline"]["samples"]["output"][0] for c in (case, saved["cases"][0]))
        self.assertEqual(*outputs)

    def test_a_second_run_keeps_the_first_record(self):
        outputs = [self.assay(ACCEPT, "measure", "true", "--runs", 3) for _ in range(2)]
        first, second = (re.search(r"Record: (\S+)", output)[1] for output in outputs)
        self.assertNotEqual(first, second)
        self.assay(ACCEPT, "report", first)

    def test_a_changed_program_is_not_resumed_and_costs_no_sample(self):
        script = "#!/bin/sh\necho cost 5\n"
        self.write("new", script)
        (self.folder / "new").chmod(0o755)
        command = ("compare", *COST, "echo cost 9", "./new", "--export-json", "record.json")
        self.assay(ACCEPT, *command)
        record = self.read_json("record.json")
        record["cases"][0]["finished"] = False
        self.write("record.json", json.dumps(record))
        self.write("new", script + "# edited\n")
        self.assertIn("program has changed", self.assay(COULD_NOT_RUN, *command, "--resume"))
        self.write("new", script)
        self.assay(ACCEPT, *command, "--resume")

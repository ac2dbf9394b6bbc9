"""The command that an unproven report offers must run, and must settle the case."""

import shlex

from assay_case import ACCEPT, UNPROVEN, AssayCase

COST = ("--extract", r"cost=cost (\d+)", "--metric", "cost", "--runs", 3)
CHEAPER = ("echo cost 9", "echo cost 5")


class NextExperiment(AssayCase):
    def offered(self, *arguments):
        (case,) = self.cases(UNPROVEN, *arguments)
        return case["next_experiment"]

    def follow(self, status, command, **blanks):
        for blank, value in blanks.items():
            self.assertIn(blank, command)
            command = command.replace(blank, shlex.quote(value))
        return self.cases(status, *shlex.split(command)[1:])

    def test_it_supplies_all_that_is_lacking_at_once(self):
        needs = ("--require", "maintenance,plausibility", "--require", "rows", "--implausible")
        arms = (f"{arm}; echo $$" for arm in CHEAPER)
        command = self.offered("compare", *COST, *needs, *arms)
        self.follow(ACCEPT, command, TEXT="some", REGEX=r"(\d+)", CMD="true")

    def test_each_kind_of_evidence_has_its_own_source(self):
        for need, option in {
            "lifecycle": "--lifecycle",
            "real-limit": "--memory-limit SIZE",
            "page-faults": "--events page-faults",
            "phase": "--phase SPAN",
            "operation-total": "--operation SPAN",
            "wall-per-work": "--extract work=REGEX --work work",
        }.items():
            self.assertIn(option, self.offered("compare", *COST, "--require", need, *CHEAPER))

    def test_an_imported_metric_gets_a_source_and_keeps_its_direction(self):
        self.write("old", "ops/s\n10\n11\n10\n")
        self.write("new", "ops/s\n20\n21\n20\n")
        command = self.offered("import", "old", "--", "new")
        self.follow(ACCEPT, command, REGEX=r"(\d+)", BASELINE="echo 10", CANDIDATE="echo 20")
        self.assertIn("in place of BASELINE", self.assay(UNPROVEN, "import", "old", "--", "new"))

    def test_a_qualified_counter_gets_its_live_name(self):
        self.write("perf", "4178,,page-faults:u,13395296,100.00,,\n")
        self.assertIn("--metric page-faults ", self.offered("import", "perf", "--", "perf"))

    def test_a_sweep_keeps_the_step_on_which_it_is_timed(self):
        options = ("--claim", "memory", "--runs", 10, "--admission-refusal", "exit:75")
        options += ("--allow-slowdown", "1h", "--require", "maintenance", "--check", "true")
        sweep = ("--sweep", "n", r"a,b\,c,big,huge")
        arms = ("case {n} in big|huge) exit 75; esac", "true")
        command = self.offered("compare", *options, *sweep, *arms)
        self.assertIn("add --maintenance to this", self.assay(UNPROVEN, "report", "record.json"))
        (case,) = self.follow(ACCEPT, command, TEXT="none")
        self.assertEqual([step["options"]["name"] for step in case["steps"]], ["n=b,c", "n=big"])

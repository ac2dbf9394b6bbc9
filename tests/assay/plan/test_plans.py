"""`assay init` and `assay run`."""

import re

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT, UNPROVEN, AssayCase

PLAN = r"""baseline: echo 100
candidate: echo 50
extract: {cost: '(\d+)'}
metric: cost
runs: 3
ignore-output: true
"""


OTHER_KINDS = "url|rate|duration|command|changes|workers"


def uncomment(path, keys):
    return re.sub(rf"^# {keys}(?=[a-z-]+:|  - )", "", path.read_text(), flags=re.MULTILINE)


class Init(AssayCase):
    def test_its_plan_runs(self):
        self.assay(ACCEPT, "init")
        (case,) = self.cases(UNPROVEN, "run", "plan.yaml", "--runs", "1")
        self.assertEqual(case["options"]["claim"], "time")

    def test_every_commented_key_works(self):
        self.assay(ACCEPT, "init")
        self.write("plan.yaml", uncomment(self.folder / "plan.yaml", f"(?!{OTHER_KINDS})"))
        for name in ("small.txt", "large.txt"):
            self.write(name, "")
        # The plan's `sleep` finds this script, which does what the other keys describe.
        for name in ("sleep", "verify"):
            self.write(name, "#!/bin/sh\necho accuracy: 0.9 | tee result.bin\n")
            (self.folder / name).chmod(0o755)
        self.environment["PATH"] = f"{self.folder}:{self.environment['PATH']}"
        cases = self.cases(UNPROVEN, "run", "plan.yaml", "--runs", "1", "--warmup", "0")
        self.assertEqual([case["options"]["name"] for case in cases], ["small", "large"])
        self.assertEqual(cases[0]["options"]["quality"], ["accuracy=0.5%"])
        self.assertEqual(len(cases[0]["steps"]), 3)

    def test_the_commented_changes_work(self):
        self.assay(ACCEPT, "init")
        plan = uncomment(self.folder / "plan.yaml", "(?=command|changes)")
        self.write("plan.yaml", re.sub(r"(baseline|candidate): .*", "", plan))
        self.write("program", "#!/bin/sh\n")
        (self.folder / "program").chmod(0o755)
        (case,) = self.cases(UNPROVEN, "run", "plan.yaml", "--runs", "1", "--warmup", "0")
        self.assertEqual(len(case["effects"]), 5)

    def test_never_overwrites(self):
        self.write("mine.yaml", "mine")
        self.assertIn("exists", self.assay(COULD_NOT_RUN, "init", "mine.yaml"))
        self.assay(COULD_NOT_RUN, "init", "--export-json", "mine.yaml")
        self.assertIn("version: 1", self.assay(ACCEPT, "init", "-"))
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["mine"])


class Run(AssayCase):
    def run_plan(self, status, more, *options):
        self.write("plan.yaml", PLAN + more)
        return self.cases(status, "run", "plan.yaml", *options)

    def test_flags_override_cases_which_override_the_top(self):
        more = "margin: 2%\ncases:\n- {name: a}\n- {name: b, margin: 60%, runs: 4}\n"
        cases = self.run_plan(REJECT, more)
        self.assertEqual([case["decision"] for case in cases], ["accept", "reject"])
        cases = self.run_plan(ACCEPT, more, "--margin", "3%")
        self.assertEqual([case["options"]["runs"] for case in cases], ["3", "4"])

    def test_parameters_reach_any_value(self):
        cases = self.run_plan(REJECT, "margin: '{m}%'\nparameters: {m: [10, 60]}\n")
        decisions = {case["options"]["name"]: case["decision"] for case in cases}
        self.assertEqual(decisions, {"m=10": "accept", "m=60": "reject"})

    def test_exit_status_is_the_worst_of_the_cases(self):
        more = "cases:\n- {name: accepted}\n"
        for case, status, if_unproven_passes in (
            ("{runs: 1}", UNPROVEN, ACCEPT),
            ("{candidate: echo 200}", REJECT, REJECT),
            ("{candidate: ./missing}", COULD_NOT_RUN, COULD_NOT_RUN),
            ("{runs: 2}", COULD_NOT_RUN, COULD_NOT_RUN),
        ):
            more += f"- {case}\n"
            self.run_plan(status, more)
            self.run_plan(if_unproven_passes, more, "--unproven", "pass")

    def test_reads_what_windows_saves(self):
        for encoding in ("utf-8-sig", "utf-16"):
            self.write("plan.yaml", PLAN.replace("\n", "\r\n").encode(encoding))
            self.assay(ACCEPT, "run", "plan.yaml")

    def test_a_fault_names_its_line(self):
        for more, line, reason in (
            ("tolerence: 5%", 7, 'nearest is "tolerance"'),
            ("memory_limit: 1G", 7, 'nearest is "memory-limit"'),
            ("case: []", 7, 'nearest is "cases"'),
            ("cases:\n- name: a\n  warmpu: 1", 9, 'nearest is "warmup"'),
            ("cases:\n- version: 1", 8, 'no key "version"'),
            ("git: main", 7, 'no key "git"'),
            ("runs: 4", 7, "runs appears twice"),
            ("parameters:\n  n: [1]\n  n: [2]", 9, "n appears twice"),
            ("quality: {cost: 1%, cost: 2%}", 7, "cost appears twice"),
            ("warmup: many", 7, 'not "many"'),
            ("warmup: [1]", 7, "takes text"),
            ("lifecycle: maybe", 7, "true or false"),
            ("check:", 7, "has no value"),
            ("check: null", 7, "has no value"),
            ("cases: {name: a}", 7, "takes a list"),
            ("cases:\n- small", 8, "keys and values"),
            ("cases:\n- timeout: '{unknown}'", 8, 'not "{unknown}"'),
            ("parameters: [1]", 7, "names with lists"),
            ("version: 2", 7, "plan version 2"),
            ("---\nruns: 5", 8, "one YAML document"),
            ("name: a: b", 7, "not allowed"),
            ("cases:\n\t- name: a", 8, "not tabs"),
            ("```", 7, "Remove the ```"),
            ("name: café au lait", 7, "as UTF-8"),
        ):
            with self.subTest(more):
                self.write("plan.yaml", f"{PLAN}{more}\n".encode("latin-1"))
                output = self.assay(COULD_NOT_RUN, "run", "plan.yaml")
                self.assertIn(f"plan.yaml, line {line}: ", output)
                self.assertIn(reason, output)

    def test_incomplete_plans(self):
        for plan, reason in (("# Nothing\n", "is empty"), ("baseline: 'true'", "no candidate")):
            self.write("plan.yaml", plan)
            self.assertIn(reason, self.assay(COULD_NOT_RUN, "run", "plan.yaml"))

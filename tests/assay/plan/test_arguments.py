"""The command line, saved arms, and the files that exports must spare."""

import json

from assay_case import ACCEPT, COULD_NOT_RUN, UNPROVEN, AssayCase

BY_COST = ("--extract", r"cost=(\d+)", "--metric", "cost", "--runs", "3", "--ignore-output")


class Options(AssayCase):
    def declared(self, *arguments):
        return [case["options"] for case in self.cases(None, "compare", "-r1", "-w0", *arguments)]

    def test_hyperfine_flags_in_every_spelling(self):
        self.write("in", "")
        expected = {"warmup": "2", "setup": [":"], "prepare": [": a", ": b"], "cleanup": [":"]}
        expected |= {"command-name": ["old", "new"], "no-shell": True, "input": "in"}
        for spelling in (
            "-w|2|-s|:|-p|: a|-p|: b|-c|:|-n|old|-n|new|-N",
            "-Nw2|-Ns|:|-p: a|-p: b|-c:|-nold|-NNnnew",
            "-w2|-s:|-p: a|-p: b|-c:|-nold|-nnew|-N",
            "--warmup=2|--setup|:|--prepare=: a|--prepare|: b|--cleanup|:|--no-shell"
            "|--command-name|old|--command-name=new",
        ):
            (options,) = self.declared("true", *spelling.split("|"), "cat", "--input", "in")
            self.assertEqual({key: options[key] for key in expected}, expected)

    def test_lists_multiply(self):
        cases = self.declared("-L", "a", r"1,2\,3", "-L", "b", "x,y", "echo {a}{b}", "true")
        commands = [options["baseline"] for options in cases]
        self.assertEqual(commands, ["echo 1x", "echo 1y", "echo 2,3x", "echo 2,3y"])
        self.assertEqual(cases[0]["name"], "a=1, b=x")

    def test_a_scan_reaches_its_end(self):
        cases = self.declared("-D", "0.1", "-P", "n", "0.1", "0.3", "true {n}", "true")
        self.assertEqual([options["name"] for options in cases], ["n=0.1", "n=0.2", "n=0.3"])

    def test_no_shell_expands_nothing(self):
        self.declared("-N", "touch $a", "touch 'b c'")
        self.assertLessEqual({"$a", "b c"}, {path.name for path in self.folder.iterdir()})

    def test_refusals(self):
        for arguments, reason in (
            ("--warmpu 1", "nearest is --warmup"),
            ("--export-jsno x", "nearest is --export-json"),
            ("--parameter-lists a 1", "nearest is --parameter-list"),
            ("--resum", "nearest is --resume"),
            ("--zzzzzzzz", "--help lists them"),
            ("--revision x", "no option --revision"),
            ("--min-runs 5", "--runs fixes the count"),
            ("--shell=none", "-N uses no shell"),
            ("-Nz", "no option -z here"),
            ("-Nw", "-w needs a value"),
            ("-N-", "takes no value"),
            ("--resume=no", "takes no value"),
            ("--runs", "needs a value"),
            ("--runs 0", "at least 1"),
            ("--runs -1", 'not "-1"'),
            ("--margin 5", "takes 1%|5ms"),
            ("--claim speed", "time|memory|no-regression"),
            ("--extract cost", "NAME=REGEX"),
            ("-n a -n b -n c", "one for each"),
            ("-L a", "needs 2 values"),
            ("-L a 1 -L a 2", "given twice"),
            ("-L a 1 -P a 1 2", "given twice"),
            ("-D 2", "step of -P"),
            ("-P n 3 1", "from 1 to 1000"),
            ("-P n 1 3 -D 0", "from 1 to 1000"),
            ("-P n 1 1000 -L a 1,2", "from 1 to 1000"),
            ("third", "found 3"),
        ):
            with self.subTest(arguments):
                output = self.assay(COULD_NOT_RUN, "compare", "true", "true", *arguments.split())
                self.assertIn(reason, output)


class SavedArm(AssayCase):
    def setUp(self):
        super().setUp()
        self.assay(ACCEPT, "measure", "echo 100", *BY_COST, "--export-json", "old.json")

    def edit_baseline(self, **changes):
        record = self.read_json("old.json")
        record["cases"][0]["baseline"].update(changes)
        self.write("old.json", json.dumps(record))

    def test_needs_an_attestation_and_notes_its_age(self):
        measured_at = self.read_json("old.json")["cases"][0]["baseline"]["measured_at"]
        self.edit_baseline(measured_at=measured_at - 10 * 86400)
        output = self.assay(UNPROVEN, "compare", "old.json", "echo 50")
        self.assertIn("--same-conditions", output)
        self.assertRegex(output, r"age: it was measured 10 days before")
        self.assay(ACCEPT, "compare", "old.json", "echo 50", "--same-conditions")

    def test_decides_nothing_across_machines(self):
        self.edit_baseline(hardware="another processor")
        output = self.assay(UNPROVEN, "compare", "old.json", "echo 50", "--same-conditions")
        self.assertIn("different machines", output)

    def test_another_way_of_starting_is_a_deviation(self):
        for candidate, deviates in (("echo 50", False), ("echo 50;", True)):
            (case,) = self.cases(UNPROVEN, "compare", "old.json", candidate)
            self.assertEqual("/bin/sh" in " ".join(case["deviations"]), deviates)

    def test_a_newly_judged_figure_is_no_wrong_output(self):
        saved = ("measure", "echo 100", "--extract", r"cost=(\d+)", "--runs", 3)
        self.assay(ACCEPT, *saved, "--export-json", "old.json")
        command = ("compare", "old.json", "echo 100", "--same-conditions", "--metric", "cost")
        command += ("--claim", "no-regression")
        self.assertIn("saved with the figure cost", self.assay(COULD_NOT_RUN, *command))
        self.assay(ACCEPT, *command, "--ignore-output")

    def test_a_sign_must_be_looked_for_in_both_arms(self):
        output = self.assay(COULD_NOT_RUN, "compare", "old.json", "echo 100", "--fallback", "100")
        self.assertIn("not saved with this --fallback", output)

    def test_one_arm_reports_its_failures(self):
        command = "echo >> runs; [ $(wc -l < runs) -ne 2 ]"
        output = self.assay(ACCEPT, "measure", command, "-w0", "-r3")
        self.assertIn("trouble: 1 of 3 (first it exited with status 1)", output)

    def test_takes_no_parameters(self):
        output = self.assay(COULD_NOT_RUN, "compare", "old.json", "echo {n}", "-L", "n", "1,2")
        self.assertIn("takes no parameters", output)


class Exports(AssayCase):
    def test_never_replace_an_input(self):
        self.assay(ACCEPT, "measure", "true", "-r1", "--export-json", "old.json")
        self.write("data", "precious")
        self.write("plan.yaml", "{baseline: cat, candidate: cat, input: data}")
        (self.folder / "link").symlink_to("data")
        for victim, *arguments in (
            ("old.json", "compare", "old.json", "true"),
            ("plan.yaml", "run", "plan.yaml"),
            ("data", "run", "plan.yaml"),
            ("link", "measure", "cat", "--input", "data"),
            ("data", "compare", "true", "true", "--cold", "./data"),
            ("data", "compare", "true", "cat {file}", "--sweep", "file", "plan.yaml,data"),
            ("data", "compare", "true", "true", "--check", "cmp data"),
            ("data", "compare", "true", "true", "--export-html", "data"),
        ):
            with self.subTest(arguments):
                before = (self.folder / victim).read_bytes()
                output = self.assay(COULD_NOT_RUN, *arguments, "--export-csv", victim)
                self.assertIn("same file", output)
                self.assertEqual((self.folder / victim).read_bytes(), before)

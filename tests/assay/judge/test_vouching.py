"""A run that succeeds is not yet a run that did the work."""

import sys

from assay_case import ACCEPT, REJECT, UNPROVEN, AssayCase

GATE = ("--claim", "no-regression", "--tolerance", "1h", "--runs", 3)
LIMITED = ("--claim", "memory", "--memory-limit", "48M", "--runs", 10, "--warmup", 0)
HUNGRY = f"{sys.executable} -c 'import time; b = b\"x\" * (96 << 20); time.sleep(0.05); print(42)'"


class HiddenFailures(AssayCase):
    def test_a_failure_in_a_pipeline_or_a_list(self):
        for broken, status in (
            ("no-such-program | cat >/dev/null", 127),
            ("false | cat >/dev/null", 1),
            ("true | sh -c 'exit 3' 2>/dev/null | cat", 3),
            ("false | cat; true", 1),
            ("false; true", 1),
        ):
            with self.subTest(broken):
                text = self.assay(UNPROVEN, "compare", *GATE, "true | cat >/dev/null", broken)
                self.assertIn(f"inside the candidate exits with status {status},", text)

    def test_it_is_found_with_no_warm_up_and_under_a_waiver(self):
        for option in (("--warmup", 0), ("--ignore-output",)):
            self.assay(UNPROVEN, "compare", *GATE, *option, "true | cat", "false | cat")

    def test_equal_output_does_not_excuse_an_error(self):
        arms = ("cat absent | wc -c", "gzip -c absent | wc -c")
        self.assertIn("exits with status 1", self.assay(UNPROVEN, "compare", *GATE, *arms))

    def test_statuses_that_are_no_failures(self):
        for command in (
            "yes | head -1",
            "echo a | grep b | wc -l",
            "(false || true) | cat",
            "if false; then :; fi; false && true; true",
            "rm mark; touch mark",
        ):
            with self.subTest(command):
                self.assay(ACCEPT, "compare", *GATE, command, command)

    def test_looking_for_them_takes_no_extra_run(self):
        self.assay(UNPROVEN, "compare", *GATE, "true", "echo >> runs; false | cat")
        self.assertEqual((self.folder / "runs").read_text(), "\n" * 4)

    def test_silence_is_accepted_and_reported(self):
        self.assertIn("no output to compare", self.assay(ACCEPT, "compare", *GATE, "true", "true"))
        self.assertNotIn("no output", self.assay(ACCEPT, "compare", *GATE, "echo a", "echo a"))

    def test_a_script_that_only_complains(self):
        self.write("new.sh", "echo giving up >&2\n")
        text = self.assay(UNPROVEN, "compare", *GATE, "true", "sh new.sh")
        self.assertIn("only the candidate writes to standard error", text)
        self.assay(ACCEPT, "compare", *GATE, "--check", "true", "true", "sh new.sh")

    def test_a_script_that_hides_a_missing_program_behind_its_own_output(self):
        self.write("job.sh", "echo starting >&2; $1 | cat >/dev/null; echo done\n")
        arms = ("sh job.sh true", "sh job.sh no-such-program")
        for waiver in ((), ("--ignore-output",)):
            self.assertIn("not found", self.assay(UNPROVEN, "compare", *GATE, *waiver, *arms))
        self.assay(ACCEPT, "compare", *GATE, "sh job.sh true", "sh job.sh echo")


class BaselineThatNeverFits(AssayCase):
    def test_a_wrong_answer_is_rejected(self):
        for wrong in ("echo wrong", "true"):
            self.assertIn("output differs", self.assay(REJECT, "compare", *LIMITED, HUNGRY, wrong))

    def test_the_right_answer_is_accepted_with_no_claim_about_speed(self):
        (case,) = self.cases(ACCEPT, "compare", *LIMITED, HUNGRY, "echo 42")
        self.assertEqual(case["classification"], "capacity-enabling")
        self.assertIn("slowdown is not measured", case["reason"])
        self.assertEqual(set(case["baseline"]["samples"]["outcome"]), {"out of memory"})
        self.assay(ACCEPT, "report", "record.json")

    def test_one_that_fails_with_room_too_needs_a_check(self):
        text = self.assay(UNPROVEN, "compare", *LIMITED, f"{HUNGRY} && false", "echo 42")
        self.assertIn("Add --check", text)

    def test_a_fallback_that_gives_the_same_answer_vouches(self):
        options = ("--claim", "memory", "--runs", 10, "--fallback", "using the disk")
        options += ("--allow-slowdown", "1h")
        old = "echo using the disk && echo 42"
        self.assay(ACCEPT, "compare", *options, old, "echo 42")
        self.assay(UNPROVEN, "compare", *options, old, "echo 41")


class FixedTimeHarnesses(AssayCase):
    def test_wall_time_says_nothing(self):
        arms = [f"echo BenchmarkSort-2 {10**6 // cost} {cost} ns/op" for cost in (100, 1000)]
        text = self.assay(UNPROVEN, "compare", *GATE, "--ignore-lines", "^Benchmark", *arms)
        self.assertIn("runs for a fixed time", text)
        self.assertRegex(text, "assay compare [^']*--suite [^']*'echo Benchmark")
        extract = ("--extract", r"t=(\d+) ns/op", "--metric", "t", "--ignore-output", "--runs", 3)
        self.assay(REJECT, "compare", *extract, *arms)

    def test_the_command_shows_it_when_the_output_is_discarded(self):
        self.assay(UNPROVEN, "compare", *GATE, *["true -test.bench . >/dev/null"] * 2)
        self.assay(ACCEPT, "compare", *GATE, *["true -test.bench . -test.benchtime 9x"] * 2)

    def test_copying_stored_results_is_no_harness(self):
        self.write("log", "BenchmarkSort-2 100 5 ns/op\n")
        self.assay(ACCEPT, "compare", *GATE, "cat log", "head log")

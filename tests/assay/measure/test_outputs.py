"""What assay makes of the things that a command writes."""

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT, UNPROVEN
from live_case import BY_PRINTED_COST, LiveCase, outcomes, values


class Correctness(LiveCase):
    def judge(self, status, baseline, candidate, *arguments):
        """The candidate is the cheaper, so only its output can count against it."""
        commands = (f"echo cost 100; {baseline}", f"echo cost 50; {candidate}")
        return self.compare(status, *commands, *BY_PRINTED_COST, *arguments)

    def test_a_mismatch_rejects(self):
        self.judge(ACCEPT, "echo a", "echo a; echo noise >&2")
        self.assertIn("output differs", self.judge(REJECT, "echo a", "echo b")["reason"])

    def test_varying_output_is_announced_before_the_third_pair(self):
        command = "echo $$; echo >> runs; test $(wc -l < runs) -lt 5 || sleep 600"
        with self.start("compare", command, command, "--warmup", 0) as process:
            notice = process.stdout.readline()
            process.terminate()
            process.communicate()
        self.assertIn("the baseline's output varies", notice)

    def test_varying_output_is_unproven_without_a_filter_a_check_or_a_waiver(self):
        commands = ("echo a; echo pid $$",) * 2
        self.judge(UNPROVEN, *commands)
        for remedy in (("--ignore-lines", "^pid"), ("--check", "grep -x a"), ("--ignore-output",)):
            self.judge(ACCEPT, *commands, *remedy)
            self.assertNotIn("varies", self.printed)

    def test_ignored_lines_hide_no_others(self):
        self.judge(REJECT, "echo a; echo pid $$", "echo b; echo pid $$", "--ignore-lines", "^pid")

    def test_a_failed_check_rejects(self):
        case = self.judge(REJECT, "echo a", "echo b", "--check", "grep -x a", "--ignore-output")
        self.assertEqual(outcomes(case), ["completed"] * 3)
        self.assertEqual(outcomes(case, "candidate"), ["failed check"] * 3)

    def test_output_files_are_compared(self):
        self.judge(ACCEPT, "echo a > out", "echo a > out", "--output-file", "out")
        self.judge(REJECT, "echo a > out", "echo b > out", "--output-file", "out")

    def test_a_file_left_by_the_other_arm_does_not_pass(self):
        self.judge(REJECT, "echo a > out", "true", "--output-file", "out")
        self.assertIn("did not write out", self.printed)


class Extracts(LiveCase):
    def test_forms_of_number(self):
        forms = {"1,234.5": 1234.5, "-2e3": -2000, "7ms": 7, "1,5": None, "inf": None, "x": None}
        for text, figure in forms.items():
            case = self.measure(ACCEPT, f"echo n={text} >&2", "--extract", r"n=n=(\S+)")
            self.assertEqual(values(case, "n"), [figure], text)

    def test_sizes_and_times_have_units_and_may_differ_between_arms(self):
        case = self.compare(
            ACCEPT,
            *("echo cost 100 heap 2097152 load 3", "echo cost 50 heap 1048576 load 2"),
            *("--extract", r"heap-bytes=heap (\d+)", "--extract", r"load-seconds=load (\d+)"),
            *BY_PRINTED_COST,
        )
        units = {metric["name"]: metric["unit"] for metric in case["metrics"]}
        self.assertEqual((units["heap-bytes"], units["load-seconds"]), ("B", "s"))

    def test_a_measured_metric_cannot_be_replaced(self):
        case = self.measure(COULD_NOT_RUN, "echo 1", "--extract", r"wall=(\d)")
        self.assertIn("assay measures that itself", case["error"])


class Signs(LiveCase):
    SIGNS = ("fallback", "offload", "admission-refusal", "allocator-pressure", "reduced-workload")

    def test_each_is_found_by_its_own_pattern(self):
        declared = [word for sign in self.SIGNS for word in (f"--{sign}", f"^{sign}$")]
        for bit, sign in enumerate(self.SIGNS):
            case = self.measure(None, f"echo {sign} >&2", *declared)
            self.assertEqual(case["baseline"]["samples"]["signs"], [1 << bit])

    def test_a_declared_exit_status_shows_a_lack_of_capacity(self):
        arguments = ("exit 75", "true", "--claim", "memory")
        self.compare(UNPROVEN, *arguments, "--admission-refusal", "exit:76", runs=10)
        arguments += ("--admission-refusal", "exit:75")
        self.assertIn("Add --check", self.compare(UNPROVEN, *arguments, runs=10)["reason"])
        case = self.compare(ACCEPT, *arguments, "--check", "true", runs=10)
        self.assertEqual(case["classification"], "capacity-enabling")

    def test_a_candidate_that_falls_back_is_rejected(self):
        self.compare(REJECT, "true", "echo slow path >&2", "--fallback", "slow path")

    def test_a_sweep_complains_once_for_each_arm(self):
        self.compare(
            None,
            *("test {n} -lt 2 || { echo too big >&2; exit 1; }", "true {n}"),
            *("--sweep", "n", "1,2,3,4"),
        )
        self.assertEqual(self.printed.count(": too big"), 1)

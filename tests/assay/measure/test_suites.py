"""`assay compare --suite`, on a harness that prints figures which no timing can change."""

import json
import random
import signal
import subprocess
import time

from assay_case import ACCEPT, COULD_NOT_RUN, INTERRUPTED, REJECT, UNPROVEN, AssayCase

GATE = ("--claim", "no-regression")
# Usage: harness.sh ARM [FILTER]. Each line of the file ARM is a name and costs to cycle through.
HARNESS = r"""
filter=${2-.}
echo "$1 $filter" >> calls
turn=$(grep -c "^$1 " calls)
while read -r name costs; do
    echo "$name" | grep -Eq "$filter" || continue
    set -- $costs
    shift $((turn % $#))
    echo "$name-2 1000 $1 ns/op"
done < "$1"
"""


class Suites(AssayCase):
    def setUp(self):
        super().setUp()
        self.write("harness.sh", HARNESS)

    def arms(self, old, new, argument=""):
        for name, costs in (("old", old), ("new", new)):
            self.write(name, "".join(f"Benchmark{key} {cost}\n" for key, cost in costs.items()))
        return "--suite", f"sh harness.sh old {argument}", f"sh harness.sh new {argument}"

    def calls(self):
        return (self.folder / "calls").read_text().splitlines()

    def decisions(self, status, *arguments):
        found = self.cases(status, "compare", *GATE, *arguments)
        return {case["options"]["benchmark"][9:-2]: case["decision"] for case in found}

    def test_each_benchmark_is_a_paired_case(self):
        arms = self.arms({"A": 100, "B": 100}, {"A": 101, "B": 200})
        self.assertEqual(self.decisions(REJECT, *arms), {"A": "accept", "B": "reject"})
        case = self.read_json("record.json")["cases"][1]
        self.assertTrue(case["paired"])
        self.assertEqual(case["candidate"]["samples"]["values"]["time/op"], [200e-9] * 10)
        self.assertEqual({call[:3] for call in self.calls()[::2]}, {"old", "new"})
        self.assertIn(
            "REJECT, in 1 of 2 cases: BenchmarkB", self.assay(REJECT, "report", "record.json")
        )

    def test_repetitions_in_one_process_are_one_sample(self):
        arms = [f"printf 'BenchmarkA-2 1 %s ns/op\\n' {costs}" for costs in ("90 110", "40 60")]
        (case,) = self.cases(ACCEPT, "compare", "--suite", "--runs", 3, *arms)
        for value in case["baseline"]["samples"]["values"]["time/op"]:
            self.assertAlmostEqual(value * 1e9, 100)
        self.assertEqual(len(case["baseline"]["samples"]["outcome"]), 3)

    def test_later_rounds_run_only_the_undecided(self):
        for placeholder in ("{filter}", "'{filter}'", '"{filter}"'):
            with self.subTest(placeholder):
                self.write("calls", "")
                costs = {"Steady": 100, "Noisy": "94 106", "Noisy2": 100}
                arms = self.arms(dict.fromkeys(costs, 100), costs, placeholder)
                self.assertEqual(set(self.decisions(ACCEPT, *arms).values()), {"accept"})
                filters = [call[4:] for call in self.calls()]
                self.assertEqual((filters[0], filters[-1]), (".", "^(BenchmarkNoisy)$"))
                steady, noisy, _ = (
                    len(case["baseline"]["samples"]["outcome"])
                    for case in self.read_json("record.json")["cases"]
                )
                self.assertEqual(steady, 10)
                self.assertGreater(noisy, 10)

    def test_a_name_stays_text_in_the_filter(self):
        costs = {"A';touch${IFS}ran;'$(id)": 100}
        self.assay(ACCEPT, "compare", *GATE, "--runs", 3, *self.arms(costs, costs, "{filter}"))
        self.assertFalse((self.folder / "ran").exists())

    def test_a_benchmark_that_is_gone_and_one_that_is_new(self):
        arms = self.arms({"A": 100, "B": 100}, {"A": 100, "C": 100}, "{filter}")
        self.assertEqual(self.decisions(UNPROVEN, *arms), {"A": "accept", "B": "unproven"})
        self.assertIn("BenchmarkC", self.assay(UNPROVEN, "report", "record.json"))
        self.assertEqual(self.decisions(ACCEPT, *arms, "--exclude", "BenchmarkB"), {"A": "accept"})

    def test_runs_that_fail_or_report_nothing(self):
        _, old, new = self.arms({"A": 100}, {"A": 100})
        for status, arms in (
            (REJECT, (old, f"{new}; exit 1")),
            (REJECT, (old, new, "--check", 'test "$ASSAY_ARM" = baseline')),
            (REJECT, (f"{old} | cat", f"({new}; exit 1) | cat")),
            (REJECT, (old, f"false; {new}")),
            (UNPROVEN, (old, "true")),
            (UNPROVEN, (old, f"{new}; echo FAIL")),
            (COULD_NOT_RUN, ("false", new)),
            (COULD_NOT_RUN, ("echo hello", new)),
        ):
            with self.subTest(arms):
                self.assay(status, "compare", *GATE, "--suite", *arms)

    def test_one_damaged_round_is_never_accepted(self):
        _, old, new = self.arms({"A": 100, "B": 100}, {"A": 100, "B": 100})
        generator = random.Random(16)
        for damage in ("exit 1", "sed 1d", "sed 2d", "sed d", "sed s/ns/B/", "sed '$a FAIL'"):
            self.write("calls", "")
            turn = generator.randint(2, 5)
            damaged = f"{new} > out; if [ $(grep -c ^new calls) != {turn} ]; then cat out; "
            damaged += f"else {damage} < out; fi"
            with self.subTest(damage=damage, turn=turn):
                cases = self.cases(None, "compare", *GATE, "--suite", "--runs", 5, old, damaged)
                self.assertNotEqual({case["decision"] for case in cases}, {"accept"})

    def test_a_results_file_must_be_written_by_each_run(self):
        _, old, new = self.arms({"A": 100}, {"A": 100})
        self.write("results", "BenchmarkA-2 1 100 ns/op\n")
        options = ("compare", *GATE, "--runs", 3, "--suite-file", "results", f"{old} >> results")
        self.assay(UNPROVEN, *options, "true")
        self.assertEqual((self.folder / "results.old").read_text(), "BenchmarkA-2 1 100 ns/op\n")
        self.assay(ACCEPT, *options, f"{new} >> results")

    def test_two_revisions(self):
        def git(*arguments):
            identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
            subprocess.run(
                ["git", *identity, *arguments], cwd=self.folder, check=True, capture_output=True
            )

        git("init")
        for cost in (100, 150):
            self.write("results", f"BenchmarkA-2 1 {cost} ns/op\n")
            git("add", "results")
            git("commit", "-m", "Change the cost")
        self.assay(REJECT, "compare", *GATE, "--suite", "--git", "HEAD~..HEAD", "cat results")

    def test_a_stopped_suite_resumes(self):
        _, old, new = self.arms({"A": 100, "B": 100}, {"A": 100, "B": 100})
        pause = "; if [ $(grep -c ^new calls) = 4 ]; then touch paused; exec sleep 60; fi"
        command = ("compare", *GATE, "--suite", "--runs", 6, old, new + pause)
        export = ("--export-json", "record.json")
        process = self.start(*command, *export)
        while process.poll() is None and not (self.folder / "paused").exists():
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        process.communicate()
        self.assertEqual(process.returncode, INTERRUPTED)
        self.assertIn("--resume", json.dumps(self.read_json("record.json")))
        self.write("harness.sh", HARNESS + "# A change.\n")
        self.assertIn("has changed", self.assay(COULD_NOT_RUN, *command, "--resume", *export))
        self.write("harness.sh", HARNESS)
        self.cases(ACCEPT, *command, "--resume")
        self.assertEqual(sum(call.startswith("new") for call in self.calls()), 4 + 1 + 4)

    def test_options_about_a_whole_process_are_refused(self):
        arms = self.arms({"A": 100}, {"A": 100})
        for option in (("--extract", "a=b"), ("--claim", "memory"), ("-L", "n", "1,2")):
            self.assertIn("takes no", self.assay(COULD_NOT_RUN, "compare", *arms, *option))
        self.assertIn("--suite", self.assay(COULD_NOT_RUN, "compare", "true", "true", "--pool"))

"""How commands are started, in what order, and what happens around them."""

import shutil
import tempfile
import time

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT
from live_case import ARMS, LiveCase, outcomes, values

GROWING_SECONDS = (0.2, 0.8, 3.2, 12.8)


class Pairs(LiveCase):
    def log_runs(self, *arguments, runs=12):
        """The arm, process id and padding of each run, in order."""
        self.write("log", "")
        commands = (f"echo {arm} $$ ${{#ASSAY_PADDING}} >> log" for arm in ARMS)
        self.case = self.compare(None, *commands, *arguments, runs=runs)
        return tuple(zip(*(line.split() for line in self.lines("log"))))

    def test_warm_ups_run_but_are_no_samples_and_each_run_is_a_fresh_process(self):
        arms, processes, _ = self.log_runs("--warmup", 2, runs=3)
        self.assertEqual([arms.count(arm) for arm in ARMS], [5, 5])
        self.assertEqual([len(outcomes(self.case, arm)) for arm in ARMS], [3, 3])
        self.assertEqual(len(set(processes)), 10)

    def test_the_seed_decides_the_order_within_pairs(self):
        first, again, other = (self.log_runs("--seed", seed)[0] for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)
        self.assertEqual(set(zip(first[::2], first[1::2])), {ARMS, ARMS[::-1]})

    def test_padding_changes_between_pairs_and_not_within_them(self):
        padding = self.log_runs("--seed", 1)[2]
        self.assertEqual(padding[::2], padding[1::2])
        self.assertGreater(len(set(padding)), 6)


class Starting(LiveCase):
    def test_both_arms_get_a_shell_if_either_needs_one(self):
        for candidate, start in (
            ("true", "directly, with no shell"),
            ("A=1 true | cat && cd .", "through /bin/sh"),
        ):
            case = self.compare(None, "true", candidate, runs=1)
            self.assertEqual(case["conditions"]["start"], start)
            self.assertEqual(outcomes(case, "candidate"), ["completed"])

    def test_no_shell_honours_quotes_and_expands_nothing(self):
        self.measure(ACCEPT, "-N", "touch '$A b' c\\ d *")
        self.assertLessEqual({"$A b", "c d", "*"}, {path.name for path in self.folder.iterdir()})

    def test_each_run_reads_the_whole_input(self):
        self.write("input", "text\n")
        case = self.measure(ACCEPT, "cat >> log", "--input", "input", runs=2)
        self.assertEqual(self.lines("log"), ["text", "text"])
        self.assertRegex(case["conditions"]["SHA-256 of input (input)"], "^[0-9a-f]{64}$")

    def test_a_saved_baseline_that_started_differently_is_a_deviation(self):
        self.measure(ACCEPT, "true")
        (self.folder / "record.json").rename(self.folder / "saved.json")
        self.assertEqual(self.compare(None, "saved.json", "true")["deviations"], [])
        case = self.compare(None, "saved.json", "true | true")
        self.assertIn("saved baseline's start", case["deviations"][0])


class Hooks(LiveCase):
    def hooks(self, command):
        roles = ("setup", "prepare", "check", "cleanup")
        return [word for role in roles for word in (f"--{role}", command.format(role))]

    def test_order(self):
        self.measure(ACCEPT, "echo run >> log", *self.hooks("echo {} >> log"), runs=2)
        self.assertEqual(self.lines("log"), ["setup", *["prepare", "run", "check"] * 2, "cleanup"])

    def test_they_are_outside_the_timing(self):
        start = time.monotonic()
        case = self.measure(ACCEPT, "true", *self.hooks("sleep 0.1"))
        self.assertLess(values(case, "wall")[0], time.monotonic() - start - 0.4)

    def test_a_server_from_setup_lasts_until_the_end(self):
        case = self.measure(
            ACCEPT, "kill -0 $(cat pid)", "--setup", "sleep 600 & echo $! > pid", runs=3
        )
        self.assertEqual(outcomes(case), ["completed"] * 3)
        self.assert_nothing_is_left()

    def test_a_hung_check_times_out_and_spares_the_server(self):
        # The timeout also applies to the command, so it is raised if even `true` was too slow.
        for seconds in GROWING_SECONDS:
            self.write("server", "")
            case = self.measure(
                COULD_NOT_RUN,
                *("true", "--check", "sleep 600", "--timeout", seconds),
                *("--setup", "sleep 600 & echo $! > pid"),
                *("--cleanup", "kill $(cat pid) && echo alive > server"),
            )
            if outcomes(case) != ["timed out"]:
                break
        self.assertEqual(outcomes(case), ["failed check"])
        self.assertEqual(self.lines("server"), ["alive"])
        self.assert_nothing_is_left()

    def test_each_arm_is_cleaned_up_whatever_fails(self):
        cleanup = "echo $ASSAY_ARM >> log; false"
        case = self.compare(COULD_NOT_RUN, "true", "true", "--input", "absent", "-c", cleanup)
        self.assertEqual(tuple(self.lines("log")), ARMS)
        self.assertIn("--cleanup failed.", case["deviations"])


class Failures(LiveCase):
    def test_a_missing_command_cannot_run(self):
        for shell in ((), ("-N",)):
            case = self.compare(COULD_NOT_RUN, "true", "./absent", *shell)
            self.assertIn("cannot start the candidate", case["error"])

    def test_two_failing_arms_cannot_run_and_one_is_rejected(self):
        self.assertIn("neither arm", self.assay(COULD_NOT_RUN, "compare", "false", "exit 3"))
        case = self.compare(REJECT, "true", "exit 3")
        self.assertEqual(case["candidate"]["samples"]["code"], [3] * 3)

    def test_a_kill_is_a_crash_and_not_a_lack_of_memory(self):
        for command in ("kill -KILL $$", "sh -c 'kill -KILL $$'; exit"):
            case = self.measure(COULD_NOT_RUN, command, "--memory-limit", "1G")
            self.assertEqual(outcomes(case), ["crashed"])
            self.assertEqual(case["baseline"]["samples"]["code"], [9])

    def test_a_timeout_kills_a_grandchild_that_left_its_session(self):
        case = self.measure(COULD_NOT_RUN, "(setsid sleep 600 &); sleep 600", "--timeout", 0.3)
        self.assertEqual(outcomes(case), ["timed out"])
        self.assert_nothing_is_left()

    def test_what_a_run_leaves_running_is_killed_and_noted(self):
        case = self.measure(ACCEPT, "sleep 600 &")
        self.assertIn("left processes running", case["deviations"][0])
        self.assert_nothing_is_left()

    def test_what_a_failure_prints_reaches_the_terminal_and_no_record(self):
        self.environment["TOKEN"] = secret = "open-sesame"
        leak = "echo $TOKEN >&2; exit 1"
        hooks = [("true", f"--{role}", leak) for role in ("setup", "prepare", "check", "cleanup")]
        for arguments in (*hooks, (leak,), ("./$TOKEN",)):
            with self.subTest(arguments):
                self.assertIn(secret, self.assay(None, "measure", *arguments, "--runs", 1))
        journals = [path.read_text() for path in self.folder.parent.glob("state/assay/*")]
        self.assertEqual([secret in journal for journal in journals], [False] * 6)


class Lifecycle(LiveCase):
    def cancel(self, status, baseline, candidate):
        """Each arm's second run, the one to be cancelled, starts with the given shell code.

        assay cancels it after half the time of the first, and cannot be made to wait. If that comes
        before the shell code has finished, the files are restored and the first run is made longer.
        """
        scratch = self.folder.parent
        backup = tempfile.TemporaryDirectory()
        self.addCleanup(backup.cleanup)
        shutil.copytree(scratch, backup.name, symlinks=True, dirs_exist_ok=True)
        for seconds in GROWING_SECONDS:
            commands = (
                f"if [ $(wc -l < {arm}) != 2 ]; then sleep {seconds}; test ! -e $TMPDIR/lock; else "
                f"{start}; touch ../{arm}-ready; exec sleep 600; fi"
                for arm, start in zip(ARMS, (baseline, candidate))
            )
            case = self.compare(None, *commands, "--lifecycle", "-p", "echo >> $ASSAY_ARM", runs=1)
            self.assert_nothing_is_left()
            if all((scratch / f"{arm}-ready").exists() for arm in ARMS):
                break
            shutil.rmtree(scratch)
            shutil.copytree(backup.name, scratch, symlinks=True)
        else:
            self.fail("assay always cancelled a run before its shell code had finished")
        self.assay(status, "report", "record.json")
        return [case[arm]["lifecycle"] for arm in ARMS]

    def test_leftovers_and_a_failed_next_job_reject(self):
        litter = "touch partial $TMPDIR/lock; setsid -f sh -c 'echo; exec sleep 600' | read _"
        tidy, untidy = self.cancel(REJECT, "true", litter)
        stopped = {"cancelled": True, "stopped": True}
        self.assertEqual(
            tidy, {**stopped, "leftover_processes": 0, "leftover_files": 0, "next_job_ran": True}
        )
        self.assertEqual(
            untidy, {**stopped, "leftover_processes": 1, "leftover_files": 2, "next_job_ran": False}
        )

    def test_leftovers_in_subfolders_count_but_not_through_links(self):
        (self.folder / "old/deep").mkdir(parents=True)
        (self.folder / "old/link").symlink_to(self.folder.parent)
        litter = "touch old/deep/partial; mkdir old/new; touch old/new/a old/new/b"
        tidy, untidy = self.cancel(REJECT, "touch old/link/outside", litter)
        self.assertEqual((tidy["leftover_files"], untidy["leftover_files"]), (0, 2))

    def test_a_program_may_go_on_tidying_after_its_shell_has_died(self):
        self.write(
            "worker",
            "trap 'sleep 0.4; rm partial; exit' TERM; touch partial; echo\n"
            "while :; do sleep 0.05; done",
        )
        _, found = self.cancel(None, "true", "(sh worker &) | read _")
        self.assertEqual((found["leftover_processes"], found["leftover_files"]), (0, 0))

"""A stopped experiment loses no finished sample, leaves nothing behind, and can be resumed."""

import signal
import time
from pathlib import Path

from assay_case import ACCEPT, COULD_NOT_RUN, INTERRUPTED, UNPROVEN
from live_case import ARMS, BY_PRINTED_COST, LiveCase, outcomes

# The sixth run hangs, halfway through a pair, with a child in another session.
JOB = """
echo cost $1
echo >> runs
test $(wc -l < runs) != 6 && exit
cat /proc/self/cgroup > cgroups
setsid sh -c 'touch hung; exec sleep 600'
"""
EXPERIMENT = ("compare", "sh job 100", "sh job 50", "--warmup", 0, "--runs", 4, *BY_PRINTED_COST)
EXPORT = ("--export-json", "record.json")
JOURNAL = "record.json.journal"


class Interruption(LiveCase):
    def setUp(self):
        super().setUp()
        self.write("job", JOB)

    def wait_for(self, name, process):
        while not (self.folder / name).exists():
            self.assertIsNone(process.poll(), f"assay ended before there was a {name}")
            time.sleep(0.005)
        (self.folder / name).unlink()

    def start_and_hang(self, *arguments):
        self.write("runs", "")
        process = self.start(*EXPERIMENT, *arguments)
        self.addCleanup(process.kill)
        self.wait_for("hung", process)
        return process

    def stop(self, process, signal_number):
        """The launchers share assay's output, so it ends only when they have cleared up."""
        process.send_signal(signal_number)
        output, _ = process.communicate()
        status = -signal_number if signal_number == signal.SIGKILL else INTERRUPTED
        self.assertEqual(process.returncode, status, output)
        self.assert_nothing_is_left()

    def count_samples(self, record):
        (case,) = self.cases(UNPROVEN, "report", record)
        return sum(len(outcomes(case, arm)) for arm in ARMS)

    def assert_resumes(self, *arguments):
        self.assay(ACCEPT, *EXPERIMENT, *arguments, "--resume")
        self.assertEqual(len(self.lines("runs")), 9)

    def test_each_signal_keeps_the_samples_and_clears_up(self):
        arguments = (*EXPORT, "--memory-limit", "1G")
        for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with self.subTest(signal_number):
                self.stop(self.start_and_hang(*arguments), signal_number)
                for line in self.lines("cgroups"):
                    _, controller, path = line.split(":", 2)
                    if Path(path).name.startswith("assay-"):
                        self.assertFalse(Path(f"/sys/fs/cgroup/{controller}{path}").exists())
                self.assertEqual(self.count_samples(JOURNAL), 5)
                self.assert_resumes(*arguments)
                (case,) = self.read_json("record.json")["cases"]
                self.assertEqual([len(outcomes(case, arm)) for arm in ARMS], [4, 4])
                self.assertIn("The case was stopped, and resumed later.", case["deviations"])
                self.assertEqual(list(self.folder.glob("*record.json?*")), [])

    def test_resuming_needs_no_export(self):
        self.stop(self.start_and_hang(), signal.SIGKILL)
        self.assert_resumes()

    def test_the_export_alone_is_enough_to_resume(self):
        self.stop(self.start_and_hang(*EXPORT), signal.SIGINT)
        (self.folder / JOURNAL).unlink()
        self.assert_resumes(*EXPORT)

    def test_a_torn_line_is_dropped(self):
        self.stop(self.start_and_hang(), signal.SIGKILL)
        (journal,) = self.folder.parent.glob("state/assay/*")
        journal.write_text(journal.read_text() + '{"case":0,"basel')
        self.assert_resumes()
        (finished,) = journal.parent.iterdir()
        self.assay(ACCEPT, "report", finished)

    def test_other_options_are_refused_and_cost_nothing(self):
        self.stop(self.start_and_hang(*EXPORT), signal.SIGKILL)
        refusal = self.assay(COULD_NOT_RUN, *EXPERIMENT, *EXPORT, "--margin", "2%", "--resume")
        self.assertIn("other commands or options", refusal)
        self.assert_resumes(*EXPORT)

    def test_there_may_be_nothing_to_resume(self):
        refusal = self.assay(COULD_NOT_RUN, *EXPERIMENT, *EXPORT, "--resume")
        self.assertIn("nothing to resume", refusal)
        self.assertFalse((self.folder / JOURNAL).exists())

    def test_forgetting_to_resume_keeps_every_stopped_run(self):
        self.stop(self.start_and_hang(*EXPORT), signal.SIGINT)
        self.stop(self.start_and_hang(*EXPORT), signal.SIGKILL)
        self.assertIn("starting afresh", self.assay(ACCEPT, *EXPERIMENT, *EXPORT))
        stopped = self.folder.glob(f"{JOURNAL}.stopped*")
        self.assertEqual([self.count_samples(path) for path in list(stopped)], [5, 5])

    def test_a_running_experiment_keeps_its_journal_to_itself(self):
        process = self.start_and_hang(*EXPORT)
        self.assertIn("another assay", self.assay(COULD_NOT_RUN, *EXPERIMENT, *EXPORT))
        self.stop(process, signal.SIGKILL)
        self.assertEqual(self.count_samples(JOURNAL), 5)

    def test_cleanup_runs_after_an_interrupt(self):
        self.stop(self.start_and_hang("--cleanup", "echo $ASSAY_ARM >> log"), signal.SIGINT)
        self.assertEqual(tuple(self.lines("log")), ARMS)

    def test_a_second_interrupt_stops_the_cleanup(self):
        process = self.start_and_hang("--cleanup", "touch cleaning; sleep 600")
        process.send_signal(signal.SIGINT)
        self.wait_for("cleaning", process)
        self.stop(process, signal.SIGINT)

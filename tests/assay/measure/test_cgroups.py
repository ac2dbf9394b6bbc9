"""Memory limits inside a cgroup v2 that is not the root, as in a container or a systemd scope.

Each test makes such a cgroup under the one that ASSAY_TEST_CGROUP names.
"""

import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from assay_case import ACCEPT, COULD_NOT_RUN, INTERRUPTED
from live_case import outcomes
from test_resources import MIB, NOBODY, Unprivileged, WorkloadCase

PARENT = os.environ.get("ASSAY_TEST_CGROUP")
LIMIT = ("--memory-limit", "32M")


@unittest.skipUnless(
    PARENT and os.geteuid() == 0,
    "needs root, and ASSAY_TEST_CGROUP set to a v2 cgroup that gives its children `memory`",
)
class Scope(WorkloadCase):
    def setUp(self):
        super().setUp()
        self.outer = self.make_cgroup(PARENT)
        (self.outer / "cgroup.subtree_control").write_text("+memory")
        self.scope = self.make_cgroup(self.outer)

    def make_cgroup(self, parent):
        cgroup = Path(tempfile.mkdtemp(dir=parent))
        cgroup.chmod(0o755)
        self.addCleanup(cgroup.rmdir)
        return cgroup

    def start(self, *arguments, **options):
        # The kernel goes by the rights of whoever opened the file.
        with (self.scope / "cgroup.procs").open("wb", buffering=0) as members:
            return super().start(*arguments, preexec_fn=lambda: members.write(b"0"), **options)

    def assert_restored(self):
        self.assertEqual([path for path in self.scope.iterdir() if path.is_dir()], [])
        self.assertEqual((self.scope / "cgroup.subtree_control").read_text().strip(), "")

    def assert_falls_back(self, reason):
        case = self.compare(None, "./workload hold 48", "true", *LIMIT, runs=1)
        self.assertEqual((case["limit"], outcomes(case)), ("watchdog", ["out of memory"]))
        self.assertIn(reason, self.printed)
        self.assert_restored()

    def test_the_kernel_holds_the_limit_in_every_case(self):
        command = ("measure", "./workload hold {n}", "-L", "n", "48,4", "--runs", 1)
        cases = self.cases(None, *command, *LIMIT, "--setup", "sleep 600 &")
        self.assertEqual(
            [(case["limit"], outcomes(case)) for case in cases],
            [("cgroup v2", ["out of memory"]), ("cgroup v2", ["completed"])],
        )
        self.assert_restored()

    def test_a_kill_is_not_taken_for_lack_of_memory(self):
        case = self.measure(COULD_NOT_RUN, "kill -KILL $$", *LIMIT)
        self.assertEqual((case["limit"], outcomes(case)), ("cgroup v2", ["crashed"]))

    def test_cgroups_that_the_command_makes_are_removed(self):
        self.measure(ACCEPT, f"cd {self.scope}/assay-$PPID && mkdir -p inner/most", *LIMIT)
        self.assert_restored()

    def test_an_interrupt_or_a_kill_leaves_no_cgroup(self):
        os.mkfifo(self.folder / "ready")
        (self.folder / "ready").chmod(0o666)
        for sent, status in ((signal.SIGINT, INTERRUPTED), (signal.SIGKILL, -signal.SIGKILL)):
            process = self.start("measure", "cat /proc/self/cgroup > ready; sleep 600", *LIMIT)
            self.assertIn("/assay-", (self.folder / "ready").read_text())
            process.send_signal(sent)
            process.communicate()
            self.assertEqual(process.returncode, status)
            while "populated 1" in (self.scope / "cgroup.events").read_text():
                time.sleep(0.01)
            self.assert_restored()

    def test_another_process_there_is_left_alone(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as neighbour:
            (self.scope / "cgroup.procs").write_text(str(neighbour.pid))
            self.assert_falls_back("shares its own with other processes")
            self.assertEqual((self.scope / "cgroup.procs").read_text(), f"{neighbour.pid}\n")

    def test_a_missing_controller_is_named(self):
        (self.outer / "cgroup.subtree_control").write_text("-memory")
        self.assert_falls_back("the memory controller is not enabled")

    def test_the_budget_is_the_tightest_limit_above(self):
        (self.outer / "memory.max").write_text("200M")
        (self.scope / "memory.max").write_text("300M")
        self.assertEqual(self.measure(ACCEPT, "true")["memory_budget"], 200 * MIB)


class DelegatedScope(Unprivileged, Scope):
    def setUp(self):
        super().setUp()
        for name in (".", "cgroup.procs", "cgroup.subtree_control", "cgroup.threads"):
            os.chown(self.scope / name, NOBODY["user"], NOBODY["group"])

    def test_without_delegation_the_way_out_is_named(self):
        os.chown(self.scope, 0, 0)
        self.assert_falls_back("not delegated to this user. Give it one to itself, as `systemd-run")

"""Memory, limits, caches and counters, from a program whose use of them is known."""

import os
import shutil
import subprocess
import unittest

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT, UNPROVEN
from live_case import LiveCase, outcomes, values

MIB = 1 << 20
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}

needs_small_launcher = unittest.skipIf(
    os.environ["SANITIZERS"], "a sanitized launcher is large, and each run inherits its peak"
)


class WorkloadCase(LiveCase):
    def setUp(self):
        super().setUp()
        shutil.copy(os.environ["WORKLOAD"], self.folder / "workload")


class Unprivileged:
    """Makes a case run assay as a user with no rights, if the tests have any to drop."""

    def setUp(self):
        super().setUp()
        self.identity = {}
        if os.geteuid() != 0:
            return
        program = shutil.copy(os.environ["ASSAY"], self.folder.parent)
        for path in (self.folder.parent, *self.folder.parent.rglob("*")):
            path.chmod(0o777)
        self.identity = {**NOBODY, "executable": program}
        try:
            subprocess.run([program, "--version"], capture_output=True, check=True, **self.identity)
        except (OSError, subprocess.CalledProcessError) as error:
            self.skipTest(f"another user cannot run assay here: {error}")

    def start(self, *arguments, **options):
        return super().start(*arguments, **self.identity, **options)


@needs_small_launcher
class Peaks(WorkloadCase):
    def peak(self, actions):
        self.case = self.measure(ACCEPT, f"./workload {actions}")
        return values(self.case, "memory")[0] / MIB

    def test_true_stays_small_after_a_large_job(self):
        case = self.compare(None, "./workload hold 64", "true")
        self.assertGreater(min(values(case, "memory")), 60 * MIB)
        self.assertLess(max(values(case, "memory", "candidate")), 16 * MIB)

    def test_a_tree_is_summed_and_sampled_over_time(self):
        peak = self.peak("child 24 child 24 hold 24 await 10")
        self.assertAlmostEqual(peak, 76, delta=8)
        wall, peak_at, gap = (
            values(self.case, name)[0] for name in ("wall", "memory-peak-at", "memory-sampling-gap")
        )
        self.assertTrue(0 < peak_at < wall and 0 < gap < wall, (wall, peak_at, gap))
        seconds, size = max(self.case["baseline"]["memory_timeline"], key=lambda point: point[1])
        self.assertAlmostEqual(size / MIB, peak, delta=0.1)
        self.assertAlmostEqual(seconds, peak_at, delta=1e-4)

    def test_shared_pages_count_once(self):
        # Resident sizes would add up to 128 MiB.
        self.assertAlmostEqual(self.peak("hold 32 child 1 child 1 child 1 await 10"), 44, delta=14)


class Limits(WorkloadCase):
    """Through a cgroup, where one can be had."""

    def claim(self, status, baseline, candidate, *arguments, runs=3):
        commands = (f"./workload hold {baseline}", f"./workload hold {candidate}")
        limit = ("--claim", "memory", "--memory-limit", "32M")
        return self.compare(status, *commands, *limit, *arguments, runs=runs)

    def test_the_limit_is_labelled_and_ignores_untouched_memory(self):
        self.compare(None, "./workload reserve 1024", "true", "--memory-limit", "512M", runs=1)
        (case,) = self.read_json("record.json")["cases"]
        self.assertEqual(outcomes(case), ["completed"])
        self.assertIn(case["limit"], ("cgroup v1", "cgroup v2", "watchdog"))
        for label in ("simulated limit", "No cgroup could hold the memory limit: "):
            self.assertEqual(label in self.printed, case["limit"] == "watchdog")

    def test_the_limit_holds_for_the_whole_tree(self):
        tree = "./workload child 20 hold 20 await 10"
        case = self.measure(COULD_NOT_RUN, tree, "--memory-limit", "32M")
        self.assertEqual(outcomes(case), ["out of memory"])
        self.assert_nothing_is_left()

    @needs_small_launcher
    def test_capacity_enabling(self):
        case = self.claim(ACCEPT, 48, 4, runs=10)
        self.assertEqual(case["classification"], "capacity-enabling")
        self.assertEqual(outcomes(case), ["out of memory"] * 10)

    @needs_small_launcher
    def test_boundary_protecting(self):
        case = self.claim(None, 24, 4, "--min-headroom", "50%")
        self.assertEqual(case["classification"], "boundary-protecting")

    @needs_small_launcher
    def test_resource_reducing_only(self):
        self.assertEqual(self.claim(None, 24, 4)["classification"], "resource-reducing-only")

    @needs_small_launcher
    def test_growth_rejects(self):
        self.assertIn("--allow-growth", self.claim(REJECT, 4, 24)["reason"])

    @needs_small_launcher
    def test_a_sweep_finds_both_boundaries_and_stops(self):
        case = self.claim(None, "{n} hold {n}", "{n}", "--sweep", "n", "2,4,20,48,64", runs=10)
        self.assertEqual(case["classification"], "capacity-enabling")
        fits, fails = ["completed"], ["out of memory"]
        self.assertEqual(
            [(outcomes(step), outcomes(step, "candidate")) for step in case["steps"]],
            [
                (fits, fits),
                (fits * 10, fits * 10),
                (fails * 10, fits * 10),
                (fails, fails),
                ([], []),
            ],
        )


class UnprivilegedLimits(Unprivileged, Limits):
    """Through the watchdog."""

    def test_a_simulated_limit_is_no_real_one(self):
        case = self.compare(None, "true", "true", "--memory-limit", "1G", "--require", "real-limit")
        if case["limit"] != "watchdog":
            self.skipTest("this user has a cgroup to hand out")
        self.assertIn("real-limit", case["reason"])
        self.assay(UNPROVEN, "report", "record.json")


class PageCache(WorkloadCase):
    def test_cold_drops_a_file_or_says_that_it_could_not(self):
        self.write("data", bytes(1 << 16))
        case = self.measure(None, "./workload uncached 0", "--input", "data", "--cold", "data")
        self.assertEqual(case["conditions"]["page cache"], "cold for the declared files")
        self.assertEqual(outcomes(case), ["failed" if case["deviations"] else "completed"])

    def test_a_missing_file_is_a_deviation(self):
        case = self.measure(ACCEPT, "true", "--cold", "absent")
        self.assertEqual(case["deviations"], ["./absent could not be dropped from the page cache."])


class Counters(WorkloadCase):
    def test_threads_and_children_are_counted(self):
        command = "./workload thread 32 child 32"
        case = self.measure(ACCEPT, command, "--events", "page-faults,task-clock")
        (faults,) = values(case, "page-faults")
        if faults is None:
            self.skipTest(f"counters: {case['conditions']['counters']}")
        pages = 64 * MIB // os.sysconf("SC_PAGESIZE")
        self.assertTrue(pages <= faults < 2 * pages, (pages, faults))
        self.assertGreater(values(case, "task-clock")[0], 0)

    def test_one_that_cannot_be_had_is_not_measured_and_never_zero(self):
        case = self.compare(None, "true", "true", "--verbose")
        self.assertNotIn("NaN", (self.folder / "record.json").read_text())
        self.assertGreater(min(values(case, "wall")), 0)
        for name in ("cycles", "instructions", "IPC"):
            self.assertNotIn(0, values(case, name))
        if "counters" in case["conditions"]:
            self.assertRegex(case["conditions"]["counters"], "`(sysctl|--events) ")
            self.assertIn(case["conditions"]["counters"], self.printed)

    def test_context_switches_are_counted_in_children_even_without_perf(self):
        command = "./workload nap 20; true"
        case = self.measure(ACCEPT, command, "--events", "context-switches")
        self.assertGreaterEqual(values(case, "context-switches")[0], 20)

    def test_an_unknown_event_is_named(self):
        self.assertIn("cycels", self.measure(COULD_NOT_RUN, "true", "--events", "cycels")["error"])


class UnprivilegedCounters(Unprivileged, Counters):
    """In user space only, or not at all."""

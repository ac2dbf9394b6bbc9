"""Taking profiles: with a fake perf that gives planted stacks, and once with the real one."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from assay_case import ACCEPT, COULD_NOT_RUN, AssayCase

HERE = Path(__file__).parent


def stacks(**counts):
    """Each key is a stack, with __ between its functions and the outermost first."""
    text = ""
    for stack, count in counts.items():
        frames = "".join(f"\t 1a {name} (/bin/app)\n" for name in reversed(stack.split("__")))
        text += f"app cpu-clock:\n{frames}\n" * count
    return text


def by_name(view):
    return {f["name"]: (f["self_samples"], f["total_samples"]) for f in view["functions"]}


class FakePerf(AssayCase):
    def setUp(self):
        super().setUp()
        shutil.copy(HERE / "fake_perf.sh", self.folder / "perf")
        self.environment["PATH"] = f"{self.folder}:{os.environ['PATH']}"
        self.write("dwarf.stacks", stacks(main__parse__hash=700, main__parse=200, main__emit=100))
        self.write("fp.stacks", stacks(hash=1000))

    def profile(self, *arguments):
        self.printed = self.assay(ACCEPT, "profile", "--export-json", "out.json", *arguments)
        return self.read_json("out.json")

    def test_functions_are_ranked_and_can_be_reported_again(self):
        view = self.profile("true")
        ranked = {"hash": (700, 700), "parse": (200, 900), "emit": (100, 100), "main": (0, 1000)}
        self.assertEqual(list(by_name(view).items()), list(ranked.items()))
        self.assertIn("parse 20.00% 90.00% 200", self.printed)
        self.assertIn("A profile locates work, and proves no gain", self.printed)
        self.assertEqual(self.assay(ACCEPT, "report", "out.json"), self.printed)

    def test_words_after_the_separator_arrive_unchanged(self):
        words = ["it's", "$HOME", "", "--runs", "a b"]
        self.profile("--", "sh", "-c", 'printf "%s\\n" "$UNDER_PERF" "$@" >words', "sh", *words)
        self.assertEqual((self.folder / "words").read_text().splitlines(), ["1", *words])

    def test_perf_is_kept_to_the_scratch_folder(self):
        self.environment["DEBUGINFOD_URLS"] = "set by the user"
        self.profile("true")
        for call in (self.folder / "calls").read_text().splitlines():
            self.assertRegex(call, rf"^/dev/null \[.*\] --buildid-dir {self.temporary}/")
            self.assertRegex(call, r"\[\] \S+ \S+ script | record .* --no-buildid-cache ")
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_odd_symbols_and_lines(self):
        self.write("dwarf.stacks", (HERE / "odd_stacks.txt").read_text() * 250)
        view = self.profile("true")
        self.assertEqual(
            {tuple(function.values()) for function in view["functions"]},
            {
                ("ns::Map<int, std::pair<a, b> >::operator()", "my (prog)", 250, 250),
                ("walk", "my (prog)", 0, 250),
                ("__libc_start_main", "libc.so.6", 0, 250),
                ("clear_page", "[kernel]", 250, 250),
                ("<T as core::fmt::Debug>::fmt", "rusty", 0, 250),
                ("JS:*add /app/a.js:1", "[jit]", 0, 250),
                ("[no symbol]", "stripped", 250, 250),
                ("[no symbol]", "[unknown]", 250, 250),
            },
        )
        for flaw in ("50.00% of samples are in code with no", "33.33% of samples were lost"):
            self.assertIn(flaw, self.printed)
        self.assertIn("Time in the kernel was not sampled", self.printed)

    def test_frame_pointers_are_used_only_where_they_give_deeper_stacks(self):
        self.write("dwarf.stacks", stacks(compiled=1000))
        self.assertEqual(self.profile("true")["unwinding"], "dwarf")
        self.assertIn("100.00% of samples have shallow stacks", self.printed)
        self.write("fp.stacks", stacks(main__compiled=1000))
        self.assertEqual(self.profile("true")["unwinding"], "fp")

    def test_the_stored_view_is_bounded(self):
        many = {f"main__{'f' * 300}{i}__g{i}": 1 for i in range(1500)}
        self.write("dwarf.stacks", stacks(main__hot=50, **many))
        view = self.profile("true")
        self.assertEqual((len(view["functions"]), view["unlisted_self_samples"]), (500, 1))
        self.assertEqual(by_name(view)["main"], (0, 1550))
        self.assertEqual(
            view["calls"], [[1, 1550, "main"], [2, 1500, "f" * 197 + "..."], [2, 50, "hot"]]
        )

    def test_each_obstacle_is_named_with_its_remedy(self):
        self.assertIn("exited with status 7. If", self.assay(COULD_NOT_RUN, "profile", "exit 7"))
        only_once = 'test -z "$UNDER_PERF"'
        self.assertIn("give it a --prepare", self.assay(COULD_NOT_RUN, "profile", only_once))
        self.write("refusal", "Error:\nAccess is limited.\nSee perf_event_paranoid.\n")
        self.assertIn("sysctl kernel.perf_event", self.assay(COULD_NOT_RUN, "profile", "true"))
        self.write("refusal", "WARNING: perf not found for kernel 9\n")
        self.assertIn("not found for kernel 9", self.assay(COULD_NOT_RUN, "profile", "true"))
        self.environment["PATH"] = str(self.temporary)
        self.assertIn("linux-perf", self.assay(COULD_NOT_RUN, "profile", "/bin/true"))

    def compare(self, *arguments):
        fixed = ("--runs", 3, "--warmup", 0, "--extract", r"cost=cost (\d+)", "--metric", "cost")
        fixed += ("--allow-slowdown", "100s", "--export-json", "out.json")
        self.printed = self.assay(ACCEPT, "compare", "--profile", *fixed, *arguments)
        return self.read_json("out.json")["cases"][0]

    def test_a_profiled_run_leaves_no_mark_on_the_case(self):
        self.write("new.stacks", stacks(main__parse=900, main__emit=100))
        untidy = '[ -z "$UNDER_PERF" ] || { echo junk >"$ASSAY_TRACE"; sleep 99 & }'
        case = self.compare(
            f"echo dwarf >chosen; echo cost 2; {untidy}", f"echo new >chosen; echo cost 1; {untidy}"
        )
        self.assertEqual(case["deviations"], [])
        for arm, cost in (("baseline", 2), ("candidate", 1)):
            self.assertEqual(case[arm]["samples"]["values"]["cost"], [cost] * 3)
            self.assertEqual("hash" in by_name(case[arm]["profile"]), arm == "baseline")
        self.assertRegex(self.printed, r"hash [\d.]+ \S+ \(70.00%\) not seen")

    def test_a_comparison_goes_on_without_perf(self):
        self.environment["PATH"] = str(self.temporary)
        self.compare("echo cost 2", "echo cost 1")
        self.assertIn("The profiles were not measured: perf is not on PATH. Install", self.printed)


class RealPerf(AssayCase):
    def test_a_thread_of_a_child_is_found_without_frame_pointers(self):
        if not shutil.which("perf"):
            raise unittest.SkipTest("perf is not installed")
        home = self.folder / "home"
        home.mkdir()
        self.environment["HOME"] = str(home)
        probe = [
            "perf",
            "record",
            "-NB",
            "--no-bpf-event",
            "-e",
            "cpu-clock",
            "-o",
            "probe",
            "true",
        ]
        tried = subprocess.run(probe, cwd=self.folder, capture_output=True, text=True, check=False)
        if tried.returncode != 0:
            raise unittest.SkipTest(f"perf cannot record here: {tried.stderr[:200]}")
        shutil.copy(os.environ["SPINNER"], self.folder / "my (spinner)")
        self.write("input", "x")
        options = ("--input", "input", "--export-json", "out.json")
        self.assay(ACCEPT, "profile", "'./my (spinner)'", *options)
        view = self.read_json("out.json")
        hottest = view["functions"][0]
        self.assertEqual((hottest["name"], hottest["object"]), ("spin", "my (spinner)"))
        if view["shallow_samples"] < view["samples"] / 10:
            self.assertGreater(by_name(view)["spin_in_thread"][1], view["samples"] / 2)
        self.assertEqual(list(home.iterdir()), [])

"""What assay does to make a run cheap changes no result."""

import json

from assay_case import ACCEPT
from live_case import LiveCase


class ProgramSearch(LiveCase):
    def setUp(self):
        super().setUp()
        for name in ("near", "far"):
            (self.folder / name).mkdir()
            self.write(f"{name}.sh", f"#!/bin/sh\necho {name} >> log\n")
            (self.folder / f"{name}.sh").chmod(0o755)
        (self.folder / "far.sh").rename(self.folder / "far/job")
        self.environment["PATH"] = f"{self.folder}/near:{self.folder}/far:/usr/bin:/bin"

    def test_a_program_that_a_hook_puts_earlier_on_the_path_is_the_one_run(self):
        for hook in ("--setup", "--prepare"):
            self.measure(ACCEPT, "job", hook, "cp near.sh near/job")
            (self.folder / "near/job").unlink()
        self.measure(ACCEPT, "job")
        self.assertEqual(self.lines("log"), ["near", "near", "far"])

    def test_a_script_with_no_interpreter_line_runs(self):
        self.write("far/job", "echo bare >> log\n")
        self.measure(ACCEPT, "job")
        self.assertEqual(self.lines("log"), ["bare"])


class JournalLines(LiveCase):
    def test_a_sample_has_the_form_and_values_of_an_exported_one(self):
        name = 'é"\\'
        extracts = ("--extract", rf"{name}=(\S+)", "--extract", r"huge= (\S+)")
        command = "echo 0.30000000000000004 1e300"
        self.assay(ACCEPT, "measure", command, "--runs", 1, *extracts)
        (journal,) = self.folder.parent.glob("state/assay/*.journal")
        lines = map(json.loads, journal.read_text().splitlines())
        (sample,) = (line["baseline"] for line in lines if "baseline" in line)
        self.assertEqual(sample["values"][name], [0.1 + 0.2])
        self.assertEqual(sample["values"]["huge"], [1e300])
        (case,) = self.cases(None, "report", journal)
        self.assertEqual(sample, case["baseline"]["samples"])

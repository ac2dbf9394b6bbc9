"""Stored records: judged as they were, amended openly, and refused when damaged."""

from pathlib import Path

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT, UNPROVEN
from written_record import MIB, RecordCase, arm, case, faster, sweep

# The program made these two. They must keep their decisions, so never make them again.
FROZEN_RECORD = Path(__file__).with_name("version-1.json").resolve()
FROZEN_JOURNAL = FROZEN_RECORD.with_suffix(".journal")
KINDS = ("json", "csv", "markdown", "html")


class Replay(RecordCase):
    def exports(self, *arguments):
        flags = [word for kind in KINDS for word in (f"--export-{kind}", f"out.{kind}")]
        self.assay(None, *arguments, *flags)
        return [(self.folder / f"out.{kind}").read_text() for kind in KINDS]

    def test_a_report_equals_the_run_that_made_it(self):
        live = self.exports("compare", "--runs", 3, "true", "true again")
        self.assertEqual(self.exports("report", "out.json"), live)

    def test_a_sweep_survives_its_own_export(self):
        self.store(sweep())
        first = self.exports("report", "in.json")
        self.assertEqual(self.exports("report", "out.json"), first)

    def test_version_one_keeps_its_decisions(self):
        text = self.assay(ACCEPT, "report", FROZEN_RECORD)
        self.assertIn("-100.1 ms -49.60%", text)
        self.assertNotIn("edited", text)
        self.assertIn("slower: wall goes from", self.assay(REJECT, "report", FROZEN_JOURNAL))

    def test_a_torn_journal_keeps_its_samples(self):
        self.write("torn", FROZEN_JOURNAL.read_bytes()[:-20])
        [torn] = self.cases(UNPROVEN, "report", "torn")
        self.assertEqual(len(torn["candidate"]["samples"]["values"]["wall"]), 3)


class Amendments(RecordCase):
    def test_a_waiver_is_recorded(self):
        self.store(case(arm(wall=2, output=["1", "2"] * 5), arm(wall=1, output="3")))
        self.assay(UNPROVEN, "report", "in.json")
        [waived] = self.cases(ACCEPT, "report", "in.json", "--ignore-output")
        self.assertEqual(waived["amendments"], {"ignore-output": True})
        self.assertNotIn("ignore-output", waived["options"])
        text = self.assay(ACCEPT, "report", "record.json")
        self.assertIn("Added after the run: --ignore-output", text)

    def test_an_edited_plan_stays_marked(self):
        arms = (arm(wall=1, memory=peak * MIB) for peak in (90, 50))
        protected = case(*arms, {"claim": "memory", "min-headroom": "20%"})
        self.assertIn("boundary-protecting", self.report(ACCEPT, protected))
        protected["options"]["min-headroom"] = "30%"
        self.export(UNPROVEN, "json", protected)
        self.assertIn("edited after the run", self.assay(UNPROVEN, "report", "out.json"))


class Damage(RecordCase):
    def refuse(self, pattern):
        self.assertRegex(self.assay(COULD_NOT_RUN, "report", "in.json"), f"in.json.*{pattern}")

    def test_a_newer_version(self):
        self.store(faster(), version=3)
        self.refuse("record version 3, and this assay reads up to 2")

    def test_other_and_truncated_files(self):
        journal = FROZEN_JOURNAL.read_text()
        for content, pattern in (
            ("{}", "not an assay record"),
            (FROZEN_RECORD.read_text()[:900], "line [0-9]+"),
            (journal[:90], "is truncated"),
            (journal.replace("\n", "\n!", 1), "line 2: not valid JSON"),
        ):
            self.write("in.json", content)
            self.refuse(pattern)

    def test_damaged_samples(self):
        for samples, pattern in (
            (arm(wall=[1]), "10 outcomes but 1 values of wall"),
            (arm(wall="fast"), "value 1 of the candidate's wall is not a number"),
            (arm(wall=1, outcome="won"), '"won" is not a known value'),
            (arm(wall=1, output=["1"]), '10 outcomes but 1 entries in "output"'),
        ):
            self.store(faster(), case(arm(wall=1), samples))
            self.refuse(f"case 2 is damaged: .*{pattern}")

    def test_a_nameless_step(self):
        self.store(case(arm(0), arm(0), steps=[faster()]))
        self.refuse("has no name")

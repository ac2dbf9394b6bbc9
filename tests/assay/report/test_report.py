"""What the reports say, and how."""

import csv
import html
import io
import json
import os
import re
import subprocess

from assay_case import ACCEPT, REJECT, UNPROVEN
from written_record import HOSTILE, MIB, RecordCase, arm, case, faster, hostile, sweep

PARAGRAPH = (
    "On a test rig, for parsing, the candidate changes memory "
    "from 80 MiB to 60 MiB (-20 MiB, -25.00% of the baseline), "
    "moving measured headroom from 20 MiB to 40 MiB. It does not avoid OOM, fallback, offload, "
    "admission failure, allocator pressure or workload reduction, as far as was shown. The "
    "affected operation occurs once a run (it is the whole command) and changes time from 2 s to "
    "1.5 s (-500 ms, -25.00% of the baseline), producing an end-to-end change from 2 s to 1.5 s "
    "(-500 ms, -25.00% of the baseline). Evidence: 1 warm-up and 10 measured pairs of fresh "
    "processes, in random order (seed 0); means, with a confidence sequence; standard deviations "
    "0 s and 0 s. Quality and applicable lifecycle checks: outputs are equal; lifecycle not "
    "measured. Classification and decision: resource-reducing-only; accept; faster by more than "
    "the margin of 1% and 1 ms: wall changes by -500 ms, -25.00% of the baseline's 2 s."
)
PRINTABLE = re.sub("[\x1b\n]", "?", HOSTILE)


class Wording(RecordCase):
    def test_the_worst_verdict_comes_first(self):
        cases = faster(), case(arm(wall=1), arm(wall=2)), case(arm(1, wall=1), arm(1, wall=2))
        self.assertRegex(self.report(REJECT, *cases), "^REJECT, in 1 of 3 cases")
        self.assertRegex(self.export(REJECT, "markdown", *cases), "^### REJECT")
        self.assertRegex(self.export(REJECT, "html", *cases), "</style>\n<h1>REJECT")

    def test_the_amount_precedes_the_percentage_and_its_denominator(self):
        worked = case(arm(1, wall=55.507), arm(1, wall=50.9), {"stated": "8.3%"}, paired=False)
        text = self.report(UNPROVEN, worked)
        self.assertIn("-4.607 s, -8.30% of the baseline's 55.507 s", text)
        self.assertIn("The stated 8.3% agrees", text)
        worked["baseline"] = arm(1, wall=55.4)
        self.assertRegex(self.report(UNPROVEN, worked), "Mismatch: the stated 8.3% .* -8.12%")

    def test_each_figure_is_labelled(self):
        arms = (arm(wall=wall, cycles=5, branches=None) for wall in (2, 1))
        rows = csv.DictReader(io.StringIO(self.export(ACCEPT, "csv", case(*arms))))
        self.assertEqual(
            [(row["metric"], row["evidence"], row["ratio"]) for row in rows],
            [
                ("wall", "measured", "0.5"),
                ("cycles", "estimated", "1"),
                ("branches", "missing", ""),
            ],
        )

    def test_the_paragraph_is_in_every_full_report_and_never_folded(self):
        old = arm(output="1", wall=2, memory=80 * MIB)
        parsing = case(old, arm(output="1", wall=1.5, memory=60 * MIB), {"name": "parsing"})
        exported = json.loads(self.export(ACCEPT, "json", parsing))
        self.assertEqual(exported["cases"][0]["paragraph"], PARAGRAPH)
        self.assertIn(PARAGRAPH, self.export(ACCEPT, "markdown", parsing).split("<details>")[0])
        self.assertIn(PARAGRAPH, html.unescape(self.export(ACCEPT, "html", parsing)))

    def test_a_sweep_reports_its_boundary(self):
        text = self.report(ACCEPT, sweep())
        self.assertIn("the baseline completes is n=1, and the candidate n=3", text)
        self.assertIn("n=3 had under 10 runs", text)
        self.assertIn("memory over the limit 70 MiB", text)
        self.assertIn("imposed through cgroup v2", text)
        self.assertIn("It does avoid OOM.", self.export(ACCEPT, "markdown", sweep()))

    def test_a_gain_in_one_phase_is_no_end_to_end_claim(self):
        for wall in (2, 1):
            phase = case(arm(wall=2, parse=4), arm(wall=wall, parse=2), {"metric": "parse"})
            self.assertEqual("no end-to-end claim" in self.report(ACCEPT, phase), wall == 2)

    def test_what_weakens_the_evidence_is_said(self):
        spiky = arm(wall=[0.001] * 9 + [0.002])
        same = {"candidate": "true old", "claim": "no-regression"}
        text = self.report(ACCEPT, case(arm(wall=0.001), spiky, same))
        for words in ("are identical", "start-up dominates", "up to 26% of runs"):
            self.assertIn(words, text)
        self.assertIn("kept: 0 and 1", self.assay(ACCEPT, "report", "in.json", "--verbose"))


class NextExperiment(RecordCase):
    def follow(self, unproven):
        """Runs the suggested command in a shell, and returns the case that it makes."""
        command = re.search("^    (assay .*)", self.export(UNPROVEN, "markdown", unproven), re.M)[1]
        script = f'assay() {{ "$ASSAY" "$@" --export-json next.json; }}; {command}'
        subprocess.run(
            ["bash", "-c", script],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            check=False,
        )
        return self.read_json("next.json")["cases"][0]

    def test_it_repeats_the_commands_with_more_pairs(self):
        commands = {"baseline": "echo 'a  b'\ntrue", "candidate": f'echo "a  b" <{os.devnull}'}
        few = case(arm(2, wall=2), arm(2, wall=1), commands | {"runs": "2", "prepare": ["true"]})
        self.assertIn("takes about 21 s (estimated)", self.report(UNPROVEN, few))
        made = self.follow(few)
        del made["options"]["seed"]
        self.assertEqual(made["options"], few["options"] | {"runs": "6"})
        self.assertEqual(made["candidate"]["samples"]["outcome"], ["completed"] * 6)

    def test_it_gives_a_value_where_one_can_be_known(self):
        hung = case(arm(outcome="timed out", wall=9), arm(wall=1), {"timeout": "9", "runs": "3"})
        self.assertEqual(self.follow(hung)["options"]["timeout"], "90")
        options = {"claim": "memory", "min-headroom": "20%", "runs": "3"}
        costly = case(arm(wall=1, memory=90 * MIB), arm(wall=1.125, memory=50 * MIB), options)
        self.assertEqual(self.follow(costly)["options"]["allow-slowdown"], "13%")

    def test_it_points_out_what_only_the_user_knows(self):
        text = self.report(UNPROVEN, faster({"require": ["maintenance"]}))
        self.assertIn("your own value for --maintenance in place of TEXT", text)


class HostileText(RecordCase):
    def test_terminal(self):
        text = self.report(ACCEPT, hostile())
        self.assertIn(PRINTABLE, text)
        self.assertNotIn("\x1b", text)

    def test_html(self):
        page = self.export(ACCEPT, "html", hostile())
        self.assertNotIn("<script", page)
        self.assertIn(PRINTABLE, html.unescape(page))

    def test_markdown(self):
        text = self.export(ACCEPT, "markdown", hostile())
        for markup in ("<script", "[a]", "://", "www.", "@d", " #1", "`e`", "| *f", "\n# g"):
            self.assertNotIn(markup, text)
        shown = html.unescape(re.sub(r"\\(.)", r"\1", text)).replace("\u200b", "")
        self.assertIn(PRINTABLE, shown)

    def test_csv(self):
        [row] = csv.DictReader(io.StringIO(self.export(ACCEPT, "csv", hostile())))
        for column in ("case", "baseline", "candidate", "metric"):
            self.assertEqual(row[column], "'" + HOSTILE)

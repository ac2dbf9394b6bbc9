"""Plans with several changes."""

import itertools
import json

from assay_case import ACCEPT, COULD_NOT_RUN, INTERRUPTED, REJECT, UNPROVEN
from study_case import StudyCase


def plan(cost, names="ab", before=""):
    changes = "".join(f"  {name}: {{off: 0, on: 1}}\n" for name in names)
    return f"command: {before}echo cost $(({cost}))\nchanges:\n{changes}"


def effects(case):
    return {(e["kind"], "".join(e["changes"])): e for e in case["effects"]}


def sizes(case):
    return {key: round(effect["difference"], 9) for key, effect in effects(case).items()}


THREE = plan("100 - 10*{a} - 20*{b} + 5*{c} - 8*{a}*{b} + 3*{a}*{b}*{c}", "abc")


class Attribution(StudyCase):
    def test_two_changes_that_help_only_together(self):
        case = self.run_plan(ACCEPT, plan("100 - 40*{a}*{b}"), "--export-html", "out.html")
        self.assertEqual(
            {key: (e["difference"], e["finding"]) for key, e in effects(case).items()},
            {
                ("alone", "a"): (0, "within the margin"),
                ("alone", "b"): (0, "within the margin"),
                ("left out", "a"): (-40, "gain"),
                ("left out", "b"): (-40, "gain"),
                ("interaction", "ab"): (-40, "gain"),
            },
        )
        self.assertIn("a+b are shown to help only together", self.printed)
        self.assertIn("Effects, as a share", (self.folder / "out.html").read_text())
        self.assertEqual(self.assay(ACCEPT, "report", "out.json"), self.printed)

    def test_the_factorial_recovers_every_term(self):
        case = self.run_plan(ACCEPT, THREE)
        alone = {("alone", "a"): -10, ("alone", "b"): -20, ("alone", "c"): 5}
        last = {("left out", "a"): -15, ("left out", "b"): -25, ("left out", "c"): 8}
        joint = {("interaction", n): x for n, x in (("ab", -8), ("ac", 0), ("bc", 0), ("abc", 3))}
        self.assertEqual(sizes(case), alone | last | joint)
        self.assertEqual(effects(case)["alone", "c"]["finding"], "loss")
        self.assertNotIn("only together", self.printed)
        case = self.run_plan(ACCEPT, THREE + "design: alone\n")
        self.assertEqual(sizes(case), alone | {("remainder", "abc"): -5})
        self.assertEqual(len(case["variants"]), 3)
        case = self.run_plan(ACCEPT, THREE + "design: left-out\n")
        self.assertEqual(sizes(case), last | {("remainder", "abc"): 2})

    def test_intervals_are_corrected_for_their_number(self):
        noise = "touch n{a}{b}; echo >> n{a}{b}; "
        case = self.run_plan(ACCEPT, plan("100 - 50*{b} - {a}*$(wc -l < n{a}{b})", before=noise))
        effect = effects(case)["alone", "a"]
        # The rounds give -1, -2 and -3, and t is 9.9248 at 1% with two degrees of freedom.
        self.assertAlmostEqual(effect["difference_interval"][1], -2 + 9.9248 / 3**0.5, places=3)
        self.assertEqual((effect["confidence"], effect["finding"]), (0.99, "not shown"))

    def test_each_round_runs_everything_once_in_a_fresh_order(self):
        self.run_plan(REJECT, plan("9", before="echo {a}{b} >> order; "), "--runs", 12, "--seed", 1)
        lines = (self.folder / "order").read_text().split()
        rounds = [tuple(lines[i : i + 4]) for i in range(0, 48, 4)]
        self.assertLessEqual(set(rounds), set(itertools.permutations(("00", "01", "10", "11"))))
        self.assertEqual(len({r[0] for r in rounds}), 4)

    def test_a_wrong_or_failing_configuration_has_no_effect(self):
        for fault, cause in (("echo wrong", "output differs"), ("exit 3", "exited with status 3")):
            case = self.run_plan(
                ACCEPT, plan("100 - 10*{a} - 10*{b}", before=f"test {{a}}{{b}} != 10 || {fault}; ")
            )
            found = {key: e["finding"] for key, e in effects(case).items()}
            self.assertEqual([found["alone", n] for n in "ab"], ["not comparable", "gain"])
            self.assertEqual(found["interaction", "ab"], "not comparable")
            self.assertRegex(self.printed, f"with a as the candidate, .*{cause}")

    def test_a_change_of_security_is_no_optimisation(self):
        case = self.run_plan(
            UNPROVEN, plan("100 - 10*{a} - 10*{b}") + "security: fewer rounds={b}\n"
        )
        self.assertIn("not equivalent", case["reason"])
        self.assertEqual(
            [effects(case)["alone", n]["finding"] for n in "ab"], ["gain", "not comparable"]
        )

    def test_statements_and_empty_texts(self):
        text = "command: echo cost 9{pad}\nchanges:\n"
        text += "  pad: {off: 9, on: , removed: a digit, replaced-by: nothing}\n"
        case = self.run_plan(ACCEPT, text + "confound: a warm cache\nsetup: touch built{pad}\n")
        self.assertEqual(sizes(case), {("alone", "pad"): -90})
        for part in (
            "Removed by pad: a digit. Replaced by: nothing",
            "Confound: a warm cache",
            "Security settings: not stated",
        ):
            self.assertIn(part, self.printed)
        self.assertEqual(sorted(p.name for p in self.folder.glob("built*")), ["built", "built9"])

    def test_a_round_that_was_cut_short_is_completed(self):
        self.write(
            "stop", "echo >> runs; [ $(wc -l < runs) != 11 ] || { kill -INT $(cat pid); sleep 9; }"
        )
        text = plan("100 - 40*{a}*{b}", before="sh stop; ")
        text += "setup: sed -n 's/^PPid:.//p' /proc/$PPID/status > pid\n"
        self.run_plan(INTERRUPTED, text)
        case = self.run_plan(ACCEPT, text, "--resume")
        arms = [case["baseline"], *(part["candidate"] for part in [case, *case["variants"]])]
        self.assertEqual([len(arm["samples"]["outcome"]) for arm in arms], [3] * 4)

    def test_a_record_that_lacks_a_variant(self):
        self.run_plan(ACCEPT, plan("100 - 40*{a}*{b}"))
        record = self.read_json("out.json")
        del record["cases"][0]["variants"][0]
        self.write("in.json", json.dumps(record))
        [case] = self.cases(ACCEPT, "report", "in.json")
        self.assertEqual(effects(case)["interaction", "ab"]["finding"], "not comparable")

    def test_faults_in_the_plan(self):
        for text, cause in (
            (plan("{a}"), "nothing holds {b}"),
            (plan("{a}+{b}") + "check: test {a}\n", "{a} cannot stand in check"),
            (plan("{a}+{b}") + "setup: echo ${a}\n", "setup has ${a}"),
            (plan("{a}+{b}") + "baseline: x\n", "one command in place of"),
            (plan("{a}+{b}") + "workers: [1, 2]\n", "either changes or workers"),
            (plan("{a}+{b}") + "sweep: {n: [1, 2]}\n", "a sweep takes neither"),
            (plan("1", "abcdefg"), "factorial design takes 6"),
            (plan("{none}", ["none"]), "cannot be called"),
            (
                "command: x\nchanges:\n  a: {of: 1}\n",
                'line 7: a change has off, on, removed and replaced-by, but no "of"',
            ),
            ("command: x\nchanges: {a: {off: 1, on: 1}}\n", "the same off and on"),
            ("command: x\nchanges: [a]\n", "changes takes names"),
            ("command: x\n", "either changes or workers"),
        ):
            self.run_plan(COULD_NOT_RUN, text)
            self.assertIn(cause, self.printed)

"""Reports that fit a screen and a comment, with no more digits than are known."""

import json
import re

from assay_case import ACCEPT, REJECT, UNPROVEN
from written_record import MIB, RecordCase, arm, case, faster

NOISE = [-2, 2, -1, 1, 0] * 2


def benchmark(name, ratio):
    new = arm(wall=[ratio * (1 + n / 200) for n in NOISE])
    return case(arm(wall=1), new, {"name": name, "claim": "no-regression"})


def suite(count):
    ratios = {3: 1.2, 7: 2.1, 9: 1.05}
    return [benchmark(f"example.com/store.Benchmark{i}-2", ratios.get(i, 1)) for i in range(count)]


class ManyCases(RecordCase):
    def lines(self, cases, *options):
        self.store(*cases)
        return self.start("report", "in.json", *options).communicate()[0].splitlines()

    def test_fifteen_fit_a_screen_with_the_worst_on_top(self):
        lines = self.lines(suite(15))
        self.assertLessEqual(len(lines), 24)
        self.assertRegex(lines[0], "^REJECT, in 2 of 15 cases: .*Benchmark7-2, .*Benchmark3-2$")
        rows = [re.search(r"Benchmark(\d+)-2  .* (\w+)$", line) for line in lines]
        rows = [row.groups() for row in rows if row]
        self.assertEqual(rows[:3], [("7", "reject"), ("3", "reject"), ("9", "unproven")])
        self.assertEqual(len(rows), 15)
        self.assertEqual("\n".join(self.lines(suite(15), "--verbose")).count("Decision:"), 15)

    def test_a_long_table_says_what_it_leaves_out(self):
        self.assertIn("80 more cases, none worse", self.report(REJECT, *suite(100)))

    def test_markdown_fits_a_comment_with_the_cases_folded(self):
        text = self.export(REJECT, "markdown", *suite(15))
        self.assertEqual(text.split("<details>")[0].count("\n| example"), 15)
        self.assertEqual(text.count("Classification and decision"), 15)
        text = self.export(REJECT, "markdown", *suite(1000))
        self.assertLess(len(text), 65536)
        self.assertEqual(text.count("<details>"), text.count("</details>"))
        self.assertRegex(text, r"The details of \d+ cases would not fit")

    def test_the_page_has_an_index(self):
        page = self.export(REJECT, "html", *suite(15))
        links = re.findall('<a href="#(.*?)">(.*?)</a>', page)
        self.assertEqual(len(links), 15)
        self.assertEqual(links, re.findall('id="(.*?)">\\w+: (.*?)</h1>', page))

    def test_a_deviation_in_any_case_is_in_the_summary(self):
        cases = suite(15)
        cases[12]["deviations"] = ["A row was left out."]
        self.assertIn("left out. (example.com/store.Benchmark12-2)", self.report(REJECT, *cases))


class OneCase(RecordCase):
    def test_what_does_not_apply_is_left_out(self):
        plain = case(arm(wall=2), arm(wall=1.5), conditions={"counters": "there are none"})
        text = self.report(ACCEPT, plain)
        for words in ("not applicable", "counters", "warm-up"):
            self.assertNotIn(words, text)
        text = self.assay(ACCEPT, "report", "in.json", "--verbose")
        for words in ("counters were not measured", "1 warm-up", "The claim is shown: yes"):
            self.assertIn(words, text)
        self.assertIn("Memory class: resource-reducing-only", self.report(ACCEPT, faster()))

    def test_digits_follow_the_interval(self):
        for spread, row in (
            (0.01, "wall 1.235 s 1.111 s -123 ms -10.0% -11.5% to -8.5%"),
            (0.0001, "wall 1.2346 s 1.1111 s -123.46 ms -10.00% -10.02% to -9.98%"),
        ):
            new = arm(wall=[1.11111 + n * spread for n in NOISE])
            self.assertIn(row, self.report(ACCEPT, case(arm(wall=1.23457), new)))

    def test_a_large_change_is_a_factor(self):
        self.assertIn("2.1 times as fast", self.report(ACCEPT, case(arm(wall=2.1), arm(wall=1))))
        self.assertIn("12 times as slow", self.report(REJECT, case(arm(wall=1), arm(wall=12))))

    def test_the_paragraph_never_goes_from_nothing_to_nothing(self):
        empty = case(arm(1, wall=2, memory=None), arm(1, wall=1, memory=None), memory_budget=0)
        paragraph = json.loads(self.export(UNPROVEN, "json", empty))["cases"][0]["paragraph"]
        self.assertNotRegex(paragraph, "not measured (to|and) not measured")
        self.assertIn("changes memory by an amount that is not measured", paragraph)

    def test_a_quieter_metric_comes_before_thousands_of_runs(self):
        def noisy(cpu):
            new = arm(
                wall=[0.98 + n / 10 for n in NOISE], cpu=[0.97 * cpu + n * 1e-5 for n in NOISE]
            )
            return case(arm(wall=1, cpu=cpu), new)

        self.assertRegex(self.report(UNPROVEN, noisy(0.9)), r"--metric cpu --runs \d\d ")
        self.assertRegex(self.report(UNPROVEN, noisy(0.01)), r"assay compare --runs \d{4}")

    def test_our_backticks_are_code_and_a_users_are_text(self):
        options = {"require": ["maintenance"], "baseline": "echo `date`"}
        unproven = case(arm(wall=2, memory=MIB), arm(wall=1, memory=MIB), options)
        markdown = self.export(UNPROVEN, "markdown", unproven)
        self.assertIn("\n`assay report` can", markdown)
        self.assertIn("Baseline: echo \\`date\\`", markdown)
        page = self.export(UNPROVEN, "html", unproven)
        self.assertIn("<code>assay report</code> can", page)
        self.assertIn("Baseline: echo `date`", page)

"""Go's logs, as they come out of real projects."""

import json

from assay_case import ACCEPT, REJECT, UNPROVEN
from import_case import ImportCase, samples

from examples import go

SLOW, FAST = [200, 201, 199], [100, 101, 99]
HOLDS = ("--claim", "no-regression")


def events(text, package="shop"):
    """The log as `go test -json` gives it, in pieces that split its lines."""
    pieces = [text[i : i + 17] for i in range(0, len(text), 17)]
    return [
        json.dumps({"Action": "output", "Package": package, "Output": p}) + "\n" for p in pieces
    ]


class Output(ImportCase):
    def test_a_benchmark_that_prints(self):
        for printed in ("cache is warm\n", "state: 7\n12 34 items\n", "no newline"):
            with self.subTest(printed=printed):
                old = go(FAST, ["Get-4", "Put-4"]).replace("Put-4 \t", f"Put-4 \t{printed}")
                new = go(FAST, ["Get-4"])[:-5] + go(SLOW, ["Put-4"]).split("Chip\n")[1]
                new = new.replace("Put-4 \t", f"Put-4 \t{printed}")
                get, put = self.decided(REJECT, old, new, *HOLDS)
                self.assertEqual((get["decision"], put["doubts"]), ("accept", []))
                self.assert_means(put, "time/op", 100e-9, 200e-9)

    def test_json_events_of_packages_that_run_together(self):
        def both(times):
            pairs = zip(events(go(times), "shop"), events(go(times), "till"))
            return "".join(a + b for a, b in pairs)

        cases = self.decided(ACCEPT, both(SLOW), both(FAST))
        self.assertEqual(len(cases), 4)
        self.assertEqual(cases[2]["name"], "till.BenchmarkParse-8")
        self.assert_means(cases[2], "time/op", 200e-9, 100e-9)

    def test_failures_in_json(self):
        old = "".join(events(go(SLOW)))
        for ending in (
            ['{"Action":"fail"}\n'],
            events("panic: oops\n"),
            ["FAIL\tshop [build failed]\n"],
        ):
            new = "".join(events(go(FAST)) + ending)
            self.assert_refused("the benchmarks failed", old, new)

    def test_a_run_without_benchmarks_is_no_time(self):
        self.assert_refused(
            "has no samples", "PASS\nok  \tshop\t0.9s\n", "PASS\nok  \tshop\t0.1s\n"
        )

    def test_results_that_are_missing_or_unreadable(self):
        for clause, new in (
            (
                "names BenchmarkPut-8, but has no result",
                go(FAST).replace("PASS", "BenchmarkPut-8 \t\nPASS"),
            ),
            (
                "has a result that cannot be read",
                go(FAST).replace("PASS", "xBenchmarkPut-8 9 9 ns/op\nPASS"),
            ),
            ("ends without PASS", go(FAST).replace("PASS", "")),
            ("only the baseline reports B/op", go(FAST).replace("\t 64 B/op", "")),
        ):
            with self.subTest(clause=clause):
                self.assert_doubted(clause, go(SLOW), new)

    def test_samples_are_processes_or_blocks(self):
        [case] = self.imported(
            "".join(go([t, t + 2], ["A"]) for t in (1, 2, 3)), go(range(1, 41), ["A"])
        )
        for arm, expected in (
            ("baseline", [2, 3, 4]),
            ("candidate", [2.5 + 4 * i for i in range(10)]),
        ):
            self.assertEqual([round(1e9 * t, 6) for t in samples(case, arm, "time/op")], expected)


class Matching(ImportCase):
    def test_a_lost_benchmark_needs_an_exclusion(self):
        old, new = go(SLOW, ["Get-4", "Put-4"]), go(FAST, ["Get-4", "Scan-4"])
        get, put = self.decided(UNPROVEN, old, new)
        self.assertIn("--exclude", put["doubts"][0])
        self.assertIn('"BenchmarkScan-4" has no baseline, and is left out.', get["deviations"])
        [get] = self.decided(ACCEPT, old, new, "--exclude", "Put")
        self.assertIn('"BenchmarkPut-4" is left out by --exclude.', get["deviations"])
        self.assert_refused("--exclude leaves nothing", old, new, "--exclude", ".")

    def test_allocations_that_grew(self):
        old = go(FAST).replace("B/op", "B/op\t 2 allocs/op")
        self.decided(REJECT, old, old.replace("2 allocs", "700 allocs"), *HOLDS)

    def test_a_package_on_one_side(self):
        self.decided(ACCEPT, go(SLOW), "pkg: shop\n" + go(FAST))
        self.decided(ACCEPT, "pkg: shop\n" + go(SLOW), go(FAST))
        two = "pkg: shop\n" + go(FAST) + "pkg: till\n" + go(SLOW)
        self.assert_refused("nothing to compare", go(SLOW), two)

    def test_other_packages_need_pooling(self):
        old, new = "pkg: shop\n" + go(SLOW), "pkg: shop/v2\n" + go(FAST)
        self.assert_refused("--pool", old, new)
        self.decided(ACCEPT, old, new, "--pool")

    def test_other_counts_of_processors(self):
        for name in ("Get-2", "Get"):
            [case] = self.decided(ACCEPT, go(SLOW, [name]), "pkg: shop\n" + go(FAST, ["Get-8"]))
            self.assertIn("different numbers of processors", " ".join(case["deviations"]))

    def test_a_size_is_not_a_count_of_processors(self):
        self.assert_doubted("--pool", go(SLOW, ["Sort/n-100"]), go(FAST, ["Sort/n-10"]))
        old, new = go(SLOW, ["Get", "Sort/n-100"]), go(FAST, ["Get", "Sort/n-10"])
        self.assert_doubted("only the baseline has it", old, new)

    def test_several_configurations_on_one_side(self):
        old, new = f"commit: a\n{go(SLOW)}commit: b\n{go(SLOW)}", go(FAST)
        self.assert_refused("add --pool", old, new)
        self.decided(ACCEPT, old, new, "--pool")

    def test_arms_in_one_file(self):
        text = f"commit: f00\n{go(FAST)}commit: ba5\n{go(SLOW)}"
        self.assert_refused("--baseline-arm", text)
        self.decided(ACCEPT, text, None, "--baseline-arm", "ba5")

    def test_the_most_cases(self):
        names = [f"N{i}-8" for i in range(1001)]
        self.assertEqual(len(self.decided(ACCEPT, go(SLOW, names[1:]), go(FAST, names[1:]))), 1000)
        self.assert_refused("over 1000 cases", go(SLOW, names), go(FAST, names))

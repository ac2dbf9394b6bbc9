"""The formats that other tools write."""

import gzip
import hashlib

from assay_case import ACCEPT, COULD_NOT_RUN, UNPROVEN
from import_case import SAME, ImportCase, metric, samples

import examples
from examples import gnu_time, go, google_benchmark, hyperfine_1, hyperfine_2, perf_text, timed

SLOW, FAST = [1.0, 1.01, 0.99], [0.5, 0.51, 0.49]


class Command(ImportCase):
    def test_worked_case(self):
        [case] = self.imported("55.507", "50.9", "--stated", "8.3%")
        self.assertEqual((case["decision"], case["stated_matches"]), ("unproven", True))
        self.assertIn("-4.607 s, -8.30%", case["reason"])
        output = self.assay(UNPROVEN, "import", *self.operands("55.4", "50.9"), "--stated", "8.3%")
        self.assertRegex(output, r"Mismatch: the stated 8.3%.*-8.12%")

    def test_files_are_pooled_and_hashed(self):
        for name, text in {"a": "1.0\n1.01", "b": "0.99", "c": "0.5\n0.51\n0.49"}.items():
            self.write(name, text)
        [case] = self.cases(UNPROVEN, "import", "a", "b", "--", "c")
        self.assert_means(case, "wall", 1, 0.5)
        self.assertIn(hashlib.sha256(b"0.99").hexdigest(), case["conditions"]["baseline file 2"])
        self.assay(ACCEPT, "report", "record.json", SAME)

    def test_quoted_claim(self):
        [case] = self.cases(UNPROVEN, "import", "55.4s", "--", "50.9s", "--stated", "8.3%")
        self.assert_means(case, "wall", 55.4, 50.9)
        self.assertIs(case["stated_matches"], False)

    def test_forms_of_a_quoted_claim(self):
        self.write("3s", "2\n")
        for words, name in (
            (["1.5s", "2500ms", "--", "1 s"], "wall"),
            (["1,5s", "2,5s", "--", "1s"], "wall"),
            (["3s", "--", "1s"], "wall"),
            (["2B", "--", "1B"], "memory"),
            (["2ops/s", "--", "1ops/s"], "ops/s"),
        ):
            with self.subTest(words=words):
                self.assay(None, "import", *words, *self.export())
                self.assert_means(self.read_json("record.json")["cases"][0], name, 2, 1)
        for words, message in (
            (["1,500ms", "--", "1s"], "decimals or thousands"),
            (["1s", "1MB", "--", "1s"], "not in a unit like those before it"),
            (["55.4", "--", "50.9"], "55.4"),
        ):
            self.assertIn(message, self.assay(COULD_NOT_RUN, "import", *words))

    def test_misuse(self):
        self.write("a", "1\n")
        for words in ([], ["a", "a"], ["a", "--"], ["--", "a"]):
            self.assertIn("expected BASELINE_FILES", self.assay(COULD_NOT_RUN, "import", *words))
        self.assay(COULD_NOT_RUN, "import", "a", "--", "a", "--export-csv", "a")
        self.assertEqual((self.folder / "a").read_text(), "1\n")
        self.assertIn("given twice", self.assay(COULD_NOT_RUN, "import", "a", "a", "--", "a"))
        self.assert_refused("old is compressed with gzip", gzip.compress(b"{}"))
        self.assert_refused("old is empty", "")
        self.assert_refused("old is not text", b"PK\3\4\0\0")
        self.assert_refused("old has no samples", "hello\n")
        self.assert_refused("old, line 2: not valid JSON", '{"results":\n[')


class Hyperfine(ImportCase):
    def test_version_1(self):
        sticky = timed("b", FAST, memory_usage_byte=[9, 9, 9])
        [case] = self.imported(hyperfine_1(timed("a", SLOW), sticky), None, SAME)
        self.assertEqual((case["decision"], case["options"]["candidate"]), ("accept", "b"))
        self.assertNotIn("memory", case["statistics"])
        self.assertIn("memory figures are left out", case["deviations"][0])

    def test_failures_reject(self):
        for code, reason in ((3, "exited with status 3"), (None, "crashed")):
            failing = timed("b", FAST, exit_codes=[0, code, 0])
            [case] = self.imported(hyperfine_1(timed("a", SLOW), failing))
            self.assertEqual(case["decision"], "reject")
            self.assertIn(reason, case["reason"])

    def test_parameters_are_cases_or_arms(self):
        results = [timed(f"{c} {n}", SLOW, parameters={"n": n}) for n in "12" for c in "ab"]
        cases = self.imported(hyperfine_1(*results))
        self.assertEqual([case["name"] for case in cases], ["n=1", "n=2"])
        [case] = self.imported(hyperfine_1(*results[::2]))
        self.assertEqual(case["options"], {"baseline": "a 1", "candidate": "a 2"})

    def test_two_files_match_by_command(self):
        old = hyperfine_1(timed("a", SLOW), timed("b", FAST))
        lost, case = self.imported(old, hyperfine_1(timed("c", SLOW), timed("b", SLOW)))
        self.assert_means(case, "wall", 0.5, 1)
        self.assertEqual(lost["name"], "a")
        self.assertIn("only the baseline has it", lost["doubts"][0])
        self.assertEqual(lost["deviations"], ['"c" has no baseline, and is left out.'])
        self.assert_refused('nothing to compare "a" with', old, hyperfine_1(timed("c", SLOW)))

    def test_version_2(self):
        [case] = self.imported(hyperfine_2(SLOW), hyperfine_2(FAST, "aarch64"), SAME)
        self.assert_means(case, "wall", 1, 0.5)
        self.assert_means(case, "memory", 4096)
        self.assert_means(case, "instructions", 7)
        self.assertIn("different machines", case["reason"])

    def test_csv_gives_no_verdict(self):
        self.assert_refused("--export-json", "command,mean,stddev\na,1.0,0.1\nb,0.5,0.1\n")


class Perf(ImportCase):
    def test_fewer_misses_do_not_excuse_a_slower_run(self):
        old = "".join(perf_text(time) for time in SLOW)
        new = "".join(perf_text(1.09 * time, 2_380_000, 4000) for time in SLOW)
        [case] = self.imported(old, new, SAME)
        self.assertEqual((case["decision"], case["reason"][:6]), ("reject", "slower"))
        self.assert_means(case, "IPC", 2.60, 2.38)
        self.assert_means(case, "cache-misses", 9000, 4000)
        self.assertTrue(metric(case, "IPC")["higher_is_better"])

    def test_text_in_any_locale(self):
        for group, mark in (",.", ".,", "\u202f,", "\u2019.", ("", ".")):
            with self.subTest(group=group):
                [case] = self.imported(perf_text(group=group, mark=mark), perf_text())
                for name, mean in (("wall", 1.5), ("cpu", 1.25), ("task-clock", 1.2345)):
                    self.assert_means(case, name, mean)
                self.assert_means(case, "cache-misses", 9000)
                labels = [
                    case["statistics"][n]["evidence"]
                    for n in ("cycles", "cache-misses", "branches")
                ]
                self.assertEqual(labels, ["measured", "estimated", "missing"])

    def test_csv_and_json_in_any_locale(self):
        texts = [examples.perf_csv(separator, mark) for separator in ",;\t" for mark in ".,"]
        for text in [*texts, examples.perf_json("."), examples.perf_json(",")]:
            with self.subTest(text=text):
                [case] = self.imported(3 * text, 3 * text, SAME)
                self.assertIn("no gain above the margin of 1%: task-clock", case["reason"])
                self.assert_means(case, "task-clock", 0.0125)
                self.assert_means(case, "IPC:u", 2.6)
                self.assertEqual(case["statistics"]["IPC:u"]["evidence"], "estimated")

    def test_repeats_are_one_sample(self):
        text = perf_text().replace(" seconds time", " +- 0.002 seconds time")
        for repeated in (text, "10,30,msec,task-clock,0,61%,10296997,100,00,,\n"):
            [case] = self.imported(repeated, repeated)
            self.assertIn("counts as one sample", case["deviations"][0])

    def test_truncation(self):
        self.assert_refused("old, line 3: this report has no elapsed time", perf_text()[:200])


class GnuTime(ImportCase):
    def test_figures(self):
        [case] = self.imported(gnu_time("1:00:03"), gnu_time("1:02.50"))
        self.assert_means(case, "wall", 3603, 62.5)
        self.assert_means(case, "cpu", 61.5)
        self.assert_means(case, "memory", 2 << 20)

    def test_failures(self):
        killed = gnu_time(before="Command terminated by signal 9\n")
        for text, reason in ((killed, "signal 9"), (gnu_time(status=4), "status 4")):
            [case] = self.imported(gnu_time(), text + gnu_time())
            self.assertRegex(case["reason"], f"{reason} .* 1 of 2 runs")
        self.assert_refused("line 1: this report has no exit status", gnu_time()[:-20])


class Microbenchmarks(ImportCase):
    def test_go(self):
        cases = self.imported(go([100, 101, 99]), go([50, 51, 49]), SAME)
        self.assertEqual([c["name"] for c in cases], ["BenchmarkParse-8", "BenchmarkPrint/big-8"])
        self.assertEqual([c["decision"] for c in cases], ["accept", "accept"])
        self.assert_means(cases[0], "time/op", 100e-9, 50e-9)

    def test_go_throughput_should_rise(self):
        old, new = go([100, 101, 99]), go([50, 51, 49])
        for prefix, decision in (("", "accept"), ("Unit MB/s better=lower\n", "reject")):
            cases = self.imported(prefix + old, prefix + new, SAME, "--metric", "MB/s")
            self.assertEqual(cases[0]["decision"], decision)

    def test_go_configuration(self):
        cases = self.imported(f"note: after\n{go([4])}note: before\n{go([5], processor='Other')}")
        self.assert_means(cases[0], "time/op", 5e-9, 4e-9)
        self.assertIn("different machines", cases[0]["reason"])

    def test_go_failure(self):
        self.assert_refused("new, line 6: the benchmarks failed", go([5]), go([5]) + "FAIL\n")

    def test_google_benchmark(self):
        old, new = (google_benchmark(times, items_per_second=5) for times in (SLOW, FAST))
        [case] = self.imported(old, new, SAME)
        self.assertEqual((case["name"], case["decision"]), ("sort/8", "accept"))
        self.assert_means(case, "real_time", 1e-6, 0.5e-6)
        self.assertTrue(metric(case, "items_per_second")["higher_is_better"])
        [case] = self.imported(old, google_benchmark(FAST, error_occurred=True))
        self.assertEqual(case["decision"], "reject")


class WrappedJson(ImportCase):
    TEXT = '{"results": [\n{"command": "a", "times": [2]}, {"command": "b", "times": [1]}]}\n'

    def test_text_around_it_is_passed_over(self):
        for text in (f"```json\n{self.TEXT}```\n", f"# Monday\r\nwarming up\r\n{self.TEXT}done"):
            [case] = self.imported(text)
            self.assert_means(case, "wall", 2, 1)

    def test_every_document_is_read(self):
        [case] = self.imported(self.TEXT + "again\n" + self.TEXT.replace("[2]", "[4]"))
        self.assert_means(case, "wall", 3, 1)
        self.assert_refused("line 5: not valid JSON", "title\n" + self.TEXT + self.TEXT[:-9])

    def test_hyperfine_rewrites_its_export_after_each_command(self):
        first, second = timed("a", SLOW), timed("b", FAST)
        [case] = self.decided(ACCEPT, hyperfine_1(first) + "\n" + hyperfine_1(first, second))
        self.assertEqual(samples(case, "baseline", "wall"), SLOW)

    def test_each_of_google_benchmarks_documents_is_a_process(self):
        old, new = ("".join(google_benchmark([t, 3 * t]) for t in ts) for ts in (SLOW, FAST))
        [case] = self.decided(ACCEPT, old, new)
        self.assertEqual(len(samples(case, "baseline", "real_time")), 3)
        self.assert_means(case, "real_time", 2e-6, 1e-6)
        self.assertNotIn("share a process", " ".join(case["deviations"]))

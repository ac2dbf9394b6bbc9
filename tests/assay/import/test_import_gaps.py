"""Evidence that must not go unread. In each input, the times alone would be accepted."""

import json

from assay_case import ACCEPT, REJECT
from import_case import ImportCase

from examples import gnu_time, go, google_benchmark, hyperfine_1, perf_text, timed

SLOW, FAST = [2.0, 2.01, 1.99], [1.0, 1.01, 0.99]


def by_arm(heading, old, new):
    rows = [f"old,{t},{old}\n" for t in SLOW] + [f"new,{t},{new}\n" for t in FAST]
    return f"arm,time (s),{heading}\n" + "".join(rows)


def side_by_side(heading, *cells):
    rows = [f"{old},{new},{cell}\n" for old, new, cell in zip(SLOW, FAST, cells)]
    return f"before (s),after (s),{heading}\n" + "".join(rows)


def one_arm(times, heading, cell):
    return f"time (s),{heading}\n" + "".join(f"{t},{cell}\n" for t in times)


def layouts(heading, old, new):
    """The operands of each way to give a column to both arms."""
    rows = "".join(f"{a},{old},{b},{new}\n" for a, b in zip(SLOW, FAST))
    yield by_arm(heading, old, new), None
    yield one_arm(SLOW, heading, old), one_arm(FAST, heading, new)
    yield f"old (s),old {heading},new (s),new {heading}\n{rows}", None


class UnusedColumns(ImportCase):
    def test_a_value_that_the_baseline_never_has(self):
        for heading, old, new in (
            ("was_evicted", "false", "true"),
            ("state", "COMPLETED", "NODE_FAIL"),
            ("state", "COMPLETED", ""),
            ("remark", "", "throttled"),
            ("output_hash", "c0ffee", "decade"),
            ("host", "10.0.0.1", "10.0.0.2"),
            ("gpu_id", "old-card", "new-card"),
        ):
            clause = f'"{heading}" has "{old}" in the baseline but "{new}" in the candidate'
            for files in layouts(heading, old, new):
                with self.subTest(files=files):
                    self.assert_doubted(clause, *files)
                    [case] = self.decided(ACCEPT, *files, "--pool")
                    self.assertIn("which --pool allows", " ".join(case["deviations"]))
            self.decided(ACCEPT, by_arm(heading, old, old))

    def test_columns_that_are_expected_to_differ(self):
        for heading, old, new in (
            ("job_id", "ja", "jb"),
            ("started", "2020-03-01 10:00", "2020-03-02 11:00"),
            ("git_sha", "c0ffee", "decade"),
            ("lib_version", "one", "two"),
            ("branch", "main", "topic"),
            ("log file", "a.log", "b.log"),
            ("cmd", "./a", "./b"),
            ("notes", "first try", "looks fine"),
            ("phase", "before", "after"),
        ):
            for files in list(layouts(heading, old, new))[:2]:
                with self.subTest(files=files):
                    self.decided(ACCEPT, *files)

    def test_values_that_vary(self):
        def table(cells):
            rows = zip(["old"] * 3 + ["new"] * 3, SLOW + FAST, cells)
            return "arm,time (s),key\n" + "".join(f"{a},{t},{c}\n" for a, t, c in rows)

        for cells in ("uvwxyz", "uuvuuu"):
            self.decided(ACCEPT, table(cells), None, "--rows", "repeats")
        for cells in ("uuuuuz", "uuuxyz"):
            self.assert_doubted("--pool", table(cells), None, "--rows", "repeats")

    def test_a_column_that_the_baseline_lacks_or_uses(self):
        new = one_arm(FAST, "result", "EVICTED")
        self.assert_doubted('"PASS" in the baseline', one_arm(SLOW, "result", "PASS"), new)
        self.assert_doubted("no text in the baseline", one_arm(SLOW, "seed", 1), new)


class FailedRuns(ImportCase):
    def assert_failed(self, code, sign, *files):
        [case] = self.decided(REJECT, *files)
        runs = case["candidate"]["samples"]
        self.assertEqual((runs["outcome"][0], runs.get("code", [0])[0]), ("failed", code))
        quoted = [note for note in case["deviations"] if "counts as failed" in note]
        self.assertEqual([note.split('"')[1] for note in quoted], [sign] if sign else [])

    def test_no_exit_status_is_invented(self):
        for heading, good, bad in (
            ("valid", "yes", "no"),
            ("http_code", "200", "500"),
            ("status", "200", "404"),
            ("signal", "0", "9"),
            ("exit", "0", "killed"),
            ("error", "", "disk full"),
        ):
            with self.subTest(heading=heading):
                self.assert_failed(0, f"{heading}: {bad}", by_arm(heading, good, bad), None)

    def test_google_benchmarks_error(self):
        new = google_benchmark(FAST, error_occurred=True, error_message="no device")
        self.assert_failed(0, "no device", google_benchmark(SLOW), new)

    def test_real_exit_statuses_stay(self):
        for heading, code in (("exit_code", 500), ("rc", -9), ("status", 137)):
            self.assert_failed(code, None, by_arm(heading, 0, code), None)
        self.assert_failed(3, "ok: no", by_arm("ok,exit", "yes,0", "no,3"), None)


class Tables(ImportCase):
    def test_columns_that_tell_of_failure(self):
        for heading, good, bad in (
            ("ok", "true", "false"),
            ("Success", "1", "0"),
            ("passed", "yes", ""),
            ("status", "200", "503"),
            ("exit_code", "0", "200"),
            ("result", "PASS", "FAIL"),
            ("error", "", "disk full"),
            ("timed_out", "False", "True"),
        ):
            with self.subTest(heading=heading):
                self.decided(ACCEPT, by_arm(heading, good, good))
                self.decided(REJECT, by_arm(heading, good, bad))

    def test_errors_that_grew(self):
        self.decided(ACCEPT, by_arm("errors", 0, 0))
        self.decided(REJECT, by_arm("errors", 0, 17))

    def test_errors_of_each_arm_side_by_side(self):
        def table(errors):
            rows = [f"{old},0,{new},{errors}\n" for old, new in zip(SLOW, FAST)]
            return "old_s,old_errors,new_s,new_errors\n" + "".join(rows)

        [case] = self.decided(ACCEPT, table(0))
        self.assert_means(case, "wall", 2, 1)
        self.decided(REJECT, table(9))

    def test_doubts(self):
        for clause, text in (
            ('"errors" tells of failures', side_by_side("errors", 0, 5, 0)),
            ('"notes" tells of failures', side_by_side("notes", "", "after crashed", "")),
            ("line 1, tells of a failure", "# two runs timed out\n" + by_arm("x", 1, 1)),
            ("only the candidate reports errors", by_arm("errors", "", 3)),
            ("only the baseline reports allocs", by_arm("allocs", 3, "")),
            ('"passed" is lower', by_arm("passed", 120, 30)),
            ("no value for wall", by_arm("x", 1, 1) + "new,,1\n"),
            ("no value for wall", "old,new\n2,\n2,1\n2.01,1.01\n1.99,0.99\n"),
            ("no value for wall", "old,new\n2,1\n2.01,1.01\n1.99,0.99\n2,-\n"),
            ("only the baseline has it", by_arm("case", "x", "x") + "old,1,y\n"),
        ):
            with self.subTest(text=text):
                self.assert_doubted(clause, text)

    def test_what_is_harmless_is_only_reported(self):
        text = "# 0 failed\n" + side_by_side("ratio", 0.5, 0.51, 0.49) + "2,,\n"
        [case] = self.decided(ACCEPT, text)
        self.assertEqual(case["doubts"], [])
        for words in ('"ratio" is ignored', "1 line of titles", '"after" has no value'):
            self.assertIn(words, " ".join(case["deviations"]))


class Tools(ImportCase):
    def test_two_formats_in_one_file(self):
        self.assert_doubted("holds results in JSON", go(SLOW), go(FAST) + google_benchmark(SLOW))
        bencher = "test sort ... bench: 5 ns/iter (+/- 1)\n"
        self.assert_doubted("holds criterion's results", go(SLOW), go(FAST) + bencher)

    def test_perf_around_a_failure_or_a_harness(self):
        old, new = ("".join(perf_text(time) for time in times) for times in (SLOW, FAST))
        self.assert_doubted("tells of a failure", old, "job: Segmentation fault\n" + new)
        self.assert_doubted("holds Go's results", old, go(FAST) + new)

    def test_a_signal_without_its_report(self):
        old, new = 3 * gnu_time("0:02.00"), 3 * gnu_time("0:01.00")
        self.assert_doubted("ends with a signal", old, new + "Command terminated by signal 9\n")

    def test_hyperfine_without_every_exit_code(self):
        text = hyperfine_1(timed("a", SLOW), timed("b", FAST, exit_codes=[0]))
        self.assert_doubted("differ in number", text)

    def test_google_benchmark(self):
        old = google_benchmark(SLOW, family_index=0)
        for clause, run in (
            ("skipped some of its runs", {"name": "sort/8", "skipped": True}),
            (
                "several benchmarks have this name",
                {"name": "sort/8", "family_index": 1, "real_time": 1000, "cpu_time": 1000},
            ),
            ("no value for real_time", {"name": "sort/8", "family_index": 0}),
        ):
            new = json.loads(google_benchmark(FAST, family_index=0))
            new["benchmarks"].append(run)
            with self.subTest(clause=clause):
                self.assert_doubted(clause, old, json.dumps(new))

    def test_a_benchmark_with_only_aggregates(self):
        more = '"benchmarks": [{"name": "scan_mean", "real_time": 1}, '
        old, new = (google_benchmark(t).replace('"benchmarks": [', more) for t in (SLOW, FAST))
        self.assert_doubted("only its aggregates", old, new)
        self.decided(ACCEPT, old, new, "--exclude", "scan")

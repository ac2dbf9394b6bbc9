"""What an input leaves open is asked for, and what it settles is not."""

from assay_case import ACCEPT, COULD_NOT_RUN, REJECT, UNPROVEN
from import_case import ImportCase

from examples import go, hyperfine_1, timed

FALLING = "20,10\n20.1,10.1\n19.9,9.9\n"
SLOW, FAST = [2.0, 2.01, 1.99], [1.0, 1.01, 0.99]


class Baseline(ImportCase):
    def test_headings_that_settle_it(self):
        for header in ("main,feature", "v1.9,v1.10", "A,B", "old code,new code", "gzip,patched"):
            self.decided(ACCEPT, f"{header}\n{FALLING}")
        for header in ("PR,master", "new,old", "zstd,baseline"):
            self.decided(REJECT, f"{header}\n{FALLING}")

    def test_headings_that_do_not(self):
        for first, second in (("gzip", "zstd"), ("v2", "v1"), ("main", "v1.4"), ("B", "A")):
            text = f"{first},{second}\n{FALLING}"
            self.assert_refused("--baseline-arm", text)
            self.decided(ACCEPT, text, None, "--baseline-arm", first)
            self.decided(REJECT, text, None, "--baseline-arm", second)
        self.assert_refused('names "xz"', f"gzip,zstd\n{FALLING}", None, "--baseline-arm", "xz")

    def test_wording_that_could_reverse_a_role(self):
        for name in (
            "no patch",
            "without the patch",
            "w/o PR",
            "non-optimized",
            "un-patched",
            "pre-patch",
            "patch off",
            "patch=0",
            "patch not applied",
            "new allocator disabled",
            "PR reverted",
            "not baseline",
        ):
            with self.subTest(name=name):
                self.assert_refused("--baseline-arm", f"mine,{name}\n{FALLING}")
                self.assert_refused("--baseline-arm", f"arm,time\n{name},2\nmine,1\n")
                self.decided(REJECT, f"mine,{name}\n{FALLING}", None, "--baseline-arm", name)
        wide = "not old time,not old rss,not new time,not new rss\n2,5,1,5\n"
        self.assert_refused("--baseline-arm", wide, None, "--metric", "not time")

    def test_negations_that_leave_the_roles_plain(self):
        for header in (
            "unpatched,patched",
            "unoptimized,optimized",
            "old (cache off),new (cache off)",
            "no-cache old,no-cache new",
            "gzip,new without locks",
            "mutex,new lock-free skiplist",
            "baseline,PR reverted",
        ):
            with self.subTest(header=header):
                self.decided(ACCEPT, f"{header}\ns,s\n{FALLING}")

    def test_negated_commands(self):
        for first, second in (("./patched", "./no-patch"), ("./not-old", "./mine")):
            text = hyperfine_1(timed(first, SLOW), timed(second, FAST))
            self.assert_refused("--baseline-arm", text)
        self.decided(ACCEPT, hyperfine_1(timed("./no-patch", SLOW), timed("./patched", FAST)))

    def test_the_order_of_rows_cannot_swap_the_arms(self):
        self.assert_refused("--baseline-arm", "case,arm,time\nx,a,2\nx,b,1\ny,b,2\ny,a,1\n")

    def test_the_first_command_unless_its_name_objects(self):
        self.decided(ACCEPT, hyperfine_1(timed("cargo new x", SLOW), timed("mkdir x", FAST)))
        swapped = hyperfine_1(timed("./new", SLOW), timed("./old", FAST))
        self.assert_refused("--baseline-arm", swapped)
        self.decided(REJECT, swapped, None, "--baseline-arm", "./old")

    def test_files_whose_labels_contradict_their_sides(self):
        old, new = "note: after\n" + go(SLOW), "note: before\n" + go(FAST)
        self.assert_doubted("swap the files", old, new)
        self.decided(ACCEPT, old, new, "--baseline-arm", "after")


class Rows(ImportCase):
    TIMES = ((90, 40), (95, 45), (85, 41), (92, 44), (88, 43), (40, 60))

    def table(self, heading, names):
        rows = [f"| {n} | {old} ms | {new} ms |\n" for n, (old, new) in zip(names, self.TIMES)]
        return f"| {heading} | Before | After |\n|--|--|--|\n" + "".join(rows)

    def test_operations_are_cases(self):
        names = ["open", "read", "seek", "sum", "sync", "close"]
        cases = self.decided(UNPROVEN, self.table("Operation", names))
        self.assertEqual(
            [(c["name"], c["decision"]) for c in cases], [(n, "unproven") for n in names]
        )

    def test_a_column_that_varies(self):
        for heading, names in (
            ("Phase", "uvwxyz"),
            ("", "uvwxyz"),
            ("id", "uvwxyz"),
            ("threads", "124896"),
            ("rows", "124896"),
        ):
            with self.subTest(heading=heading):
                text = self.table(heading, names)
                self.assert_refused("--rows cases or --rows repeats", text)
                self.assertEqual(len(self.decided(UNPROVEN, text, None, "--rows", "cases")), 6)
                self.assertEqual(len(self.decided(ACCEPT, text, None, "--rows", "repeats")), 1)

    def test_run_numbers_and_dates_are_repeats(self):
        for form in ("run {}", "2020-03-0{}", "2020-03-01T10:0{}"):
            self.decided(ACCEPT, self.table("When", [form.format(i) for i in range(1, 7)]))

    def test_a_size_in_a_file_for_each_arm(self):
        old, new = "size,time\n10,1\n20,2\n", "size,time\n10,0.5\n20,3\n"
        self.assert_refused("--rows", old, new)
        cases = self.imported(old, new, "--rows", "cases")
        self.assertEqual([case["name"] for case in cases], ["size=10", "size=20"])

    def test_rows_without_names_as_cases(self):
        cases = self.imported(f"old,new\n{FALLING}", None, "--rows", "cases")
        self.assert_means(cases[2], "wall", 19.9, 9.9)

    def test_cases_that_differ_in_letter_case(self):
        self.assert_refused("may be one case", "case,arm,time\nBIG,old,2\nbig,old,2\nbig,new,1\n")

    def test_one_name_for_several_commands(self):
        old = hyperfine_1(timed("job 1", SLOW, name="job"), timed("job 2", SLOW, name="job"))
        new = hyperfine_1(timed("job 1", FAST, name="job"))
        self.assert_doubted("--pool", old, new)
        self.decided(ACCEPT, old, new, "--pool")


class Units(ImportCase):
    def test_forms_of_milliseconds(self):
        for header in (
            "old \uff08ms\uff09,new \uff08ms\uff09",
            "old (ms),new (ms)\n-,ms",
            "old,new\n(ms),(ms)",
        ):
            [case] = self.decided(ACCEPT, f"{header}\n{FALLING}")
            self.assert_means(case, "wall", 0.02, 0.01)
        self.assert_refused("another unit", f"old (ms),new (ms)\ns,s\n{FALLING}")

    def test_bare_numbers_as_operands(self):
        for number in ("100", "1.5", "55,4"):
            message = self.assay(COULD_NOT_RUN, "import", number, "--", "50ms")
            self.assertIn(f"a bare number needs a unit, such as {number}ms", message)
        self.assertIn("cannot open", self.assay(COULD_NOT_RUN, "import", "1.csv", "--", "50ms"))
        self.write("100", "2\n")
        self.assay(UNPROVEN, "import", "100", "--", "1s")

    def test_the_option(self):
        [case] = self.imported(f"old,new\n{FALLING}", None, "--unit", "old=ms", "--unit", "new=s")
        self.assert_means(case, "wall", 0.02, 10)
        self.decided(
            REJECT, f"old,new\n{FALLING}", None, "--unit", "old=ops/s", "--unit", "new=ops/s"
        )
        self.assert_refused("names no column", f"old,new\n{FALLING}", None, "--unit", "x=ms")

    def test_a_unit_on_one_side_only(self):
        old, new = "100\n101\n99\n", "150 ms\n151 ms\n149 ms\n"
        self.assert_doubted("--unit wall=UNIT", old, new)
        self.decided(REJECT, old, new, "--unit", "wall=ms")

    def test_a_column_of_units(self):
        [case] = self.imported("arm,time,unit\nold,900,ms\nnew,1.2,s\n")
        self.assert_means(case, "wall", 0.9, 1.2)
        self.assert_refused(
            "no unit that assay knows", "arm,value,unit\nold,9,ops/s\nnew,1,ops/s\n"
        )

    def test_rates_in_different_units(self):
        self.assert_refused("not in one unit", f"old (ops/s),new (ops/ms)\n{FALLING}")


class Direction(ImportCase):
    def test_rates_should_rise(self):
        for header in ("old (req/s),new (req/s)", "old_rps,new_rps", "old,new\nops/s,ops/s"):
            self.decided(REJECT, f"{header}\n{FALLING}")

    def test_a_score_is_not_a_time(self):
        for header, name in (
            ("old score,new score", "score"),
            ("old (points),new (points)", "points"),
        ):
            self.decided(REJECT, f"{header}\n{FALLING}", None, "--higher-is-better", name)
            self.decided(UNPROVEN, f"{header}\n{FALLING}")

    def test_a_title_that_speaks_of_a_rate(self):
        self.assert_refused("not times", f"Requests per second\nold,new\n{FALLING}")
        self.assert_refused("not times", "Test score\n20\n", "Test score\n10\n")

"""Tables and lists, as people save them."""

from import_case import ImportCase

TABLE = "baseline,candidate\n1.5,1.25\n2.5,0.75\n"


class Tables(ImportCase):
    def test_forms_of_a_file_with_both_arms(self):
        for text in (
            TABLE,
            TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
            TABLE.replace("\n", "\r"),
            TABLE.replace(",", "\t").encode("utf-16"),
            TABLE.encode("utf-16-be"),
            "sep=;\n" + TABLE.replace(",", ";").replace(".", ","),
            f"Résultats, 2 runs\n,\n{TABLE},\n{TABLE}".encode("cp1252"),
            'main,patch\n"1,5","1,25"\n"2,5","0,75"\n',
            "run,After (ms),Before (s),ratio\n1,1250,1.5,0.8\n2,750,2.5,0.3\nmean,5,5,5\n",
            ",old,new\n0,1.5,1\n1,2.5,NA\n",
            "case,arm,time\nsum,old,1.5\nsum,old,2.5\nsum,new,1\nTotal,,5\n",
            "A,B\n1.5,1.25\n2.5,0.75\n",
            "old,new\ns,ms\n1.5,1250\n2.5,750\n",
            f"```csv\n{TABLE}```\n",
            "old   new\n1.5   1.25\n2.5   0.75\n",
            "| old | new |\n|---|--:|\n| 1.5 s | 1250 ms |\n| 2.5 s | 750 ms |\n",
            "arm;time_ms\nnew;1.250,0\nold;1500\nold;2.500\nnew;750\n",
        ):
            with self.subTest(text=text):
                [case] = self.imported(text)
                self.assert_means(case, "wall", 2, 1)

    def test_forms_of_a_file_with_one_arm(self):
        for text in (
            "1.5\n2.5",
            "1,5\n2,5\n",
            "# two runs\nMy results\n\n 1.5 \n\n25e-1\n",
            "1500 ms\n2,5s\n",
            "Time [ms]\n1,500.0\n2,500.0\n",
            "1.5, 2, 2.5\n",
            "1.5 2 2.5\n",
            "run,seconds,rss (MiB)\n1,1.5,7\n2,2.5,8\n",
        ):
            with self.subTest(text=text):
                [case] = self.imported(text, "1")
                self.assert_means(case, "wall", 2, 1)

    def test_doubt_is_named(self):
        for text, message in (
            ("time\n1,234\n1,250\n", 'line 2: "1,234" could have decimals or thousands'),
            ("run;time\n1;1.234\n", 'line 2: "1.234" could have decimals or thousands'),
            ("1,55\n2,57\n3,54\n", 'line 1: "1,55" could be one number or two'),
            ("1.5\n1,6\n", 'line 2: "1,6" is not a number with the decimal mark of the others'),
            ("1.5x\n1.6\n", 'line 1: "1.5x" is not a number'),
            ("time\n1.5\ntimeout\n", 'line 3: "timeout" is not a number'),
            ("#DIV/0!\n1.5\n", 'line 1: "#DIV/0!" is not a number'),
            ('time,note\n1,"a\nb"\n', "line 2: a quoted cell goes on"),
            ("5 ms\n6\n", 'line 2: "6" needs a unit'),
            ("5\n-6\n", 'line 2: "-6" is negative'),
            ("run,time\n1,1,5\n", "line 2: there are 3 cells under a header of 2"),
            ("1.5,2.5\n1.5,2.5\n", "line 1: there are several columns"),
            ("a,b\n1.5,2.5\n", "line 1: no column is headed time"),
            ("time,wall\n1.5,2.5\n", "line 1: two columns hold wall"),
        ):
            with self.subTest(text=text):
                self.assert_refused(message, text, "1")
        self.assert_refused("nothing tells the arms apart", "time,memory\n1.5,2.5\n")

    def test_arms_that_differ_in_case(self):
        self.assert_refused("may be one arm", "arm,time\nold,1\nOld,1\nnew,2\n")

    def test_what_is_passed_over_is_noted(self):
        [case] = self.imported("about 5\n1 s\nNA\n", "host,time (s)\nx,1\n")
        notes = " ".join(case["deviations"])
        self.assertRegex(notes, '"about 5" was read as a heading.*"host" is ignored')
        self.assertEqual(case["doubts"], ["some runs have no value for wall"])

    def test_cases_and_statuses(self):
        text = "case,arm,time,exit\nx,a,2,0\nx,b,1,0\ny,a,2,0\ny,b,1,7\n"
        decisions = [(case["name"], case["decision"]) for case in self.imported(text)]
        self.assertEqual(decisions, [("x", "unproven"), ("y", "reject")])

    def test_throughput_should_rise(self):
        [case] = self.imported("ops/s\n10\n11\n10", "ops/s\n20\n21\n20", "--same-conditions")
        self.assertEqual((case["options"]["metric"], case["decision"]), ("ops/s", "accept"))

    def test_metric_names_bare_numbers(self):
        [case] = self.imported("10", "20", "--metric", "score")
        self.assert_means(case, "score", 10, 20)

    def test_many_samples(self):
        [case] = self.imported("old,new\n" + "1.5,1\n2.5,1\n" * 2500)
        self.assert_means(case, "wall", 2, 1)

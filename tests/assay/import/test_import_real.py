"""What the real tools wrote. real/README.md says how these files were made."""

import json
import shutil
from pathlib import Path
from statistics import mean

from assay_case import COULD_NOT_RUN, REJECT, UNPROVEN
from import_case import SAME, ImportCase, metric, samples

REAL = Path(__file__).resolve().parent / "real"
CRITERION_NAMES = ["a group with a long name/sum/1000", "sum 100"]


def text(name):
    return (REAL / name).read_text(encoding="utf-8")


def load(name):
    return json.loads(text(name))


class RealOutput(ImportCase):
    def read(self, name, harness, names_in_harness):
        """Compares a file with itself."""
        cases = self.imported(text(name), text(name))
        self.assertEqual([case["doubts"] for case in cases], [[]] * len(cases))
        self.assertEqual({case["conditions"]["harness"] for case in cases}, {harness})
        found = [case["conditions"].get("name in the harness") for case in cases]
        self.assertEqual(found, names_in_harness)
        return cases

    def assert_samples(self, case, name, expected, places=7):
        found = samples(case, "baseline", name)
        self.assertEqual(len(found), len(expected))
        for value, wanted in zip(found, expected):
            self.assertAlmostEqual(value / wanted, 1, places)

    def test_go(self):
        for name, times in (("go.txt", (338.1, 326.7, 353.7)), ("go.json", (341.3, 342.2, 412.3))):
            cases = self.read(name, "Go", ["BenchmarkSum", "BenchmarkSum", "BenchmarkPrinting"])
            self.assertEqual(cases[0]["name"], "example.com/sums.BenchmarkSum/size-100-2")
            self.assert_samples(cases[2], "time/op", [t * 1e-9 for t in times])
        self.assertIn('"BenchmarkSkipped" was skipped.', cases[0]["deviations"])

    def test_google_benchmark(self):
        runs = load("google.json")["benchmarks"][7:10]
        for name in ("google.json", "google.txt", "google.csv", "google-tabular.txt"):
            with self.subTest(name=name):
                _, large = self.read(name, "Google Benchmark", ["sum/100", "sum/1000"])
                # The first two are from one run, and the others from runs that were much like it.
                places = 2 if name in ("google.json", "google.txt") else 1
                self.assert_samples(
                    large, "real_time", [r["real_time"] * 1e-6 for r in runs], places
                )
                self.assert_samples(
                    large, "bytes_per_second", [r["bytes_per_second"] for r in runs], places
                )
                self.assert_samples(large, "allocs", [2000] * 3)

    def test_criterion_estimates(self):
        for name, times in (
            ("criterion.txt", (59.489, 603.61)),
            ("criterion-bencher.txt", (59, 601)),
        ):
            cases = self.read(name, "criterion", CRITERION_NAMES[::-1])
            for case, time in zip(cases, times):
                self.assert_samples(case, "time/op", [time * 1e-9])
        cut = text("criterion.txt").split("Analyzing")
        [case, _] = self.imported(text("criterion.txt"), "Analyzing".join(cut[:2]))
        self.assertIn("has no result for it", case["doubts"][0])

    def test_criterion_folder(self):
        shutil.copytree(REAL / "criterion", self.folder / "later")
        path = self.folder / "later/sum_100/new/sample.json"
        run = json.loads(path.read_text())
        path.write_text(json.dumps({**run, "times": [2 * time for time in run["times"]]}))
        stale, slower = self.cases(REJECT, "import", REAL / "criterion", "--", "later", SAME)
        self.assertEqual([stale["name"], slower["name"]], CRITERION_NAMES)
        self.assertIn("it was not run again", stale["doubts"][0])
        each = mean(1e-9 * time / count for time, count in zip(run["times"], run["iters"]))
        self.assert_means(slower, "time/op", each, 2 * each)
        self.assertIn("no new/sample.json", self.assay(COULD_NOT_RUN, "import", self.temporary))

    def test_cargo_criterion(self):
        case, _ = self.read("cargo-criterion.json", "criterion", CRITERION_NAMES[::-1])
        run = json.loads(text("cargo-criterion.json").splitlines()[0])
        each = [1e-9 * t / n for t, n in zip(run["measured_values"], run["iteration_count"])]
        self.assert_means(case, "time/op", mean(each))

    def test_pytest_benchmark(self):
        case, _ = self.read("pytest.json", "pytest-benchmark", ["test_sum"] * 2)
        stats = load("pytest.json")["benchmarks"][0]["stats"]
        self.assertEqual(len(samples(case, "baseline", "time/op")), 10)
        self.assertIn("share a process", case["deviations"][0])
        case, _ = self.imported(3 * text("pytest.json"), 3 * text("pytest.json"))
        self.assert_samples(case, "time/op", [stats["mean"]] * 3)
        self.assertEqual(case["deviations"], [])

    def test_pyperf(self):
        case, _ = self.read("pyperf.json", "pyperf", [None] * 2)
        runs = load("pyperf.json")["benchmarks"][0]["runs"][1:]
        self.assert_samples(case, "time/op", [mean(run["values"]) for run in runs])

    def test_jmh(self):
        results = load("jmh.json")
        rates, times = (results[i]["primaryMetric"]["rawData"] for i in (0, 1))
        for name in ("jmh.json", "jmh.txt"):
            cases = self.read(name, "JMH", [result["benchmark"] for result in results])
            self.assertEqual(cases[0]["name"], "demo.Sums.fill (size=100, thrpt)")
            self.assertTrue(metric(cases[0], "ops/s")["higher_is_better"])
            self.assert_samples(cases[0], "ops/s", [1e6 * mean(fork) for fork in rates], 2)
            self.assert_samples(cases[1], "time/op", [1e-6 * mean(fork) for fork in times], 2)
            self.assert_samples(cases[1], "gc.alloc.rate.norm", [816] * 3, 2)
            self.assertEqual(metric(cases[1], "gc.alloc.rate.norm")["unit"], "B")

    def test_jmh_histograms(self):
        forks = load("jmh.json")[3]["primaryMetric"]["rawDataHistogram"]
        means = [
            mean(mean(v for v, n in bins for _ in range(n)) for bins in fork) for fork in forks
        ]
        case = self.imported(text("jmh.json"), text("jmh.json"))[3]
        self.assert_samples(case, "time/op", [1e-6 * m for m in means])

    def test_jmh_that_did_not_finish(self):
        whole = text("jmh.txt")
        cases = self.decided(UNPROVEN, whole, whole.split("# Run complete")[0])
        self.assertIn("before JMH's run is complete", cases[0]["doubts"][0])
        fewer = text("jmh.json").replace('"forks": 3', '"forks": 4')
        self.assertIn("forks gave no result", self.imported(fewer, fewer)[0]["doubts"][0])

    def test_failures(self):
        for good, bad in (("go.json", "go-failed.json"), ("criterion.txt", "criterion-failed.txt")):
            self.assert_refused("the benchmarks failed", text(good), text(bad))
        for good, bad, index in (
            ("google.txt", "google-failed.txt", 0),
            ("jmh.txt", "jmh-failed.txt", 2),
        ):
            case = self.decided(REJECT, text(good), text(bad))[index]
            self.assertEqual(case["decision"], "reject")

    def test_summaries_are_refused_by_name(self):
        for names, tool, way_out in (
            ("benchstat.txt benchstat.csv", "benchstat", "go test -bench"),
            ("critcmp.txt", "critcmp", "target/criterion"),
            ("pytest.txt pytest-saved.json", "pytest-benchmark", "--benchmark-json"),
            ("pyperf.txt", "pyperf", "-o out.json"),
            ("jmh.csv", "JMH", "-rf json"),
            ("hyperfine.csv hyperfine.md hyperfine.txt", "hyperfine", "--export-json"),
            ("google-aggregates.txt", "Google Benchmark", "aggregates_only"),
        ):
            for name in names.split():
                output = self.assay(COULD_NOT_RUN, "import", REAL / name)
                self.assertRegex(output, f"is {tool}'s .*no samples.*{way_out}")
        self.assert_refused("is JMH's summary", text("jmh.txt").split("# Run complete")[1])

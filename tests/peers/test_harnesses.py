"""assay reads what the installed benchmark harnesses write, and finds a planted slowdown.

tests/assay/import has stored outputs of the same benchmarks. A harness that is not installed is
skipped."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

HARNESSES = Path(__file__).resolve().parent / "harnesses"
ASSAY = Path(os.environ["PROOFHOUSE_BIN"]) / "assay"
SLOWDOWN = 20


class Harnesses(unittest.TestCase):
    def use(self, name):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name, name)
        shutil.copytree(HARNESSES / name, self.folder)

    def shell(self, command, **variables):
        environment = {**os.environ, "XDG_STATE_HOME": str(self.folder), **variables}
        return subprocess.run(
            command,
            shell=True,
            cwd=self.folder,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def assert_finds_slowdown(self, case_count, command):
        """The command writes its results to $OUT."""
        for out, work in (("old", 1), ("new", SLOWDOWN)):
            result = self.shell(command, OUT=f"{out}.json", WORK=str(work))
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        result = self.shell(f"'{ASSAY}' import old.json -- new.json --export-json record.json")
        self.assertIn(result.returncode, (1, 3), result.stderr)
        cases = json.loads((self.folder / "record.json").read_text())["cases"]
        self.assertEqual(len(cases), case_count)
        for case in cases:
            metric = case["options"]["metric"]
            ratio = case["statistics"][metric]["ratio"]
            self.assertEqual(case["doubts"], [])
            self.assertGreater(1 / ratio if metric == "ops/s" else ratio, 2, case["name"])

    @unittest.skipUnless(shutil.which("go"), "needs Go")
    def test_go(self):
        self.use("go")
        for flag in ("", "-v", "-json"):
            self.assert_finds_slowdown(3, f"go test -bench . -benchtime 20ms -count 3 {flag} >$OUT")

    @unittest.skipUnless(Path("/usr/include/benchmark").exists(), "needs libbenchmark-dev")
    def test_google_benchmark(self):
        self.use("google")
        self.shell("c++ -O2 sums.cc -lbenchmark -lpthread -o sums")
        flags = "--benchmark_min_time=0.02 --benchmark_repetitions=3"
        for layout in ("console", "json", "csv"):
            self.assert_finds_slowdown(2, f"./sums {flags} --benchmark_format={layout} >$OUT")

    @unittest.skipUnless(shutil.which("cargo"), "needs Rust")
    def test_criterion(self):
        self.use("criterion")
        bench = "cargo bench -- --warm-up-time 0.05 --measurement-time 0.1 --nresamples 1001"
        for ending in (
            ">$OUT 2>&1",
            "--output-format bencher >$OUT",
            "&& rm -f $OUT && cp -r target/criterion $OUT",
        ):
            self.assert_finds_slowdown(2, f"{bench} {ending}")

    @unittest.skipUnless(find_spec("pytest_benchmark"), "needs pytest-benchmark")
    def test_pytest_benchmark(self):
        self.use("python")
        self.assert_finds_slowdown(
            2, f"'{sys.executable}' -m pytest pytest_sums.py --benchmark-json $OUT"
        )

    @unittest.skipUnless(find_spec("pyperf"), "needs pyperf")
    def test_pyperf(self):
        self.use("python")
        flags = "-p 3 -n 2 --min-time 0.01 --inherit-environ WORK"
        self.assert_finds_slowdown(2, f"'{sys.executable}' pyperf_sums.py {flags} -o $OUT")

    @unittest.skipUnless(shutil.which("mvn"), "needs Maven")
    def test_jmh(self):
        self.use("jmh")
        self.shell("mvn -q -B compile dependency:copy-dependencies")
        jmh = "java -cp 'target/classes:target/dependency/*' org.openjdk.jmh.Main spin"
        for ending in (">$OUT", "-rf json -rff $OUT"):
            self.assert_finds_slowdown(1, f"{jmh} -f 1 -wi 2 -w 100ms -i 3 -r 50ms {ending}")

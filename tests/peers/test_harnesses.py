"""assay drives the real benchmark harnesses as suites, in each of their layouts.

tests/assay/import checks the figures, on stored outputs of the same benchmarks."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HARNESSES = Path(__file__).resolve().parent / "harnesses"
ASSAY = Path(os.environ["PROOFHOUSE_BIN"]) / "assay"


class Harnesses(unittest.TestCase):
    def use(self, name):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name, name)
        shutil.copytree(HARNESSES / name, self.folder)

    def shell(self, command):
        environment = {**os.environ, "XDG_STATE_HOME": str(self.folder), "WORK": "1"}
        result = subprocess.run(
            command, shell=True, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def assert_runs(self, case_count, command, results=None):
        """The second round uses the filter, and two pairs decide nothing, whatever they take."""
        options = ["--suite-file", results] if results else ["--suite"]
        options += ["--runs", "2", "--warmup", "0", "--unproven", "pass"]
        options += ["--export-json", "record.json", command, command]
        self.shell(shlex.join([str(ASSAY), "compare", *options]))
        cases = json.loads((self.folder / "record.json").read_text())["cases"]
        self.assertEqual(len(cases), case_count)
        for case in cases:
            self.assertEqual(case["doubts"], [], case["name"])
            for arm in ("baseline", "candidate"):
                values = case[arm]["samples"]["values"][case["options"]["benchmark-metric"]]
                self.assertEqual([value > 0 for value in values], [True, True], case["name"])

    def install(self, package):
        self.use("python")
        self.shell(f"'{sys.executable}' -m venv venv && venv/bin/pip install --quiet {package}")

    def test_go(self):
        self.use("go")
        for flag in ("", "-v", "-json"):
            self.assert_runs(3, f"go test -bench {{filter}} -benchtime 2ms {flag}")

    def test_google_benchmark(self):
        self.use("google")
        self.shell("c++ -O2 sums.cc -lbenchmark -lpthread -o sums")
        flags = "--benchmark_min_time=0.005 --benchmark_filter={filter}"
        for layout in ("console", "json", "csv"):
            self.assert_runs(2, f"./sums {flags} --benchmark_format={layout}")

    @unittest.skipUnless(shutil.which("cargo"), "needs Rust")
    def test_criterion(self):
        self.use("criterion")
        bench = "cargo bench --locked -- --warm-up-time 0.01 --measurement-time 0.02"
        bench += " --nresamples 1001 {filter}"
        self.assert_runs(2, bench)
        self.assert_runs(2, f"{bench} --output-format bencher")
        self.assert_runs(2, bench, "target/criterion")

    def test_pytest_benchmark(self):
        self.install("pytest-benchmark==5.3.1")
        pytest = "venv/bin/pytest pytest_sums.py -k {filter} --benchmark-max-time 0.01"
        self.assert_runs(2, f"{pytest} --benchmark-json out.json", "out.json")

    def test_pyperf(self):
        self.install("pyperf==2.11.0")
        flags = "-p 1 -n 2 --min-time 0.002 --inherit-environ WORK"
        self.assert_runs(2, f"venv/bin/python pyperf_sums.py {flags} -o out.json", "out.json")

    @unittest.skipUnless(shutil.which("mvn"), "needs Maven")
    def test_jmh(self):
        self.use("jmh")
        self.shell("mvn -q -B compile dependency:copy-dependencies")
        jmh = "java -cp 'target/classes:target/dependency/*' org.openjdk.jmh.Main {filter}"
        jmh += " -f 1 -wi 0 -i 2 -r 10ms -bm avgt"
        self.assert_runs(2, jmh)
        self.assert_runs(2, f"{jmh} -rf json -rff out.json", "out.json")

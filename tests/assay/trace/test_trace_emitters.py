"""span.h, and the examples in the documentation, as they stand there."""

import os
import re
import resource
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

from trace_case import TraceCase

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
STRICT = ("-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Werror", f"-I{ROOT}/include")
SANITIZERS = [f"-fsanitize={os.environ['SANITIZERS']}"] if os.environ["SANITIZERS"] else []


def example(language):
    page = (ROOT / "docs/assay/traces.md").read_text()
    return re.search(f"```{language}\n(.*?)```", page, re.S)[1]


class Emitters(TraceCase):
    def run_here(self, *command, trace="", **options):
        environment = {**self.environment, "ASSAY_TRACE": trace}
        subprocess.run(command, cwd=self.folder, env=environment, check=True, **options)

    def compile(self, *arguments):
        self.run_here(os.environ["CC"], "-std=c99", *STRICT, *SANITIZERS, *arguments)

    def assert_example_ran(self, *command):
        self.run_here(*command)
        self.run_here(*command, trace="trace.json")
        view = self.view_of("trace.json")
        self.assertEqual((view["critical_path"], view["warnings"]), (["load", "solve"], []))
        self.assertEqual(list(view["kinds"]), ["arithmetic", "copy"])

    def test_the_python_example(self):
        self.assert_example_ran(sys.executable, "-c", example("python"))

    def test_the_shell_example(self):
        self.assert_example_ran("bash", "-c", example("bash"))

    def test_the_c_example(self):
        before = (
            "#include <poll.h>\n#define read_input() poll(0, 0, 1)\n#define solve_it read_input\n"
        )
        self.write("example.c", before + example("c") + "int main(void) { run(); return 0; }\n")
        self.compile("example.c", "-pthread")
        self.assert_example_ran("./a.out")

    def test_the_header_is_clean_in_cpp(self):
        if not shutil.which("c++"):
            self.skipTest("there is no C++ compiler")
        self.write("example.cpp", "void read_input();\nvoid solve_it();\n" + example("c"))
        self.run_here("c++", "-std=c++11", *STRICT, "-fsyntax-only", "example.cpp")

    def test_threads_processes_and_units_share_one_valid_file(self):
        self.compile("-c", "-DSECOND_UNIT", HERE / "emitter.c", "-o", "second.o")
        self.compile(HERE / "emitter.c", "second.o", "-pthread")
        self.run_here("./a.out", trace="trace.json")
        events = self.read_json("trace.json")
        expected = {"step": 3000, "join": 2, "whole": 1, 'a "kernel"\\\n': 2}
        self.assertEqual(Counter(e["name"] for e in events), expected)
        self.assertEqual(len({e["args"]["id"] for e in events if "args" in e}), 3004)
        view = self.view_of("trace.json")
        self.assertEqual((view["declared_dependencies"], view["warnings"]), (6, []))
        self.assertEqual(view["counters"], [{"phase": "step", "name": "half", "total": 1500}])
        self.assertEqual(list(view["stages"]), ["device"])

        os.mkfifo(self.folder / "unread")
        for trace in ("", "absent/trace.json", ".", "unread", "/dev/full"):
            self.run_here("./a.out", trace=trace)
        limit = (resource.RLIMIT_FSIZE, (100_000, 100_000))
        self.run_here("./a.out", trace="cut.json", preexec_fn=lambda: resource.setrlimit(*limit))
        self.assertIn(len(self.read_json("cut.json")), range(1, 3000))

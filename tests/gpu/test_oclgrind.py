"""Runs simulated.c under Oclgrind, which reports races and bad accesses inside a kernel."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

OCLGRIND = os.environ.get("OCLGRIND_ICD")
IS_SANITIZED = bool(os.environ.get("GPU_IS_SANITIZED"))


def simulate(*arguments, options=""):
    """Returns the finished process, and what Oclgrind reported."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        Path(folder, "oclgrind.icd").write_text(OCLGRIND)
        environment = os.environ | {
            "OCL_ICD_VENDORS": folder,
            "OCLGRIND_DATA_RACES": "1",
            "OCLGRIND_BUILD_OPTIONS": f"-DIS_SIMULATED {options}",
            "OCLGRIND_LOG": str(log),
            "OCLGRIND_MAX_ERRORS": "20",
        }
        command = [os.environ["GPU_SIMULATED"], *arguments]
        process = subprocess.run(
            command,
            env=environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        return process, log.read_text()


@unittest.skipUnless(OCLGRIND, "Oclgrind was not installed when the build was configured")
@unittest.skipIf(IS_SANITIZED, "sanitizers slow Oclgrind down, and do not see inside its kernels")
class Oclgrind(unittest.TestCase):
    def test_every_kernel_is_clean_and_right(self):
        process, report = simulate()
        self.assertEqual((report, process.returncode), ("", 0), process.stdout)

    def test_it_finds_a_race_where_a_barrier_is_missing(self):
        _, report = simulate("small", options="-Dbarrier(flags)=")
        self.assertRegex(report, "data race at local memory")

    def test_it_finds_an_overrun(self):
        _, report = simulate("short")
        self.assertRegex(report, "Invalid write of size .* at global memory")

"""Configures the build on systems whose libraries are old or missing, as pkg-config tells it."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["PROOFHOUSE_BUILD"])


def parts_of(build):
    text = (build / "generated/parts.h").read_text()
    return {name.lower() for name in re.findall(r"_([A-Z]+) 1", text)}


class Parts(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def configure(self, module, text):
        """Puts a module ahead of the system's. Returns the notices, and the parts to be built."""
        for old in self.folder.glob("*.pc"):
            old.unlink()
        (self.folder / f"{module}.pc").write_text(
            f"Name: {module}\nDescription: \nLibs: -lm\n{text}\n"
        )
        options = ("-DPROOFHOUSE_CUDA=OFF", "-DPROOFHOUSE_OPENCL=OFF", "--log-level=WARNING")
        result = subprocess.run(
            ["cmake", "-S", ROOT, "-B", self.folder / "build", "-G", "Ninja", *options],
            env={**os.environ, "PKG_CONFIG_PATH": str(self.folder)},
            capture_output=True,
            text=True,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        return re.sub(r"^-- .*\n", "", result.stdout, flags=re.M), parts_of(self.folder / "build")

    @unittest.skipUnless({"service", "assay"} <= parts_of(BUILD), "a part is really missing")
    def test_only_the_part_that_needs_a_library_is_left_out_until_that_is_upgraded(self):
        notices, parts = self.configure("libnats", "Version: 3.2.0")
        self.assertEqual(
            notices, "Building without the farm: libnats is 3.2.0, and it needs 3.4.\n"
        )
        self.assertEqual(parts, {"service", "assay"})
        notices, parts = self.configure("sqlite3", "Version: 3.40\nRequires: absent-module")
        self.assertEqual(notices, "Building without the service: sqlite3 was not found.\n")
        self.assertEqual(parts, {"assay"})
        self.assertEqual(
            self.configure("libnats", "Version: 3.10"), ("", {"service", "farm", "assay"})
        )

    def test_the_version_names_the_parts(self):
        said = subprocess.check_output([BUILD / "bin/proofhouse", "--version"], text=True).lower()
        lines = dict(line.split(": ") for line in said.splitlines()[1:])
        built, lacking = (
            set(re.findall(r"\w+", lines.get(f"built {word}", ""))) for word in ("with", "without")
        )
        self.assertEqual(built, parts_of(BUILD))
        self.assertEqual(lacking, {"service", "farm", "assay", "opencl", "cuda"} - built)
        self.assertEqual("service" in built, (BUILD / "bin/proofhouse-service").exists())


if __name__ == "__main__":
    unittest.main()

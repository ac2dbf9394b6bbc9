"""What the tests of the bindings share: the vectors' folder, and an installed library."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

from fixtures import module_of
from tools import BIN, PEERS, proofhouse, run, snarkjs

ROOT = PEERS.parent
BINDINGS = ROOT / "bindings"
PACKAGES = BIN.parents[1] / "bindings"
SCRATCH = tempfile.TemporaryDirectory()

# Its witness never ends, so a test of cancelling cannot pass by being fast.
ENDLESS = """
pragma circom 2.0.0;
template Endless() {
    signal input a;
    signal output b;
    var sum = a;
    while (sum != 0) { sum = sum + 1; }
    b <-- sum;
}
component main = Endless();
"""


@functools.cache
def vectors():
    folder = Path(SCRATCH.name, "vectors")
    folder.mkdir()
    for file in (BINDINGS / "vectors.json", *ROOT.glob("examples/factors.*")):
        shutil.copy(file, folder)
    for name, document in json.loads((folder / "vectors.json").read_bytes())["documents"].items():
        (folder / name).write_text(json.dumps(document))
    (folder / "empty").touch()
    shutil.copy(module_of(ENDLESS), folder / "endless.wasm")
    key = folder / "factors.zkey"
    proofhouse("setup", folder / "factors.r1cs", key)
    snarkjs("zkey", "export", "verificationkey", key, folder / "vk.json")
    results = (folder / "proof.json", folder / "public.json")
    snarkjs("groth16", "prove", key, folder / "factors.wtns", *results)
    (folder / "calldata.txt").write_text(snarkjs("zkesc", *reversed(results))[1].strip())
    return folder


@functools.cache
def prefix():
    """It is private, so the loader cannot find a library in it."""
    folder = Path(SCRATCH.name, "prefix")
    run("cmake", "--install", BIN.parent, "--prefix", folder)
    return folder


def example(language, fence):
    """The first block of that kind in a binding's README."""
    page = (BINDINGS / language / "README.md").read_text()
    return re.search(rf"^```{fence}\n(.*?)^```", page, re.M | re.S)[1]


def installation(language):
    """The first indented commands in a binding's README."""
    page = (BINDINGS / language / "README.md").read_text()
    return textwrap.dedent(re.search(r"(^    .*\n)+", page, re.M)[0])


class Project(unittest.TestCase):
    """A user's folder, away from the checkout. $PROOFHOUSE has only the packages and bindings/."""

    @classmethod
    def setUpClass(cls):
        home = Path(SCRATCH.name, cls.__name__)
        cls.folder, cls.source = home / "project", home / "proofhouse"
        shutil.copytree(vectors(), cls.folder)
        shutil.copytree(PACKAGES, cls.source / "build/bindings")
        unwanted = shutil.ignore_patterns("node_modules", "target")
        shutil.copytree(BINDINGS, cls.source / "bindings", ignore=unwanted)
        cls.environment = {
            **os.environ,
            "PYTHONPATH": "",
            "PROOFHOUSE": str(cls.source),
            "PROOFHOUSE_VECTORS": str(vectors()),
        }

    @classmethod
    def shell(cls, script, folder=None):
        result = subprocess.run(
            ["bash", "-euc", script],
            cwd=folder or cls.folder,
            env=cls.environment,
            capture_output=True,
            text=True,
            timeout=500,
        )
        if result.returncode != 0:
            raise AssertionError(f"{script}\n{result.stdout}{result.stderr}")
        return result.stdout

    def assert_example_proves(self, command):
        self.assertIn("33", self.shell(command))

    def assert_needs_only_glibc(self, library):
        """Whatever else it loads is in the project's folder."""
        found = re.findall(r"(\S+?)\.so\S* => (\S+)", self.shell(f"ldd '{library}'"))
        outside = {name for name, path in found if not path.startswith(str(self.folder))}
        self.assertIn("libc", outside)
        self.assertLessEqual(outside, {"libc", "libm", "libdl", "libpthread"})

    def assert_layouts_match_the_header(self, report):
        """Each line of the report is a C expression, and the value that the binding has for it."""
        lines = [line.rsplit(" ", 1) for line in report.splitlines()]
        self.assertGreater(len(lines), 20)
        checks = "".join(f'_Static_assert({text} == {value}, "{text}");\n' for text, value in lines)
        (self.folder / "layout.c").write_text(f"#include <proofhouse/proofhouse.h>\n{checks}")
        self.shell(f"cc -fsyntax-only -I '{ROOT}/include' layout.c")

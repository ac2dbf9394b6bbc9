"""Compiled circuits, and a test case that has them in its folder."""

import functools
import os
import tempfile
from pathlib import Path
from unittest import mock

import harness
from circuits import ONE, Circuit
from curves import BN254

DATA = Path(__file__).resolve().parent / "data"
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

CALCULATE = ("wtns", "calculate", "circuit.wasm", "input.json", "out.wtns")
FULLPROVE = (
    "groth16",
    "fullprove",
    "input.json",
    "circuit.wasm",
    "key.zkey",
    "proof.json",
    "public.json",
)


def product(a=3, b=5, offset=1, curve=BN254):
    """With an offset of 1, it is data/product.circom. The offset appears only in matrix C."""
    circuit = Circuit(curve, public=[(a * b + offset) % curve.r])
    left, right = circuit.private(a), circuit.private(b)
    circuit.constrain([(left, 1)], [(right, 1)], [(1, 1), (ONE, -offset)])
    return circuit


@functools.cache
def key_files(r1cs):
    """The .zkey and the verification key of a circuit's bytes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "circuit.r1cs").write_bytes(r1cs)
        for command in (harness.SETUP, harness.EXPORT_VK):
            result = harness.finish(harness.start(folder, *command))
            assert result.returncode == harness.DONE, result.stderr
        return Path(folder, "key.zkey").read_bytes(), Path(folder, "vk.json").read_bytes()


def factors(extension):
    return (EXAMPLES / f"factors.{extension}").read_bytes()


def data(name):
    return (DATA / name).read_bytes()


class ModuleTest(harness.ProgramTest):
    """Each test starts with the files of examples/factors except the .sym, and its own home."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder, self.home = Path(scratch.name, "work"), Path(scratch.name, "home")
        self.folder.mkdir()
        self.home.mkdir()
        self.tapes = self.home / "cache/proofhouse/tapes"
        variables = mock.patch.dict(
            os.environ, HOME=str(self.home), XDG_CACHE_HOME=str(self.home / "cache")
        )
        variables.start()
        self.addCleanup(variables.stop)
        self.write("circuit.wasm", factors("wasm"))
        self.write("input.json", factors("json"))
        self.write("witness.wtns", factors("wtns"))
        self.use_r1cs(factors("r1cs"))

    def use_r1cs(self, r1cs):
        key, vk = key_files(bytes(r1cs))
        for name, content in (("circuit.r1cs", r1cs), ("key.zkey", key), ("vk.json", vk)):
            self.write(name, content)

    def calculate(self, *options, **more):
        """Gives the bytes of the witness."""
        result = self.succeeds(*CALCULATE, *options, **more)
        self.assertEqual((result.stdout, result.stderr), ("", ""))
        witness = self.read("out.wtns")
        (self.folder / "out.wtns").unlink()
        return witness

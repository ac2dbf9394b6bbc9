"""The release binary on older processors, and the aarch64 one, under qemu-user."""

import os
import platform
import tempfile
import unittest
from pathlib import Path

from tools import BIN, CURVES, proofhouse, run


class Processors(unittest.TestCase):
    def check(self, program, backend):
        """Sets up and proves with `program`, and verifies with the native one."""
        for curve in CURVES:
            with self.subTest(curve=curve), tempfile.TemporaryDirectory() as scratch:
                circuit, witness, key, vk, proof, public = (
                    Path(scratch, name)
                    for name in ("r1cs", "wtns", "zkey", "vk", "proof", "public")
                )
                run(BIN / "dense", curve, 7, circuit, witness)
                run(*program, "setup", circuit, key)
                _, timings = run(*program, "prove", key, witness, proof, public, "--timings")
                self.assertIn(f" {backend}, ", timings)
                proofhouse("export-vk", key, vk)
                self.assertEqual(proofhouse("verify", vk, public, proof)[1], "valid\n")

    def x86(self, model):
        if platform.machine() != "x86_64":
            self.skipTest("the release binary is not for x86-64")
        return ("qemu-x86_64", "-cpu", model, BIN / "proofhouse")

    def test_the_oldest_x86_64(self):
        self.check(self.x86("qemu64"), "portable")

    def test_avx2_without_adx(self):
        self.check(self.x86("max,-adx"), "portable")

    def test_adx_without_avx(self):
        self.check(self.x86("max,-avx,-avx2"), "adx")

    def test_naming_a_back_end_that_cannot_run(self):
        status, output = run(*self.x86("qemu64"), "info", "x", "--backend", "avx2", check=False)
        self.assertEqual(status, 2)
        self.assertIn("needs an x86-64 processor with AVX2", output)

    def test_aarch64(self):
        program = Path(os.environ["PROOFHOUSE_AARCH64_BUILD"], "bin/proofhouse")
        self.check(("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program), "portable")

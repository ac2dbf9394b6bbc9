"""What nvcc makes of the kernels."""

import os
import random
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import ptx
from curves import BLS12_381, BN254

NVCC = os.environ.get("PROOFHOUSE_NVCC")
PROGRAMS = Path(os.environ["PROOFHOUSE_GPU_PROGRAMS"])
CURVES = {"bn254": BN254, "bls12_381": BLS12_381}
HOT = {
    "fr": {"transform", "sort_digits", "sort_patterns"},
    "g1": {"accumulate", "collect", "fold_buckets"},
}

# The program's own sum, difference, product and square, in a kernel with no loop.
PROBE = """
KERNEL probe(fp *v)
{
    const fp a = v[0];
    v[0] = fp_mul(fp_add(a, v[1]), fp_sub(a, v[1]));
#if GROUP > 0
    v[1] = fp_sqr(a);
#endif
}
"""


def compile_probe(program):
    source = (PROGRAMS / f"{program}.cu").read_text().split('#line 1 "kernels/entry.cl"')[0]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "probe.cu").write_text(source + PROBE)
        options = ["--ptx", "-arch=compute_80", "-w", "-I", os.environ["PROOFHOUSE_CUDA_HEADERS"]]
        subprocess.run([NVCC, *options, "probe.cu"], cwd=folder, check=True)
        return Path(folder, "probe.ptx").read_text()


def awkward(generator, p):
    """Runs of equal bits provoke carries."""
    limbs = (generator.choice((0, ptx.MASK, generator.getrandbits(32))) for _ in range(12))
    value = sum(limb << 32 * i for i, limb in enumerate(limbs)) % 2 ** (p.bit_length() - 1)
    return generator.choice((value, p - 1 - value, p - 1, generator.randrange(p)))


@unittest.skipUnless(NVCC, "the build has no CUDA, which needs nvcc")
class Compiled(unittest.TestCase):
    def test_the_hot_kernels_stay_in_registers(self):
        pattern = (
            r"entry function '(\w+)' for '(\w+)'\n.*\n *(\d+) bytes stack.* (\d+) bytes spill s"
        )
        for curve in CURVES:
            for kind, kernels in HOT.items():
                found = re.findall(pattern, (PROGRAMS / f"{curve}_{kind}.log").read_text())
                expected = {(k, target, "0", "0") for k in kernels for target in ("sm_80", "sm_90")}
                self.assertEqual({row for row in found if row[0] in kernels}, expected)

    def test_the_carry_chains_give_what_integers_do(self):
        generator = random.Random(1)
        for name, curve in CURVES.items():
            for kind, p in (("fr", curve.r), ("g1", curve.q)):
                code, limbs = compile_probe(f"{name}_{kind}"), 2 * -(-p.bit_length() // 64)
                self.assertIn("madc.hi.cc", code)
                for _ in range(40):
                    a, b = awkward(generator, p), awkward(generator, p)
                    both = a + (b << 32 * limbs)
                    memory = {4 * i: both >> 32 * i & ptx.MASK for i in range(2 * limbs)}
                    ptx.run(code, "probe", [0], memory)
                    results = sum(memory[4 * i] << 32 * i for i in range(2 * limbs))
                    square, product = divmod(results, 2 ** (32 * limbs))
                    self.assertEqual(product, (a * a - b * b) * pow(2, -32 * limbs, p) % p)
                    if kind == "g1":
                        self.assertEqual(square, a * a * pow(2, -32 * limbs, p) % p)

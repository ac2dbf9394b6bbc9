"""Ceremonies with snarkjs: the same bytes where nothing is secret, and each verifies the other."""

import re
import sys

from fixtures import compiled, powers_of_tau, published
from peer_case import PeerCase
from tools import BIN, CURVES, PEERS, proofhouse, run, snarkjs

sys.path.append(str(PEERS.parent / "tests/cli"))
import circuits
import curves

BEACON = ("0102030405060708090a0b0c", 10, "-n=Final beacon, café 😀")


def hashes_in(text):
    return [re.sub(r"\s", "", block) for block in re.findall(r"(?:\n\t\t[0-9a-f ]{35}){4}", text)]


class Ceremony(PeerCase):
    def assert_same_bytes(self, *words, after=()):
        """Both programs write a key, whose path goes between the words. It gives that path."""
        theirs, ours = (self.folder / f"{words[1]}-{who}.zkey" for who in ("theirs", "ours"))
        printed = hashes_in(snarkjs(*words, theirs, *after)[1])
        self.assertEqual(hashes_in(proofhouse(*words, ours, *after)[1])[-1:], printed)
        self.assertTrue(ours.read_bytes() == theirs.read_bytes(), f"{words} differ")
        return ours

    def assert_both_verify(self, *words):
        ours, theirs = proofhouse(*words)[1], snarkjs(*words)[1]
        self.assertIn("ZKey Ok!", theirs)
        self.assertEqual(hashes_in(ours), hashes_in(theirs)[-len(hashes_in(ours)) :])
        return ours

    def test_contributions_alternate(self):
        for curve in CURVES:
            with self.subTest(curve=curve):
                circuit, ptau = compiled("mixed", curve), powers_of_tau(curve)
                r1cs = circuit / "circuit.r1cs"
                key = initial = self.assert_same_bytes("groth16", "setup", r1cs, ptau)
                for turn, program in enumerate((proofhouse, snarkjs, proofhouse)):
                    previous, key = key, self.folder / f"{turn}.zkey"
                    program("zkey", "contribute", previous, key, f"--name=Turn {turn}", "-e=dice")
                key = self.assert_same_bytes("zkey", "beacon", key, after=BEACON)
                self.assertNotIn("warning", self.assert_both_verify("zkv", r1cs, ptau, key))
                self.assert_both_verify("zkvi", initial, ptau, key)
                proofhouse("export-vk", key, self.vk)
                self.prove(key, circuit)
                self.assert_snarkjs_accepts(self.vk)

    def test_a_contribution_that_went_through_bellman(self):
        """That format drops the top coefficient of H."""
        r1cs, ptau = compiled("mixed", "bn128") / "circuit.r1cs", powers_of_tau("bn128")
        challenge, response, final = (self.folder / name for name in ("a", "b", "final.zkey"))
        proofhouse("groth16", "setup", r1cs, ptau, self.key)
        snarkjs("zkey", "export", "bellman", self.key, challenge)
        snarkjs("zkey", "bellman", "contribute", "bn128", challenge, response, "-e=dice")
        snarkjs("zkey", "import", "bellman", self.key, response, final)
        self.assertIn("ZKey Ok!", proofhouse("zkey", "verify", r1cs, ptau, final)[1])

    def test_the_sizes_at_which_snarkjs_hashes_a_point_too_many(self):
        r1cs, ptau = self.folder / "circuit.r1cs", self.folder / "powers.ptau"
        cases = ((curves.BN254, 15), (curves.BN254, 16), (curves.BLS12_381, 15))
        for curve, power in cases:
            with self.subTest(curve=curve.name, power=power):
                r1cs.write_bytes(bytes(circuits.mixed(curve, 200, empty=2**14).r1cs()))
                run(BIN / "make-ptau", curve.circom_name, power, ptau)
                key = self.assert_same_bytes("groth16", "setup", r1cs, ptau)
                if (curve, power) == cases[0]:
                    key = self.assert_same_bytes("zkey", "beacon", key, after=BEACON)
                proofhouse("zkey", "verify", r1cs, ptau, key)

    def test_the_419_contributions_of_a_published_key(self):
        key = published("semaphore-10") / "key.zkey"
        report = proofhouse("zkey", "verify", "contributions", key)[1]
        self.assertEqual(len(re.findall(r"^contribution #", report, re.M)), 419)
        self.assertNotIn("warning", report)


class PowersOfTau(PeerCase):
    def assert_both_verify(self, ptau):
        ours, theirs = proofhouse("ptv", ptau)[1], snarkjs("ptv", ptau)[1]
        self.assertIn("Powers of Tau Ok!", theirs)
        self.assertLessEqual(set(hashes_in(ours)), set(hashes_in(theirs)))
        return ours

    def test_the_files_of_snarkjs_and_of_our_test_helper(self):
        for curve in CURVES:
            self.assertIn("Powers of Tau Ok!", proofhouse("ptv", powers_of_tau(curve))[1])
            run(BIN / "make-ptau", curve, 3, self.folder / "known.ptau")
            self.assertNotIn("warning", self.assert_both_verify(self.folder / "known.ptau"))

    def test_each_stage_of_a_small_ceremony(self):
        new, first, second, final = (self.folder / f"{name}.ptau" for name in "abcd")
        snarkjs("powersoftau", "new", "bn128", 3, new)
        self.assertEqual(proofhouse("ptv", new, check=False)[0], 1)
        snarkjs("powersoftau", "beacon", new, first, *BEACON)
        self.assertIn("no secret contribution", proofhouse("ptv", first)[1])
        snarkjs("powersoftau", "contribute", first, second, "-e=dice")
        snarkjs("powersoftau", "prepare", "phase2", second, final)
        self.assertEqual(len(hashes_in(self.assert_both_verify(final))), 4)
        snarkjs("powersoftau", "truncate", final, check=False)
        self.assertNotIn("warning", proofhouse("ptv", self.folder / "d_02.ptau")[1])

    def test_a_file_with_no_contribution_makes_a_key_that_says_so(self):
        new, final, theirs = (self.folder / name for name in ("a.ptau", "b.ptau", "theirs.zkey"))
        r1cs = self.folder / "circuit.r1cs"
        r1cs.write_bytes(bytes(circuits.chain(curves.BN254).r1cs()))
        snarkjs("powersoftau", "new", "bn128", 3, new)
        snarkjs("powersoftau", "prepare", "phase2", new, final)
        snarkjs("groth16", "setup", r1cs, final, theirs)
        self.assertIn("anyone can forge", proofhouse("groth16", "setup", r1cs, final, self.key)[1])
        self.assertEqual(self.key.read_bytes(), theirs.read_bytes())
        proofhouse("zkey", "contribute", theirs, self.key)
        self.assertIn("anyone can forge", proofhouse("zkey", "verify", r1cs, final, self.key)[1])
        self.assertIn(".ptau had no contribution", proofhouse("export-vk", self.key, self.vk)[1])

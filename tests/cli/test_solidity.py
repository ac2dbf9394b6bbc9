"""The commands for the contract. tests/peers/test_contract.py compiles and runs it."""

import json

from ceremony import CeremonyTest
from curves import BLS12_381, BN254
from harness import INVALID

CONTRACT = ("zkey", "export", "solidityverifier", "final.zkey", "verifier.sol")
CALLDATA = ("zkey", "export", "soliditycalldata", "public.json", "proof.json")


class Solidity(CeremonyTest):
    def test_calldata_has_the_imaginary_parts_first(self):
        proof = self.read_json("proof.json")
        text = self.succeeds(*CALLDATA).stdout
        a, b, c, signals = json.loads(f"[{text}]")
        found = [int(word, 16) for word in (*a, *b[0], *b[1], *c, *signals)]
        (x, y, _), public = proof["pi_b"], self.read_json("public.json")
        expected = (*proof["pi_a"][:2], *x[::-1], *y[::-1], *proof["pi_c"][:2], *public)
        self.assertEqual(found, list(map(int, expected)))
        self.assertTrue(text.endswith(f'],["0x{33:064x}","0x{BN254.r - 5:064x}"]\n'))

    def test_short_forms_and_default_files(self):
        self.assertEqual(self.succeeds(*CONTRACT).stderr, "")
        contract, calldata = self.read("verifier.sol"), self.succeeds(*CALLDATA).stdout
        self.write("circuit_final.zkey", self.read("final.zkey"))
        for name in ("zkesv", "generateverifier"):
            self.write("verifier.sol", b"// An earlier contract.")
            self.succeeds(name)
            self.assertEqual(self.read("verifier.sol"), contract)
        for name in ("zkesc", "generatecall"):
            self.assertEqual(self.succeeds(name).stdout, calldata)

    def test_mistakes_are_named(self):
        self.refuses(("zkesc", "proof.json", "public.json"), "The order is public signals, proof")
        self.refuses(("zkesv", "final.zkey", "0.zkey"), "would be replaced by a contract")
        self.write("public.json", [str(BN254.r)])
        self.refuses(CALLDATA, "signal 1 of 1", status=INVALID)

    def test_bls12_381_is_refused(self):
        self.use_sample(BLS12_381)
        for command in (CONTRACT, CALLDATA):
            self.refuses(command, "BLS12-381", "only BN254", "--prime bn128")

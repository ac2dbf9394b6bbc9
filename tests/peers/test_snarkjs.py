"""Both directions with snarkjs, on circuits that circom compiled."""

import itertools
import re
import shutil

from fixtures import compiled, snarkjs_keys
from peer_case import PeerCase, read_json
from tools import CURVES, PEERS, proofhouse, snarkjs


class TheirKeys(PeerCase):
    def test_snarkjs_accepts_our_proofs_under_fresh_and_contributed_keys(self):
        for curve, stage in itertools.product(CURVES, ("fresh", "contributed")):
            with self.subTest(curve=curve, stage=stage):
                key = snarkjs_keys("mixed", curve) / f"{stage}.zkey"
                snarkjs("zkey", "export", "verificationkey", key, self.vk)
                self.prove(key, compiled("mixed", curve))
                self.assert_snarkjs_accepts(self.vk)

                proofhouse("export-vk", key, self.folder / "ours.json")
                self.assertEqual(read_json(self.folder / "ours.json"), read_json(self.vk))
                for file in (key, self.vk):
                    self.assertEqual("can forge" in proofhouse("info", file)[1], stage == "fresh")

    def test_a_circuit_with_no_public_signals(self):
        key = snarkjs_keys("private_only", "bn128") / "contributed.zkey"
        snarkjs("zkey", "export", "verificationkey", key, self.vk)
        self.prove(key, compiled("private_only", "bn128"))
        self.assertEqual(read_json(self.public), [])
        self.assert_snarkjs_accepts(self.vk)
        self.assert_we_accept(self.vk)

    def test_plonk_keys_are_refused_by_name(self):
        key = snarkjs_keys("mixed", "bn128") / "plonk.zkey"
        witness = compiled("mixed", "bn128") / "witness.wtns"
        status, output = proofhouse("prove", key, witness, self.proof, self.public, check=False)
        self.assertEqual(status, 2)
        self.assertIn("plonk.zkey is a key for PLONK", output)

        snarkjs("zkey", "export", "verificationkey", key, self.vk)
        status, output = proofhouse("info", self.vk, check=False)
        self.assertEqual(status, 2)
        self.assertIn('protocol "plonk"', output)


class OurKeys(PeerCase):
    def test_we_accept_the_proofs_of_snarkjs_and_agree_on_public_signals(self):
        for curve in CURVES:
            with self.subTest(curve=curve):
                circuit = compiled("mixed", curve)
                self.set_up_key(circuit)
                self.prove(self.key, circuit)
                ours = read_json(self.public)
                witness = circuit / "witness.wtns"
                snarkjs("groth16", "prove", self.key, witness, self.proof, self.public)
                self.assertEqual(read_json(self.public), ours)
                self.assert_we_accept(self.vk)
                self.assert_snarkjs_accepts(self.vk)

                self.change_first_public_signal()
                files = (self.vk, self.public, self.proof)
                self.assertEqual(proofhouse("verify", *files, check=False)[0], 1)
                self.assertNotEqual(snarkjs("groth16", "verify", *files, check=False)[0], 0)

    def test_snarkjs_can_contribute_to_our_key(self):
        circuit = compiled("mixed", "bn128")
        contributed = self.folder / "contributed.zkey"
        self.set_up_key(circuit)
        snarkjs("zkey", "contribute", self.key, contributed, "-e=test")
        snarkjs("zkey", "export", "verificationkey", contributed, self.vk)
        self.prove(contributed, circuit)
        self.assert_snarkjs_accepts(self.vk)
        self.assertIn("contributions: 1\n", proofhouse("info", contributed)[1])

    def test_a_witness_of_bits(self):
        circuit = compiled("sha256", "bn128")
        self.set_up_key(circuit)
        self.prove(self.key, circuit)
        self.assert_snarkjs_accepts(self.vk)


class Circuits(PeerCase):
    def test_check_names_the_same_constraint_as_snarkjs(self):
        circuit = compiled("mixed", "bn128")
        wrong = bytearray((circuit / "witness.wtns").read_bytes())
        wrong[-5 * 32] ^= 1
        files = (circuit / "circuit.r1cs", self.folder / "wrong.wtns")
        files[1].write_bytes(wrong)
        theirs = re.search(r"at constraint (\d+)", snarkjs("wtns", "check", *files, check=False)[1])
        status, output = proofhouse("check", *files, check=False)
        self.assertEqual(status, 1)
        self.assertIn(f"constraint {theirs[1]} ", output)

    def test_custom_gates_are_refused(self):
        circuit = compiled("custom_gate", "bn128") / "circuit.r1cs"
        status, output = proofhouse("setup", circuit, self.key, check=False)
        self.assertEqual(status, 2)
        self.assertIn("custom gates", output)

    def test_the_bundled_example_satisfies_snarkjs(self):
        for name, suffix in (("circuit", "r1cs"), ("witness", "wtns")):
            shutil.copy(
                PEERS.parent / f"examples/factors.{suffix}", self.folder / f"{name}.{suffix}"
            )
        self.set_up_key(self.folder)
        self.prove(self.key, self.folder)
        self.assertEqual(read_json(self.public), [str(40009 * 65521)])
        self.assert_snarkjs_accepts(self.vk)

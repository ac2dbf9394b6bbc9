"""Both directions with rapidsnark, which has only BN254."""

import unittest

from fixtures import compiled
from peer_case import PeerCase
from tools import rapidsnark, run


class Rapidsnark(PeerCase):
    @unittest.skipUnless(rapidsnark("prover"), "RAPIDSNARK does not lead to rapidsnark's prover")
    def test_we_accept_its_proofs_under_our_keys(self):
        for name in ("mixed", "sha256"):
            with self.subTest(name=name):
                circuit = compiled(name, "bn128")
                self.set_up_key(circuit)
                witness = circuit / "witness.wtns"
                run(rapidsnark("prover"), self.key, witness, self.proof, self.public)
                self.assert_we_accept(self.vk)

    @unittest.skipUnless(rapidsnark("verifier"), "RAPIDSNARK does not lead to its verifier")
    def test_it_accepts_our_proofs(self):
        circuit = compiled("mixed", "bn128")
        self.set_up_key(circuit)
        self.prove(self.key, circuit)
        command = (rapidsnark("verifier"), self.vk, self.public, self.proof)
        self.assertEqual(run(*command, check=False)[0], 0)
        self.change_first_public_signal()
        self.assertEqual(run(*command, check=False)[0], 1)

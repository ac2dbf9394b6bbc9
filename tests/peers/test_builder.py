"""snarkjs on a circuit that examples/preimage.c builds in C."""

import hashlib

from peer_case import PeerCase, read_json
from tools import BIN, run, snarkjs


class Builder(PeerCase):
    def test_snarkjs_checks_the_witness_and_accepts_a_proof_of_the_digest(self):
        circuit, witness = self.folder / "circuit.r1cs", self.folder / "witness.wtns"
        run(BIN / "preimage", "open sesame", circuit, witness)
        self.assertIn("WITNESS IS CORRECT", snarkjs("wtns", "check", circuit, witness)[1])

        self.set_up_key(self.folder)
        self.prove(self.key, self.folder)
        self.assert_snarkjs_accepts(self.vk)
        digest = hashlib.sha256(b"open sesame").hexdigest()
        self.assertEqual(
            read_json(self.public), [str(int(digest[i : i + 32], 16)) for i in (0, 32)]
        )

        values = bytearray(witness.read_bytes())
        values[-32] ^= 1
        witness.write_bytes(values)
        self.assertIn("NOT CORRECT", snarkjs("wtns", "check", circuit, witness, check=False)[1])

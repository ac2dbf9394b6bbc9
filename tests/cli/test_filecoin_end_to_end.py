"""One real setup and proof, which need 1 GiB of disk."""

import os
import unittest

from harness import replacing

from filecoin import PROVE, VERIFY, FilecoinTest, public_inputs, sealed


@unittest.skipUnless(os.environ.get("PROOFHOUSE_LONG"), "it takes a minute: see `make test-long`")
class EndToEnd(FilecoinTest):
    def test_a_sealed_sector_is_proved_under_new_parameters(self):
        self.vk.unlink()
        self.cache.rmdir()
        self.assertIn(
            "development only", self.succeeds("filecoin", "setup", "2KiB", "cache").stderr
        )
        self.assertEqual(set(self.cache.iterdir()), {self.params, self.vk})
        self.rejects(VERIFY, "the pairing equation does not hold")

        with open(self.params, "ab") as params:
            params.write(b"Published parameters end in their ceremony's transcript.")
        with open(self.folder / "proof.bin", "wb") as proof:
            command = replacing(PROVE, "proof.bin", "-")
            self.succeeds(*command, "--public", "inputs.json", stdout=proof)
        phase1 = sealed()
        self.assertEqual(self.read_json("inputs.json"), [list(map(str, public_inputs(phase1, 0)))])
        self.assert_valid()
        self.assert_valid((*VERIFY, "--params", self.params))

        proof = self.read("proof.bin")
        with self.case("proof.bin", bytes([proof[0] ^ 0x20]) + proof[1:]):
            self.rejects(VERIFY, "the pairing equation does not hold")
        phase1["comm_d"][0] ^= 1
        self.write("c1.json", phase1)
        self.rejects(VERIFY, "the pairing equation does not hold")
        self.rejects((*PROVE, "--public", "inputs.json"), "c1.json: partition 0, challenge 0: ")

"""One whole 2 KiB proof, under the parameters of the `filecoin_parameters` fixture."""

import os
import unittest
from pathlib import Path

from harness import replacing

from filecoin import PROVE, VERIFY, FilecoinTest, public_inputs, sealed


@unittest.skipIf(
    os.environ.get("PROOFHOUSE_SANITIZE"), "making the parameters is too slow under sanitizers"
)
class EndToEnd(FilecoinTest):
    def test_a_sealed_sector_is_proved_under_new_parameters(self):
        self.vk.unlink()
        self.cache.rmdir()
        self.cache.symlink_to(Path(os.environ["PROOFHOUSE_PARAMETERS"]).resolve())
        self.assertEqual(set(self.cache.iterdir()), {self.params, self.vk})
        self.rejects(VERIFY, "the pairing equation does not hold")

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

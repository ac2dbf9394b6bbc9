"""What the tests against other provers share."""

import json
import tempfile
import unittest
from pathlib import Path

from tools import proofhouse, snarkjs


def read_json(path):
    return json.loads(path.read_text())


class PeerCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.key = self.folder / "key.zkey"
        self.vk = self.folder / "vk.json"
        self.proof = self.folder / "proof.json"
        self.public = self.folder / "public.json"

    def set_up_key(self, circuit):
        proofhouse("setup", circuit / "circuit.r1cs", self.key, "--force")
        proofhouse("export-vk", self.key, self.vk)

    def prove(self, key, circuit, *options):
        proofhouse("prove", key, circuit / "witness.wtns", self.proof, self.public, *options)

    def assert_snarkjs_accepts(self, vk):
        status, output = snarkjs("groth16", "verify", vk, self.public, self.proof, check=False)
        self.assertEqual(status, 0, output)
        self.assertIn("OK!", output)

    def assert_we_accept(self, vk):
        result = proofhouse("verify", vk, self.public, self.proof, check=False)
        self.assertEqual(result, (0, "valid\n"))

    def change_first_public_signal(self):
        first, *rest = read_json(self.public)
        self.public.write_text(json.dumps([str(int(first) ^ 1), *rest]))

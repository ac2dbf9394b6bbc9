"""The service, with the native witness generator that circom writes."""

import json
import shutil

from fixtures import compiled, native_generator
from peer_case import PeerCase, read_json
from serving import service
from tools import JS, proofhouse


class Generator(PeerCase):
    def setUp(self):
        super().setUp()
        self.circuit = compiled("mixed", "bn128")
        self.set_up_key(self.circuit)
        for suffix in ("", ".dat"):
            shutil.copy(
                native_generator("mixed") / f"circuit{suffix}", self.folder / f"key{suffix}"
            )
        self.signals = read_json(JS / "inputs/mixed.json")

    def submit(self, server, signals):
        inputs = self.folder / "input.json"
        inputs.write_text(json.dumps(signals))
        files = (inputs, self.proof, self.public)
        return proofhouse("submit", "key", *files, "--url", server.url, check=False)

    def test_a_bare_number_that_no_double_holds_gives_the_signals_of_snarkjs(self):
        self.prove(self.key, self.circuit)
        expected = read_json(self.public)
        self.public.unlink()
        secret = int(self.signals["secret"])
        self.assertNotEqual(int(float(secret)), secret)
        with service(self.folder, "--keys", ".") as server:
            self.assertEqual(self.submit(server, self.signals | {"secret": secret}), (0, ""))
        self.assertEqual(read_json(self.public), expected)
        self.assert_snarkjs_accepts(self.vk)

    def test_signals_that_it_refuses_fail_their_job_alone(self):
        missing = {name: value for name, value in self.signals.items() if name != "start"}
        with service(self.folder, "--keys", ".") as server:
            for signals in (missing, self.signals | {"x": 1}, self.signals | {"choices": [2] * 12}):
                status, output = self.submit(server, signals)
                self.assertEqual(status, 1, output)
                self.assertIn("the witness generator", output)
                self.assertFalse(self.proof.exists())
            self.assertEqual(self.submit(server, self.signals), (0, ""))

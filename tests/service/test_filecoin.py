"""Filecoin over HTTP. tests/peers proves every kind, and tests/cli has the other cases of keys."""

import base64
import json

from server import Server

from filecoin import COUNTS_2KIB, SEALED, FilecoinTest, write_hollow_params

WINDOW = SEALED.with_name("window-short.json")


class Keys(FilecoinTest):
    def test_a_development_key_is_logged_and_refused_if_published_ones_are_required(self):
        write_hollow_params(self.params, COUNTS_2KIB)
        required = {"FIL_PROOFS_VERIFY_PRODUCTION_PARAMS": "1"}
        server = Server(self.folder, "--keys", "cache", variables=required)
        self.addCleanup(server.process.wait)
        self.addCleanup(server.process.terminate)
        self.assertIn("the 2KiB PoRep key is for development", server.log)
        self.assertIn("missing keys for 2KiB sectors: ", server.log)
        reply = server.post(self.params.stem, self.read("c1.json"))
        self.assertIn("is not the published PoRep key", reply.text)


class PickedKeys(FilecoinTest):
    """The folder has a key for WindowPoSt, and none for another kind."""

    def setUp(self):
        super().setUp()
        self.succeeds("filecoin", "setup", "--kind=window", "2KiB", "cache")
        (self.key,) = self.cache.glob("*.params")
        self.server = Server(self.folder, "--keys", "cache")
        self.addCleanup(self.server.stop)

    def test_a_request_is_proved_under_the_key_that_it_needs(self):
        job = self.server.finished(self.server.submit("filecoin", WINDOW.read_bytes()))
        self.assertEqual((job["state"], job["circuit"]), ("done", self.key.stem))
        self.assertEqual([len(inputs) for inputs in job["public"]], [22])
        self.write("proof.bin", base64.b64decode(job["proof"]))
        self.assert_valid(("filecoin", "verify", WINDOW, "proof.bin"))
        self.assertIn('"window"', self.server.get("/v1/circuits").text)
        reply = self.server.get(f"/v1/circuits/{job['circuit']}/verification-key")
        self.assertEqual(reply.body, self.key.with_suffix(".vk").read_bytes())
        self.assertEqual(reply.headers["ETag"], f'"{job["fingerprint"]}"')

        self.succeeds("submit", "filecoin", WINDOW, "other.bin", "--url", self.server.url)
        self.assert_valid(("filecoin", "verify", WINDOW, "other.bin"))

    def test_a_request_that_cannot_be_proved_does_not_become_a_job(self):
        winning = WINDOW.with_name("winning.json").read_bytes()
        stale = json.dumps(json.loads(WINDOW.read_text()) | {"randomness": "00" * 32}).encode()
        for circuit, body, code, fragment in (
            ("filecoin", winning, "no_such_circuit", "v28-proof-of-spacetime"),
            ("filecoin", stale, "unsatisfied", "which the network will challenge"),
            ("filecoin", b"wtns", "bad_input", "JSON"),
            (self.key.stem, winning, "bad_input", "WinningPoSt"),
        ):
            with self.subTest(code=code, fragment=fragment):
                reply = self.server.post(circuit, body)
                self.assertEqual(reply.code, code, reply)
                self.assertIn(fragment, reply.json["error"])
                self.assertNotIn(str(self.folder), reply.text)
        self.assertEqual(self.server.metrics()["proofhouse_jobs_accepted_total"], 0)

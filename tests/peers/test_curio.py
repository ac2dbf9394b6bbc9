"""grpc-go has all four kinds of Filecoin proof made, at 2 KiB and under our own parameters."""

import gzip
import json
import tempfile
import unittest
from pathlib import Path

import curio
from serving import service
from tools import PEERS, proofhouse

DATA = PEERS.parent / "tests/filecoin/data"


@unittest.skipUnless(curio.has_go(), curio.OLD_GO)
class Curio(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.keys = self.folder / "keys"

    def write_seal_request(self):
        phase1, request = self.folder / "c1.json", self.folder / "porep.json"
        phase1.write_bytes(gzip.decompress((DATA / "f01000-2KiBV1_1.json.gz").read_bytes()))
        request.write_text(json.dumps(curio.seal_request(phase1, 1000, 5)))
        return request

    def test_every_kind_is_proved_over_one_connection(self):
        for kind in ("porep", "snap", "window", "winning"):
            proofhouse("filecoin", "setup", "--kind", kind, "2KiB", self.keys)
        others = ("snap-2KiB", "window-full", "window-short", "winning")
        requests = [self.write_seal_request(), *(DATA / f"{name}.json" for name in others)]
        address = f"unix://{self.folder}/cuzk.sock"
        with service(self.folder, "--keys", self.keys, "--grpc", address):
            client = curio.Client(address)
            self.addCleanup(client.close)
            calls = [client.start("Prove", request) for request in requests]
            of_another_miner = client.call("Prove", requests[0], miner_id=1001)
            proofs = [client.finish(call).proof for call in calls]
        self.assertEqual(of_another_miner.code, "InvalidArgument")
        self.assertIn("replica", of_another_miner.message)
        path = self.folder / "proof"
        for request, proof in zip(requests, proofs):
            with self.subTest(request.name):
                path.write_bytes(proof)
                verdict = proofhouse("filecoin", "verify", request, path, "--params", self.keys)
                self.assertEqual(verdict, (0, "valid\n"))

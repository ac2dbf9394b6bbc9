"""Filecoin's own verifiers judge what grpc-go gets for real sectors, under Rust's parameters."""

import contextlib
import json
import sqlite3
import sys
import tempfile
import time
import unittest
from pathlib import Path

import curio
from oracle import WORK, oracle
from tools import BIN, PEERS, proofhouse

sys.path.append(str(PEERS.parent / "tests/farm"))
from broker import Process

VALID = (0, "valid\n")
MINER, PROOF_BYTES = 1000, 192


class Cuzk(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.keys = WORK / "parameters"
        self.address = f"unix://{self.folder}/cuzk.sock"
        self.client = curio.Client(self.address)
        self.addCleanup(self.client.close)

    def serve(self, *options):
        places = ("--keys", self.keys, "--listen=127.0.0.1:0", "--grpc", self.address)
        self.service = Process(
            [BIN / "proofhouse", "serve", *places, *options], self.folder / "log"
        )
        self.addCleanup(self.service.kill)
        self.service.await_log("listening on")

    def assert_rust_accepts(self, proof, before, after=()):
        """Its arguments go around the proof's path. It must refuse the proof with A negated."""
        path = self.folder / "proof.bin"
        path.write_bytes(proof)
        self.assertEqual(oracle(*before, path, *after, parameters=self.keys, check=False), VALID)
        path.write_bytes(bytes([proof[0] ^ 0x20]) + proof[1:])
        self.assertIn(
            "refuses", oracle(*before, path, *after, parameters=self.keys, check=False)[1]
        )

    def seal_for_post(self, registered_proof, sectors):
        request = self.folder / f"post-{registered_proof}-{sectors}.json"
        oracle("post", "seal", registered_proof, MINER, sectors, 0, request)
        return request

    def test_verify_seal_in_each_version(self):
        oracle("setup", "2KiB", parameters=self.keys)
        self.serve()
        phase1, request = self.folder / "c1.json", self.folder / "request.json"
        for version, number in (("V1", 0), ("V1_1", 5), ("V1_1_Feat_SyntheticPoRep", 10)):
            with self.subTest(version):
                oracle("seal", f"StackedDrg2KiB{version}", phase1, MINER)
                request.write_text(json.dumps(curio.seal_request(phase1, MINER, number)))
                proof = self.client.call("Prove", request).proof
                self.assert_rust_accepts(proof, ("verify-seal", phase1), (MINER,))

    def test_verify_window_post_of_a_full_and_a_short_partition_under_one_id(self):
        oracle("post", "setup", "window-2KiB", parameters=self.keys)
        self.serve()
        for number in (5, 10):
            requests = [self.seal_for_post(number, sectors) for sectors in ("3,5", "8")]
            calls = [self.client.start("Prove", request) for request in requests]
            for request, call in zip(requests, calls):
                with self.subTest(request.name):
                    proof = self.client.finish(call).proof
                    self.assert_rust_accepts(proof, ("post", "verify", request))
        self.assertEqual(self.service.log().count('"wdpost-1000-0-[53 53 53 53 53 53 53 53]"'), 4)

    def test_verify_winning_post(self):
        oracle("post", "setup", "winning-2KiB", parameters=self.keys)
        self.serve()
        request = self.seal_for_post(0, "3")
        proof = self.client.call("Prove", request).proof
        self.assert_rust_accepts(proof, ("post", "verify", request))

    def test_verify_winning_post_of_a_32_gib_sample(self):
        oracle("post", "setup", "winning-32GiB", parameters=self.keys)
        self.serve()
        request = self.folder / "request.json"
        proofhouse("filecoin", "sample", "--kind=winning", "32GiB", request, "--miner", MINER)
        proof = self.client.call("Prove", request).proof
        self.assert_rust_accepts(proof, ("post", "verify", request))

    def update_sector(self, size):
        request = self.folder / "request.json"
        oracle("snap", "update", size, request)
        return request

    def test_verify_empty_sector_update_proof(self):
        oracle("snap", "setup", "2KiB", parameters=self.keys)
        request = self.update_sector("2KiB")
        self.serve()
        proof = self.client.call("Prove", request, sector_size=0).proof
        self.assert_rust_accepts(proof, ("snap", "verify", request))

    def await_partitions(self, state):
        """Gives the proofs in the job store, once there are any."""
        while True:
            with contextlib.closing(sqlite3.connect(state / "jobs.sqlite")) as store:
                if proofs := dict(store.execute("SELECT part, proof FROM results")):
                    return proofs
            self.assertNotRegex(self.service.log(), "failed|refused")
            self.assertTrue(self.service.is_alive())
            time.sleep(0.5)

    def test_an_update_of_four_partitions_survives_kill(self):
        """Each proof is blinded afresh, so one that keeps its bytes was not made again."""
        oracle("snap", "setup", "8MiB", parameters=self.keys)
        request, state = self.update_sector("8MiB"), self.folder / "state"
        self.serve("--state", state)
        first_attempt = self.client.start("Prove", request)
        finished = self.await_partitions(state)
        self.service.kill()
        self.assertEqual(self.client.finish(first_attempt).code, "Unavailable")
        self.serve("--state", state)
        self.client.await_service()
        proof = self.client.call("Prove", request).proof
        self.assertEqual(len(proof), 4 * PROOF_BYTES)
        for k, part in finished.items():
            self.assertEqual(proof[k * PROOF_BYTES :][:PROOF_BYTES], part)
        self.assert_rust_accepts(proof, ("snap", "verify", request))

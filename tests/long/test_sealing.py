"""Proofs in both directions with Filecoin's own crates."""

import sys
import tempfile
import unittest
from pathlib import Path

from oracle import WORK, oracle
from serving import service, worker
from tools import PEERS, proofhouse

sys.path.append(str(PEERS.parent / "tests/farm"))
from broker import Broker

VALID = (0, "valid\n")
MINER = 1000
THEIRS = WORK / "parameters"


class Sealing(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.c1 = self.folder / "c1.json"
        self.proof = self.folder / "proof.bin"

    def prove(self, parameters, *options, check=True):
        command = ("filecoin", "prove", self.c1, self.proof, "--params", parameters)
        return proofhouse(*command, *options, check=check)

    def ask_rust(self, question, parameters):
        return oracle(question, self.c1, self.proof, parameters=parameters, check=False)

    def negate_a(self):
        first, *rest = self.proof.read_bytes()
        self.proof.write_bytes(bytes([first ^ 0x20, *rest]))

    def test_verify_seal_accepts_our_proofs_of_rusts_sectors_under_rusts_parameters(self):
        for size, version in (
            ("2KiB", "V1"),
            ("2KiB", "V1_1"),
            ("2KiB", "V1_1_Feat_SyntheticPoRep"),
            ("8MiB", "V1_1"),
        ):
            with self.subTest(size=size, version=version):
                oracle("setup", size, parameters=THEIRS)
                oracle("seal", f"StackedDrg{size}{version}", self.c1)
                self.prove(THEIRS)
                self.assertEqual(self.ask_rust("verify-seal", THEIRS), VALID)
                self.negate_a()
                self.assertIn("refuses", self.ask_rust("verify-seal", THEIRS)[1])

    def test_we_accept_rusts_proof_under_our_parameters(self):
        ours = self.folder / "parameters"
        proofhouse("filecoin", "setup", "2KiB", ours)
        oracle("seal", "StackedDrg2KiBV1_1", self.c1, MINER)
        oracle("prove", self.c1, self.proof, MINER, parameters=ours)
        verify = ("filecoin", "verify", self.c1, self.proof, "--params", ours, "--miner", MINER)
        self.assertEqual(proofhouse(*verify, check=False), VALID)
        self.negate_a()
        self.assertEqual(proofhouse(*verify, check=False)[0], 1)

    def test_verify_seal_accepts_a_proof_made_on_opencl_in_chunks(self):
        ours = self.folder / "parameters"
        proofhouse("filecoin", "setup", "2KiB", ours)
        oracle("seal", "StackedDrg2KiBV1_1", self.c1)
        self.prove(ours, "--backend", "opencl", "--device-memory", "300M")
        self.assertEqual(self.ask_rust("verify-seal", ours), VALID)

    def test_verify_seal_accepts_proofs_from_the_service_and_from_a_farm(self):
        ours = self.folder / "parameters"
        proofhouse("filecoin", "setup", "2KiB", ours)
        oracle("seal", "StackedDrg2KiBV1_1", self.c1)
        (key,) = ours.glob("*.params")

        def submit(server):
            proofhouse("submit", key.stem, self.c1, self.proof, "--url", server.url)
            self.assertEqual(self.ask_rust("verify-seal", ours), VALID)
            self.proof.unlink()

        with service(self.folder, "--keys", ours) as server:
            submit(server)
        broker = Broker(self.folder)
        self.addCleanup(broker.stop)
        options = ("--keys", ours, "--nats", broker.url)
        with service(self.folder, *options) as front, worker(self.folder, *options):
            submit(front)

    def test_a_samples_proof_passes_verify_proof_but_not_verify_seal(self):
        oracle("setup", "2KiB", parameters=THEIRS)
        proofhouse("filecoin", "sample", "2KiB", self.c1)
        self.prove(THEIRS)
        self.assertEqual(self.ask_rust("verify-proof", THEIRS), VALID)
        self.assertIn("refuses", self.ask_rust("verify-seal", THEIRS)[1])

    def test_a_non_interactive_sector_is_refused(self):
        oracle("seal", "StackedDrg2KiBV1_2_Feat_NonInteractivePoRep", self.c1)
        status, output = self.prove(THEIRS, check=False)
        self.assertEqual(status, 2)
        self.assertIn("non-interactive", output)

    def test_the_committed_sector_is_the_one_that_rust_seals(self):
        oracle("seal", "StackedDrg2KiBV1_1", self.c1)
        committed = PEERS.parent / "tests/filecoin/data/2KiB.json"
        self.assertEqual(self.c1.read_bytes(), committed.read_bytes())

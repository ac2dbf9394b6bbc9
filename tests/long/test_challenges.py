"""PoRep's challenges and parents, against those that Filecoin's own crates derive."""

import gzip
import json
import os
import sys
import tempfile
import unittest
from pathlib import Path

from oracle import oracle
from tools import BIN, PEERS, proofhouse, run

os.environ.setdefault("PROOFHOUSE_BIN", str(BIN))
sys.path.append(str(PEERS.parent / "tests/cli"))
from filecoin import partitions, public_inputs, unwrap

DATA = PEERS.parent / "tests/filecoin/data"
SIZES = ("2KiB", "8MiB", "512MiB", "32GiB", "64GiB")
VERSIONS = ("V1", "V1_1", "V1_1_Feat_SyntheticPoRep")
MINER = ("--miner", "f01000")


class Challenges(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.c1 = self.folder / "c1.json"

    def test_the_whole_graph_at_2_kib_and_8_mib(self):
        run("env", "PROOFHOUSE_ALL_GRAPHS=1", BIN / "test_filecoin_challenges")

    def test_the_committed_files_are_those_that_rust_makes(self):
        for version in VERSIONS:
            oracle("seal", f"StackedDrg2KiB{version}", self.c1, 1000)
            committed = (DATA / f"f01000-2KiB{version}.json.gz").read_bytes()
            self.assertEqual(self.c1.read_bytes(), gzip.decompress(committed))
        for line in (DATA / "seal-inputs.txt").read_text().splitlines(keepends=True):
            self.assertEqual(oracle("seal-digest", *line.split()[:2])[1], line)
        oracle("seal-bincode", DATA / "2KiB.json", self.c1)
        committed = (DATA / "2KiB.bincode.gz").read_bytes()
        self.assertEqual(self.c1.read_bytes(), gzip.decompress(committed))

    def test_a_miners_sample_has_the_inputs_that_rust_derives_at_every_size(self):
        for size in SIZES:
            with self.subTest(size=size):
                proofhouse("filecoin", "sample", size, self.c1, *MINER)
                lines = oracle("seal-inputs", self.c1, 1000)[1].splitlines()
                theirs = [[int(word, 16) for word in line.split()] for line in lines]
                phase1 = json.loads(unwrap(self.c1.read_bytes()))
                ours = [public_inputs(phase1, k) for k in range(len(partitions(phase1)))]
                self.assertEqual(ours, theirs)
                proofhouse("filecoin", "synth", self.c1, *MINER)

    def test_verify_seal_accepts_the_proofs_of_a_miners_sample_and_sector(self):
        ours, proof = self.folder / "parameters", self.folder / "proof.bin"
        proofhouse("filecoin", "setup", "2KiB", ours)
        proofhouse("filecoin", "sample", "2KiB", self.c1, *MINER)
        sealed = self.folder / "sealed.json"
        oracle("seal", "StackedDrg2KiBV1_1_Feat_SyntheticPoRep", sealed, 1000)
        for c1 in (self.c1, sealed):
            proofhouse("filecoin", "prove", c1, proof, "--params", ours, *MINER)
            verify = ("verify-seal", c1, proof)
            self.assertEqual(oracle(*verify, 1000, parameters=ours), (0, "valid\n"))
            self.assertIn("refuses", oracle(*verify, 1001, parameters=ours, check=False)[1])

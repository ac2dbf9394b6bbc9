"""SnapDeals against Filecoin's own crates: rows, values and proofs. See also test_cuzk.py."""

import itertools
import subprocess
import tempfile
import unittest
from pathlib import Path

from oracle import oracle, oracle_program
from tools import BIN, PEERS, proofhouse, run

DATA = PEERS.parent / "tests/filecoin/data"
VALID = (0, "valid\n")
GADGETS = (
    *("poseidon-randomness", "selection"),
    *("merkle-given-bits-sha256", "merkle-given-bits-poseidon"),
)


def rows_of(program, circuit):
    return subprocess.Popen([program, "rows", circuit], stdout=subprocess.PIPE, text=True)


class Circuit(unittest.TestCase):
    def test_each_gadget_and_then_the_smallest_sector_row_for_row(self):
        """The whole circuit covers the gadgets that Rust's crate keeps private."""
        for name in (*GADGETS, "snap-2KiB"):
            with self.subTest(circuit=name):
                self.assert_same_rows(name)

    def assert_same_rows(self, name):
        with rows_of(BIN / "dump-circuit", name) as ours, rows_of(oracle_program(), name) as theirs:
            for row, pair in enumerate(itertools.zip_longest(ours.stdout, theirs.stdout)):
                self.assertEqual(*pair, f"row {row} of {name} is the first to differ")
        self.assertEqual((ours.returncode, theirs.returncode), (0, 0))

    def test_the_digest_at_every_size(self):
        lines = (DATA / "snap-shapes.txt").read_text().splitlines()
        self.assertEqual(len(lines), 5)
        for size, *committed in map(str.split, lines):
            with self.subTest(size=size):
                theirs = oracle("shape", f"snap-{size}")[1]
                self.assertEqual(theirs.split()[1::2], committed)
                self.assertEqual(proofhouse("filecoin", "shape", "--kind=snap", size)[1], theirs)


class Requests(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.request = self.folder / "snap.json"
        self.proof = self.folder / "proof.bin"

    def test_we_accept_rusts_proof_under_our_parameters(self):
        ours = self.folder / "parameters"
        proofhouse("filecoin", "setup", "--kind=snap", "2KiB", ours)
        oracle("snap", "update", "2KiB", self.request)
        oracle("snap", "prove", self.request, self.proof, parameters=ours)
        verify = ("filecoin", "verify", self.request, self.proof, "--params", ours)
        self.assertEqual(proofhouse(*verify, check=False), VALID)
        first, *rest = self.proof.read_bytes()
        self.proof.write_bytes(bytes([first ^ 0x20, *rest]))
        self.assertEqual(proofhouse(*verify, check=False)[0], 1)

    def test_rust_accepts_our_samples_and_finds_the_same_witness_and_rows(self):
        """Its vanilla verifier reads every partition, and its circuit one."""
        for size, partition in (
            ("2KiB", 0),
            ("8MiB", 3),
            ("512MiB", 5),
            ("32GiB", 10),
            ("64GiB", 15),
        ):
            with self.subTest(size=size):
                proofhouse("filecoin", "sample", "--kind=snap", size, self.request)
                self.assertEqual(oracle("snap", "verify-vanilla", self.request), VALID)
                ours = run(BIN / "dump-circuit", "values", self.request, partition)
                self.assertEqual(ours, oracle("snap", "values", self.request, partition))

    def test_the_committed_update_is_the_one_that_rust_makes(self):
        oracle("snap", "update", "2KiB", self.request)
        self.assertEqual(self.request.read_bytes(), (DATA / "snap-2KiB.json").read_bytes())

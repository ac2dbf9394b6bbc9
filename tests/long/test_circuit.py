"""Our rows and values against those of Filecoin's own crates."""

import itertools
import subprocess
import tempfile
import unittest
from pathlib import Path

from oracle import oracle, oracle_program
from tools import BIN, PEERS, proofhouse, run

DATA = PEERS.parent / "tests/filecoin/data"
GADGETS = (
    *("boolean", "word", "sha256", "number", "poseidon-2", "poseidon-8", "poseidon-11"),
    *("insertion-2", "insertion-8", "merkle-sha256", "merkle-poseidon"),
)


def rows_of(program, circuit):
    return subprocess.Popen([program, "rows", circuit], stdout=subprocess.PIPE, text=True)


class Circuit(unittest.TestCase):
    def test_each_gadget_and_then_the_smallest_sector_row_for_row(self):
        for name in (*GADGETS, "2KiB"):
            with self.subTest(circuit=name):
                with rows_of(BIN / "dump-circuit", name) as ours:
                    self.assert_same_rows(name, ours.stdout)
                self.assertEqual(ours.returncode, 0)

    def assert_same_rows(self, name, ours):
        with rows_of(oracle_program(), name) as theirs:
            for row, pair in enumerate(itertools.zip_longest(ours, theirs.stdout)):
                self.assertEqual(*pair, f"row {row} of {name} is the first to differ")
        self.assertEqual(theirs.returncode, 0)

    def test_the_digest_at_every_size(self):
        lines = (DATA / "shapes.txt").read_text().splitlines()
        self.assertEqual(len(lines), 5)
        for size, *committed in map(str.split, lines):
            with self.subTest(size=size):
                theirs = oracle("shape", size)[1]
                self.assertEqual(theirs.split()[1::2], committed)
                self.assertEqual(proofhouse("filecoin", "shape", size)[1], theirs)

    def test_rust_reads_our_samples_and_finds_the_same_witness_and_rows(self):
        for size, partition in (
            ("2KiB", 0),
            ("8MiB", 0),
            ("512MiB", 0),
            ("32GiB", 0),
            ("64GiB", 9),
        ):
            with self.subTest(size=size), tempfile.TemporaryDirectory() as folder:
                sample = Path(folder, "c1.json")
                proofhouse("filecoin", "sample", size, sample)
                ours = run(BIN / "dump-circuit", "values", sample, partition)
                self.assertEqual(ours, oracle("values", sample, partition))

"""WindowPoSt and WinningPoSt against Filecoin's own crates."""

import json
import re
import tempfile
import unittest
from pathlib import Path

from oracle import WORK, oracle
from tools import BIN, PEERS, proofhouse, run

DATA = PEERS.parent / "tests/filecoin/data"
THEIRS = WORK / "parameters"
VALID = (0, "valid\n")
SIZES = ["2KiB", "8MiB", "512MiB", "32GiB", "64GiB"]

# The arguments of `filecoin-oracle post seal`: registered_proof, miner, sectors and partition.
SEALED = {
    "window-full": (10, 1000, "3,5", 0),
    "window-short": (10, 1000, "8", 0),
    "window-v1-full": (5, 1000, "3,5", 0),
    "window-v1-short": (5, 1000, "8", 0),
    "window-v1-second": (5, 1000, "3,5,8", 1),
    "winning": (0, 1000, "3", 0),
}


class Post(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def sample(self, kind, size):
        path = self.folder / f"{kind}-{size}.json"
        proofhouse("filecoin", "sample", "--kind", kind, size, path, "--miner", 1000)
        return path

    def assert_rust_accepts(self, *requests):
        """The requests are the partitions of one PoSt. A proof with A negated must be refused."""
        files = []
        for request in requests:
            proof = self.folder / f"{request.stem}.proof"
            proofhouse("filecoin", "prove", request, proof, "--params", THEIRS)
            files += [request, proof]
        self.assertEqual(oracle("post", "verify", *files, parameters=THEIRS, check=False), VALID)
        first, *rest = proof.read_bytes()
        proof.write_bytes(bytes([first ^ 0x20, *rest]))
        self.assertIn(
            "refuses", oracle("post", "verify", *files, parameters=THEIRS, check=False)[1]
        )

    def assert_digests(self, kind, sizes):
        lines = map(str.split, (DATA / f"{kind}-shapes.txt").read_text().splitlines())
        committed = {size: shape for size, *shape in lines}
        for size in sizes:
            with self.subTest(kind=kind, size=size):
                theirs = oracle("shape", f"{kind}-{size}")[1]
                self.assertEqual(theirs.split()[1::2], committed[size])
                self.assertEqual(proofhouse("filecoin", "shape", "--kind", kind, size)[1], theirs)

    def test_the_digests_of_winning_post_and_of_the_small_window_posts(self):
        self.assert_digests("winning", SIZES)
        self.assert_digests("window", SIZES[:3])

    def test_the_digests_of_the_large_window_posts(self):
        """Rust takes about ten minutes for each."""
        self.assert_digests("window", SIZES[3:])

    def test_the_committed_requests_are_the_ones_that_rust_makes(self):
        for name, arguments in SEALED.items():
            with self.subTest(request=name):
                fresh = self.folder / f"{name}.json"
                oracle("post", "seal", *arguments, fresh)
                self.assertEqual(fresh.read_bytes(), (DATA / fresh.name).read_bytes())

    def test_rust_finds_the_same_witness_and_rows(self):
        samples = [self.sample("winning", size) for size in SIZES[3:]]
        samples += [self.sample("window", size) for size in SIZES[1:3]]
        for request in [DATA / f"{name}.json" for name in SEALED] + samples:
            with self.subTest(request=request.name):
                ours = run(BIN / "dump-circuit", "values", request, 0)
                self.assertEqual(ours, oracle("post", "values", request))

    def test_verify_window_post_accepts_our_proofs_under_rusts_parameters(self):
        oracle("post", "setup", "window-2KiB", parameters=THEIRS)
        for names in (
            ("window-full",),
            ("window-short",),
            ("window-full", "window-short"),
            ("window-v1-full",),
            ("window-v1-short",),
            ("window-v1-full", "window-v1-second"),
        ):
            with self.subTest(partitions=names):
                self.assert_rust_accepts(*(DATA / f"{name}.json" for name in names))
        self.assert_rust_accepts(self.sample("window", "2KiB"))

    def test_verify_winning_post_accepts_our_proof_under_rusts_parameters(self):
        oracle("post", "setup", "winning-2KiB", parameters=THEIRS)
        self.assert_rust_accepts(DATA / "winning.json")

    def test_verify_winning_post_accepts_a_32_gib_sample_under_rusts_parameters(self):
        oracle("post", "setup", "winning-32GiB", parameters=THEIRS)
        self.assert_rust_accepts(self.sample("winning", "32GiB"))

    def test_we_accept_rusts_proof_under_our_parameters(self):
        ours = self.folder / "parameters"
        request, proof = DATA / "window-short.json", self.folder / "proof.bin"
        proofhouse("filecoin", "setup", "--kind", "window", "2KiB", ours)
        oracle("post", "prove", request, proof, parameters=ours)
        self.assertEqual(proofhouse("filecoin", "verify", request, proof, "--params", ours), VALID)

    def test_all_2349_sectors_synthesise_in_6_gib(self):
        sample = self.sample("window", "32GiB")
        self.assertEqual(len(set(json.loads(sample.read_text())["vanilla_proofs"])), 2349)
        output = proofhouse("filecoin", "synth", sample, "--timings")[1]
        self.assertIn("125,305,057 rows", output)
        self.assertLessEqual(float(re.search(r"peak memory ([\d.]+) GiB", output)[1]), 6)

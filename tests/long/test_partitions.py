"""Ten partitions in one run, on the made-up size of tests/filecoin/ten_partitions.c."""

import base64
import json
import tempfile
import unittest
from pathlib import Path

from tools import BIN, run

PROOF_BYTES = 192
MINER = ("--miner", 1000)


class Partitions(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        run(
            BIN / "ten-partitions",
            "filecoin",
            "sample",
            "2KiB",
            "c1.json",
            *MINER,
            cwd=cls.folder,
        )
        run(BIN / "ten-partitions", "filecoin", "setup", "2KiB", ".", cwd=cls.folder)

    def filecoin(self, *arguments):
        command = (BIN / "ten-partitions", "filecoin", *arguments, "--params", ".", *MINER)
        return run(*command, cwd=self.folder, check=False)

    def test_the_proofs_come_in_order_and_one_made_alone_fits_among_them(self):
        status, output = self.filecoin(
            "prove", "c1.json", "all", "--public", "all.json", "--timings"
        )
        self.assertEqual(status, 0, output)
        self.assertIn("shared A", output)
        self.assertNotIn("msm A", output)
        self.assertEqual(self.filecoin("verify", "c1.json", "all"), (0, "valid\n"))
        alone = ("prove", "c1.json", "one", "--partition", "1", "--public", "one.json")
        self.assertEqual(self.filecoin(*alone), (0, ""))
        whole, one = ((self.folder / name).read_bytes() for name in ("all", "one"))
        inputs = json.loads((self.folder / "all.json").read_text())
        self.assertEqual(json.loads((self.folder / "one.json").read_text()), inputs[1:2])

        (self.folder / "fits").write_bytes(whole[:PROOF_BYTES] + one + whole[2 * PROOF_BYTES :])
        self.assertEqual(self.filecoin("verify", "c1.json", "fits"), (0, "valid\n"))
        (self.folder / "strays").write_bytes(whole[:-PROOF_BYTES] + one)
        self.assertIn("invalid in partition 9", self.filecoin("verify", "c1.json", "strays")[1])

    def test_a_fault_in_the_last_partition_shows_before_any_proof(self):
        wrapper = json.loads((self.folder / "c1.json").read_text())
        phase1 = json.loads(base64.b64decode(wrapper["Phase1Out"]))
        challenge = phase1["vanilla_proofs"]["StackedDrg2KiBV1"][9][0]
        challenge["replica_column_proofs"]["drg_parents"][0]["column"]["rows"][0][0] ^= 1
        wrapper["Phase1Out"] = base64.b64encode(json.dumps(phase1).encode()).decode()
        (self.folder / "bad.json").write_text(json.dumps(wrapper))
        status, output = self.filecoin("prove", "bad.json", "none", "--timings")
        self.assertEqual(status, 1, output)
        self.assertIn("partition 9, challenge 0", output)
        self.assertNotIn("msm", output)
        self.assertFalse((self.folder / "none").exists())

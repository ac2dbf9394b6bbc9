"""The programs in experiments/story, each of which adds one optimisation to synthesis."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import PROGRAMS

SECTOR = Path(__file__).parent.parent / "filecoin/data/2KiB.json"


class Story(unittest.TestCase):
    @unittest.skipIf(os.environ.get("PROOFHOUSE_SANITIZE"), "the slow arms take minutes there")
    def test_every_arm_gives_the_same_a_b_and_c(self):
        arms = list(PROGRAMS.glob("story-*"))
        self.assertGreaterEqual(len(arms), 7)
        outputs = [subprocess.check_output([arm, SECTOR], text=True) for arm in arms]
        (checksum,) = {output.splitlines()[-1] for output in outputs}
        self.assertRegex(checksum, r"^a, b and c: [0-9a-f]{16}$")

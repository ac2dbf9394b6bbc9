"""The farm's chaos test, for ten minutes or CHAOS_SECONDS, with the seed CHAOS_SEED."""

import os
import sys
from pathlib import Path

sys.path += [str(Path(__file__).resolve().parent.parent / name) for name in ("cli", "farm")]
import chaos


class Chaos(chaos.ChaosCase):
    def test_every_good_job_is_proved_and_every_bad_one_is_the_fault_of_its_input(self):
        self.run_chaos(
            int(os.environ.get("CHAOS_SECONDS", 600)), int(os.environ.get("CHAOS_SEED", 2))
        )

"""The chaos test, briefly. tests/long runs it for ten minutes."""

import chaos


class Chaos(chaos.ChaosCase):
    def test_every_good_job_is_proved_and_every_bad_one_is_the_fault_of_its_input(self):
        self.run_chaos(seconds=12, seed=1)

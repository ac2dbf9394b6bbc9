"""No technique may change the sum. The one argument is the program's path."""

import itertools
import subprocess
import sys
import unittest

PROGRAM = sys.argv.pop()
SWITCHES = ("--no-fold", "--no-sort", "--no-batch", "--no-lanes")


def run(*arguments):
    command = [PROGRAM, "--log-size", "9", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class Combinations(unittest.TestCase):
    def test_all_give_one_point(self):
        has_lanes = "no vector back end" not in run().stderr
        sums = set()
        for chosen in itertools.product((False, True), repeat=len(SWITCHES)):
            switches = list(itertools.compress(SWITCHES, chosen))
            if has_lanes or "--no-lanes" in switches:
                result = run(*switches)
                self.assertRegex(result.stderr, r"^msm \d+\.\d+ s$")
                self.assertRegex(result.stdout, r"^[0-9a-f]{128}$")
                sums.add(result.stdout)
        self.assertEqual(len(sums), 1)
        self.assertNotIn(run("--no-lanes", "--seed", "2").stdout, {"", *sums})

    def test_a_misspelt_switch_is_refused(self):
        self.assertEqual(run("--no-folds").returncode, 2)


if __name__ == "__main__":
    unittest.main()

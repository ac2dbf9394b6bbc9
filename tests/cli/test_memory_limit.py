"""--memory-limit: a refusal names a limit that is enough, and that is then kept."""

import os
import re
import unittest

import ceremony
import circuits
from curves import BN254
from harness import COULD_NOT_RUN, EXPORT_VK, PROVE, SETUP, ProgramTest, snapshot

UNITS = {"KiB": 2**-10, "MiB": 1, "GiB": 2**10}


@unittest.skipIf(os.environ.get("PROOFHOUSE_SANITIZE"), "sanitizers add memory of their own")
class MemoryLimit(ProgramTest):
    def least_for(self, *command):
        before = snapshot(self.folder)
        result = self.run_program(*command, "--memory-limit", "1M")
        self.assert_complaint(result, ["1.0 MiB is too low"])
        self.assertEqual(snapshot(self.folder), before)
        return int(re.search(r"--memory-limit (\d+)M", result.stderr)[1])

    def peak_of(self, *command):
        report = self.succeeds(*command, "--timings").stderr
        size, unit = re.search(r"peak memory ([\d.]+) (\w+)", report).groups()
        return float(size) * UNITS[unit]

    def assert_keeps_its_least(self, *command):
        least = self.least_for(*command)
        lower = self.run_program(*command, "--memory-limit", f"{least - 3}M")
        self.assertEqual(lower.returncode, COULD_NOT_RUN)
        peak = self.peak_of(*command, "--memory-limit", f"{least}M")
        self.assertLess(peak, least)
        return peak

    def test_setup_and_prove_keep_it_on_any_number_of_threads(self):
        for curve, threads in zip(self.each_curve(), ("1", "48")):
            self.use_circuit(circuits.chain(curve, 3000))
            self.assert_keeps_its_least(*SETUP, "--threads", threads)
            self.succeeds(*EXPORT_VK)
            self.assert_keeps_its_least(*PROVE, "--threads", threads)
            self.assert_verifies()

    def test_at_the_least_both_hold_fewer_vectors(self):
        vector_mib = 8
        circuit = circuits.chain(BN254)
        circuit.values += [0] * (2**18 - 100)
        circuit.constraints += [([(3, 1)], [(0, 1)], [(3, 1)])] * (2**18 - 100)
        self.use_circuit(circuit)
        for command in (SETUP, PROVE):
            command = (*command, "--threads", "2")
            ample = self.peak_of(*command)
            self.assertLess(self.assert_keeps_its_least(*command), ample - vector_mib / 4)
        self.succeeds(*EXPORT_VK)
        self.assert_verifies()

    def test_a_ceremony_keeps_it_and_gives_the_same_key(self):
        circuit = circuits.mixed(BN254, 300)
        circuit.values += [0] * 2**17
        circuit.constrain(*[[(wire, wire) for wire in range(0, 2**17, 97)]] * 3)
        self.use_circuit(circuit)
        self.write("powers.ptau", ceremony.powers(BN254, 9))
        ample = self.peak_of(*ceremony.SETUP)
        key = self.read("0.zkey")
        for threads in ("7", "1"):
            peak = self.assert_keeps_its_least(*ceremony.SETUP, "--threads", threads)
            self.assertTrue(self.read("0.zkey") == key)
        self.assertLess(peak, ample / 2)
        steps = (ceremony.CONTRIBUTE, ceremony.BEACON, ceremony.VERIFY, ceremony.VERIFY_INIT)
        for command in (*steps, ceremony.VERIFY_ALONE, ceremony.VERIFY_PTAU):
            self.assert_keeps_its_least(*command, "--threads", "3")

    def test_skewed_circuits_keep_it(self):
        long_sides = circuits.chain(BN254, 255)
        terms = [(wire, wire + 2) for wire in range(250)]
        # Setup reads each of these rows in several pieces.
        for a, b in ((terms * 28, terms), (terms * 1200, terms * 30), (terms, terms * 30)):
            long_sides.multiply(a, b)
        long_sides.constrain(terms * 20, [(0, 1)], terms * 20)
        public = circuits.Circuit(BN254, public=[BN254.r - 1 - i for i in range(16000)])
        one_wire = circuits.chain(BN254)
        one_wire.constraints += [([(3, 1)], [(0, 1)], [(3, 1)])] * 16000
        for circuit in (long_sides, public, one_wire):
            self.use_circuit(circuit)
            self.assert_keeps_its_least(*SETUP, "--threads", "2")
            self.assert_keeps_its_least(*PROVE, "--threads", "2")
            self.succeeds(*EXPORT_VK)
            self.assert_verifies()
            self.succeeds("check", "circuit.r1cs", "key.zkey")

    def test_filecoin_setup_refuses_before_any_long_work(self):
        least = self.least_for("filecoin", "setup", "32GiB", ".", "--threads", "2")
        self.assertIn(least, range(4000, 4300))

    def test_filecoin_setup_keeps_it_on_many_threads(self):
        setup = ("filecoin", "setup", "--kind", "window")
        self.assert_keeps_its_least(*setup, "2KiB", ".", "--threads", "24")

    def test_a_size_must_be_one(self):
        for size in ("0", "-1", "8Q", "1e9", "G"):
            self.refuses((*PROVE, f"--memory-limit={size}"), "--memory-limit takes a size", size)

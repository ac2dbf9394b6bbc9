"""Circuits and files that are valid, but unusual."""

import os
import random

import circuits
import container
import zkey
from circuits import ONE, SECRET, Circuit
from curves import BN254, CURVES
from harness import CHECK, EXPORT_VK, PROVE, SETUP, ProgramTest, replacing


def only_the_constant(curve):
    return Circuit(curve)


def no_constraints(curve):
    circuit = Circuit(curve, public=[7])
    circuit.private(SECRET)
    return circuit


def no_private_wires(curve):
    circuit = Circuit(curve, public=[3, 5, 15])
    circuit.constrain([(1, 1)], [(2, 1)], [(3, 1)])
    return circuit


def no_public_signals(curve):
    circuit = Circuit(curve)
    x = circuit.private(SECRET)
    circuit.multiply([(x, 1)], [(x, 1)])
    return circuit


def unused_wires(curve):
    circuit = Circuit(curve, public=[0, 1, curve.r - 1])
    wires = [circuit.private(SECRET + i) for i in range(40)]
    circuit.multiply([(wires[20], 1)], [(ONE, 2)])
    return circuit


def empty_sides(curve):
    circuit = Circuit(curve, public=[9])
    x = circuit.private(9)
    circuit.constrain([], [], [])
    circuit.constrain([], [], [(x, 1), (1, -1)])
    circuit.constrain([(x, 1)], [], [])
    circuit.constrain([], [(x, 1)], [])
    return circuit


def repeated_wires(curve):
    circuit = Circuit(curve, public=[4])
    x = circuit.private(SECRET)
    circuit.multiply([(x, 1), (1, 0), (x, 1), (ONE, 5), (x, 3)], [(x, 2), (1, 1), (x, -2)])
    return circuit


def all_zero(curve):
    circuit = Circuit(curve, public=[0])
    x = circuit.private(0)
    circuit.multiply([(x, 1)], [(1, 1)])
    return circuit


def one_huge_constraint(curve):
    """Larger than the reader's window, and than one thread's block of records."""
    circuit = circuits.chain(curve)
    terms = [(i % len(circuit.values), SECRET * i) for i in range(9000)]
    circuit.multiply(terms, terms[::-2])
    return circuit


def rows_across_pieces(curve):
    """Setup reads 64 KiB at a time, so its pieces end in every part of a row, empty ones too."""
    generator = random.Random(1)
    circuit = circuits.chain(curve)
    for _ in range(3000):
        wires = range(len(circuit.values))
        a, b = ([(generator.choice(wires), 3) for _ in range(generator.randrange(9))] for _ in "ab")
        circuit.multiply(a, b)
    circuit.constraints[1500:1500] = [([], [], [])] * 12000
    return circuit


def many_public_signals(curve):
    return Circuit(curve, public=[SECRET * i % curve.r for i in range(130)])


ODD_CIRCUITS = (
    only_the_constant,
    no_constraints,
    no_private_wires,
    no_public_signals,
    unused_wires,
    empty_sides,
    repeated_wires,
    all_zero,
    one_huge_constraint,
    rows_across_pieces,
    many_public_signals,
)


class OddCircuits(ProgramTest):
    def test_each_proves(self):
        for curve in CURVES:
            for build in ODD_CIRCUITS:
                with self.subTest(curve=curve.name, circuit=build.__name__):
                    self.assert_whole_flow(build(curve))

    def test_the_domain_grows_only_once_it_is_full(self):
        for constraints, domain in ((13, 16), (14, 32)):
            self.assert_whole_flow(circuits.chain(BN254, constraints))
            self.assertIn(f"domain size: {domain}\n", self.succeeds("info", "key.zkey").stdout)

    def test_no_public_signals_are_written_as_a_list_and_read_from_null_too(self):
        self.assert_whole_flow(no_public_signals(BN254))
        self.assertEqual(self.read("public.json"), b"[]\n")
        self.write("public.json", None)
        self.assert_verifies()


class OddFiles(ProgramTest):
    def test_coefficient_records_come_in_any_order(self):
        self.assert_whole_flow(circuits.chain(BN254, 1000))
        key = zkey.with_shuffled_records(self.read_container("key.zkey"), random.Random(1))
        self.write("key.zkey", key)
        self.assert_proves((*PROVE, "--threads", "4"))

    def rearrange(self, name, order):
        file = self.read_container(name).with_section(77, b"odd")
        self.write(name, file.keeping([77, *order]))

    def test_sections_come_in_any_order_among_unknown_ones(self):
        for _ in self.each_curve():
            self.rearrange("circuit.r1cs", [3, 1, 2])
            self.rearrange("witness.wtns", [2, 1])
            for command in (CHECK, SETUP, EXPORT_VK):
                self.succeeds(*command)
            for order in ([1, 2, 4, 3, 9, 8, 5, 6, 7, 10], range(10, 0, -1), range(1, 10)):
                self.rearrange("key.zkey", order)
                self.assert_proves()

    def test_a_key_may_be_larger_than_4_gib(self):
        key, hole = self.read_container("key.zkey"), 2**32 + 4
        with open(self.folder / "large.zkey", "wb") as file:
            file.truncate(2**24)
            if os.fstat(file.fileno()).st_blocks * 512 >= 2**24:
                self.skipTest("the file system has no sparse files")
            file.write(container.HEADER.pack(key.magic, key.version, len(key.sections) + 1))
            file.write(container.SECTION_HEADER.pack(77, hole))
            file.seek(hole, os.SEEK_CUR)
            file.write(bytes(key)[container.HEADER.size :])
        self.assert_proves(replacing(PROVE, "key.zkey", "large.zkey"))

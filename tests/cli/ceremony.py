"""The files of one small ceremony, and ways to doctor their points."""

import functools
import subprocess
import tempfile
from pathlib import Path

import circuits
from harness import DONE, PROGRAMS, ProgramTest, finish, snapshot, start

SETUP = ("groth16", "setup", "circuit.r1cs", "powers.ptau", "0.zkey")
CONTRIBUTE = ("zkey", "contribute", "0.zkey", "1.zkey", "--name=Alice", "-e=dice")
BEACON = ("zkey", "beacon", "1.zkey", "final.zkey", "0a0b0c", "10", "-n=The end")
VERIFY = ("zkey", "verify", "circuit.r1cs", "powers.ptau", "final.zkey")
VERIFY_INIT = ("zkey", "verify", "init", "0.zkey", "powers.ptau", "final.zkey")
VERIFY_ALONE = ("zkey", "verify", "contributions", "final.zkey")
VERIFY_PTAU = ("powersoftau", "verify", "powers.ptau")


@functools.cache
def powers(curve, power, *options):
    command = [PROGRAMS / "make-ptau", curve.circom_name, str(power), "/dev/stdout", *options]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


@functools.cache
def ceremony_files(curve):
    """The circuit has a domain of 2^3, and the .ptau's power is 4."""
    circuit = circuits.chain(curve)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "circuit.r1cs").write_bytes(bytes(circuit.r1cs()))
        Path(folder, "powers.ptau").write_bytes(powers(curve, 4))
        for command in (SETUP, CONTRIBUTE, BEACON):
            result = finish(start(folder, *command))
            assert result.returncode == DONE, result.stderr
        return snapshot(folder)


class Points:
    """Arithmetic on points as the files hold them: in Montgomery form, and zero for infinity."""

    def __init__(self, curve):
        self.curve = curve
        self.g1_bytes = 2 * curve.base_bytes
        self.radix = 1 << (8 * curve.base_bytes)

    def encode(self, *values):
        size, q = self.curve.base_bytes, self.curve.q
        return b"".join((value * self.radix % q).to_bytes(size, "little") for value in values)

    def decode(self, data):
        size, q = self.curve.base_bytes, self.curve.q
        words = (data[i : i + size] for i in range(0, len(data), size))
        return [int.from_bytes(word, "little") * pow(self.radix, -1, q) % q for word in words]

    def negated(self, point):
        values = self.decode(point)
        half = len(values) // 2
        return self.encode(*values[:half], *(-value for value in values[half:]))

    def plus_order_three(self, point):
        """In BLS12-381's G1. No pairing can tell the sum from the point."""
        (x, y), q = self.decode(point), self.curve.q
        slope = (y - 2) * pow(x, -1, q)
        new_x = slope**2 - x
        return self.encode(new_x, slope * (x - new_x) - y)

    def outside_g2(self):
        x, y, _ = self.curve.g2_point_outside_subgroup()
        return self.encode(*map(int, x + y))

    def changed(self, container, section, offset, change, in_g2=False):
        """Gives the container with change(point) for the point at a byte offset."""
        point = container.sections[section][offset : offset + self.g1_bytes * (1 + in_g2)]
        assert change(point) != point
        return container.patched(section, offset, change(point))


class CeremonyTest(ProgramTest):
    """Each test starts with the sample's files, and those of a ceremony for the same circuit."""

    def use_sample(self, curve):
        super().use_sample(curve)
        self.points = Points(curve)
        for name, data in ceremony_files(curve).items():
            self.write(name, data)

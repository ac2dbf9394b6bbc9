"""Builds small circuits together with their witnesses."""

import random
import struct

from container import Container, scalar, u32

ONE = 0  # The constant wire.
SECRET = 0x1F2E3D4C5B6A79881726354453627180A1B2C3D4E5F60718293A4B5C6D7E8F90


class Circuit:
    """A linear combination is a list of (wire, coefficient). Public wires count from 1."""

    def __init__(self, curve, public=()):
        self.curve = curve
        self.public = list(public)
        self.values = [1, *public]
        self.constraints = []

    def private(self, value):
        self.values.append(value % self.curve.r)
        return len(self.values) - 1

    def evaluate(self, terms):
        return sum(self.values[wire] * coefficient for wire, coefficient in terms)

    def constrain(self, a, b, c):
        self.constraints.append((a, b, c))

    def multiply(self, a, b):
        product = self.private(self.evaluate(a) * self.evaluate(b))
        self.constrain(a, b, [(product, 1)])
        return product

    def _header(self):
        return u32(32) + scalar(self.curve.r) + u32(len(self.values))

    def _side(self, terms):
        return u32(len(terms)) + b"".join(u32(w) + scalar(c % self.curve.r) for w, c in terms)

    def r1cs(self):
        wires = len(self.values)
        counts = struct.pack("<IIIQI", 0, len(self.public), 0, wires, len(self.constraints))
        rows = b"".join(self._side(side) for sides in self.constraints for side in sides)
        labels = struct.pack(f"<{wires}Q", *range(wires))
        return Container(b"r1cs", 1, {2: rows, 1: self._header() + counts, 3: labels})

    def wtns(self):
        return Container(b"wtns", 2, {1: self._header(), 2: b"".join(map(scalar, self.values))})


def chain(curve, length=4):
    """Two public inputs, SECRET on wire 3, and constraint i giving wire 4 + i."""
    generator = random.Random(length)
    circuit = Circuit(curve, public=[33, curve.r - 5])
    x = circuit.private(SECRET)
    for _ in range(length):
        x = circuit.multiply([(x, 1), (1, -1)], [(x, generator.randrange(curve.r)), (2, 1)])
    return circuit


def mixed(curve, length, empty=0):
    """Has the coefficients and the repeats that real circuits have, and wires that no term uses.

    Constraints with no term follow, which fill a large domain at little cost.
    """
    generator = random.Random(length)
    circuit = Circuit(curve, public=[3, 4, 5])
    wide = [generator.randrange(curve.r) for _ in range(5)]

    def coefficient():
        choices = (1, -1, 1 << generator.randrange(254), generator.randrange(curve.r), *wide)
        return generator.choice(choices)

    def side():
        wires = generator.sample(range(len(circuit.values)), generator.randrange(1, 5))
        return [(wire, coefficient()) for wire in wires]

    for i in range(length):
        a = side()
        circuit.multiply(a, [(wire, -c) for wire, c in a] if i % 3 == 0 else side())
    circuit.private(0)
    circuit.constraints += [([], [], [])] * empty
    return circuit

"""The generated additions, interpreted, against the chord formulas in Python's integers.

Those formulas never use the curve's equation, so any coordinates will do, extreme ones included.
"""

import random
import unittest
from dataclasses import replace

from assembly import Listing
from avx512_machine import Machine
from ifma_additions import emit_additions
from parameters import CURVES

LANES, LOOK_AHEAD = 8, 24
STEPS, SUMS, ADDENDS, NEGATE, INVERSES, NEXT_INVERSES, POINTS = (i << 20 for i in range(1, 8))
UPCOMING, UPCOMING_POINTS = 8 << 20, 9 << 20


def multiply(a, b, p):
    return (a[0] * b[0] - a[1] * b[1]) % p, (a[0] * b[1] + a[1] * b[0]) % p


def subtract(a, b, p):
    return (a[0] - b[0]) % p, (a[1] - b[1]) % p


def chord_sum(first, second, p):
    """Coordinates are in Fp2, which holds those of G1 too."""
    (x1, y1), (x2, y2) = first, second
    real, imaginary = subtract(x1, x2, p)
    scale = pow(real**2 + imaginary**2, -1, p)
    slope = multiply(subtract(y1, y2, p), (real * scale, -imaginary * scale), p)
    x3 = subtract(subtract(multiply(slope, slope, p), x1, p), x2, p)
    return x3, subtract(multiply(slope, subtract(x1, x3, p), p), y1, p)


class Batch:
    """Drives the two routines as src/kernel/affine_ifma.h does."""

    def __init__(self, machine, field, parts):
        self.machine, self.field, self.parts = machine, field, parts
        self.p, self.radix = field.modulus, field.lane_radix
        self.number_bytes = 64 * field.limbs

    def member(self, step, index):
        return STEPS + (step * 3 * self.parts + index) * self.number_bytes

    def norm(self, step):
        return self.member(step + 1, -1)

    def write_number(self, address, lanes):
        limbs = zip(*map(self.field.to_limbs, lanes))
        self.machine.write(address, [word for limb in limbs for word in limb])

    def read_number(self, address):
        words = self.machine.read(address, LANES * self.field.limbs)
        return [sum(x << 52 * i for i, x in enumerate(words[k::LANES])) for k in range(LANES)]

    def read_point(self, index):
        words = self.field.words
        packed = self.machine.read(POINTS + 256 * index, 2 * self.parts * words)
        rows = zip(*[iter(packed)] * words)
        return [sum(word << 64 * i for i, word in enumerate(row)) for row in rows]

    def plain(self, elements):
        values = [x * pow(self.radix, -1, self.p) % self.p for x in elements]
        return [(*values[i : i + self.parts], 0)[:2] for i in (0, self.parts)]

    def call(self, name, step, *more):
        symbol = f"ph_{self.field.name}_ifma_{name}_{self.parts}"
        first = 8 * LANES * (step - 1)
        self.machine.call(symbol, self.member(step, 0), SUMS + first, ADDENDS + first, *more)

    def add(self, sums, addends, negate):
        count, machine = len(sums) // LANES, self.machine
        for i, point in enumerate(sums + addends):
            machine.write(POINTS + 256 * i, [w for x in point for w in self.field.to_words(x)])
        machine.write(SUMS, [POINTS + 256 * i for i in range(len(sums))])
        machine.write(ADDENDS, [POINTS + 256 * (len(sums) + i) for i in range(len(sums))])
        for array in (SUMS, ADDENDS):
            machine.write(array + 8 * len(sums), [POINTS] * LOOK_AHEAD)
        machine.write(UPCOMING, [UPCOMING_POINTS + 256 * i for i in range(LANES)])
        for address in (self.member(0, 0), self.norm(0)):
            self.write_number(address, [1] * LANES)
        for step in range(1, count + 1):
            self.call("find_divisors", step)
        inverses = [INVERSES, NEXT_INVERSES]
        for i, address in enumerate((self.norm(count), self.member(count, 0))):
            lanes = [pow(x, -1, self.p) * self.radix**2 % self.p for x in self.read_number(address)]
            self.write_number(INVERSES + i * self.number_bytes, lanes)
        for step in range(count, 0, -1):
            flags = bytes(negate[LANES * (step - 1) :][:LANES])
            machine.write(NEGATE, [int.from_bytes(flags, "little")])
            self.call("finish_sums", step, NEGATE, *inverses, UPCOMING)
            inverses.reverse()
        return [self.read_point(i) for i in range(len(sums))]


class Additions(unittest.TestCase):
    def check(self, batch, choose):
        p = batch.p
        full_limbs = (2 * p >> 208 << 208) - 1
        extremes = (0, 1, p - 1, p, p + 1, 2 * p - 1, full_limbs)

        def point():
            options = [(choose.choice(extremes), choose.randrange(2 * p)) for _ in range(4)]
            return [choose.choice(pair) for pair in options[: 2 * batch.parts]]

        pairs = [(point(), point()) for _ in range(6 * LANES)]
        pairs = [(a, b) for a, b in pairs if batch.plain(a)[0] != batch.plain(b)[0]][: 4 * LANES]
        negate = [choose.randrange(2) for _ in pairs]
        found = batch.add(*map(list, zip(*pairs)), negate)
        for (first, second), is_negated, result in zip(pairs, negate, found):
            x2, y2 = batch.plain(second)
            y2 = subtract((0, 0), y2, p) if is_negated else y2
            self.assertEqual(tuple(batch.plain(result)), chord_sum(batch.plain(first), (x2, y2), p))
            self.assertLess(max(result), 2 * p)
        lines = range(0, 16 * batch.parts * batch.field.words, 64)
        upcoming = {UPCOMING_POINTS + 256 * i + line for i in range(LANES) for line in lines}
        self.assertLessEqual(upcoming, batch.machine.prefetched)

    def test_both_groups_of_both_curves(self):
        for curve in CURVES:
            listing = Listing()
            emit_additions(listing, curve.base)
            for parts in (1, 2):
                with self.subTest(curve=curve.name, group=parts):
                    field = replace(curve.base, limb_bits=52)
                    self.check(Batch(Machine(listing.text()), field, parts), random.Random(parts))


if __name__ == "__main__":
    unittest.main()

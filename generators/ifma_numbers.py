"""Field arithmetic on eight lanes of 52-bit limbs, as steps for ifma_program.py.

The limbs, the Montgomery radix and the packed form are those of src/field/lanes_ifma.h. Every
number carries a bound, and the build fails if a step could overflow.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from ifma_program import ARGUMENTS
from parameters import Field
from registers import Memory, Step, Value

LIMB_BITS = 52
_MASK = (1 << LIMB_BITS) - 1
_OR_THEN_AND = 0xA8  # The truth table of (a | b) & c.
_EVEN_QUARTERS, _ODD_QUARTERS = 0x88, 0xDD
_INTERLEAVED_QUARTERS = ((0, 1, 8, 9, 2, 3, 10, 11), (4, 5, 12, 13, 6, 7, 14, 15))
_UNPACK = ("vpunpcklqdq", "vpunpckhqdq")

Constants = dict[tuple[int, ...], int]  # Each vector's place in the table that rax points to.
_Columns = dict[int, Value]


def subtraction_bias(field: Field, multiple: int, bound: int, weight: int) -> list[int]:
    """`multiple` in limbs that are no smaller than those of any number of this bound and weight."""
    limbs = field.to_limbs(multiple)
    for i in range(field.limbs - 1):
        limbs[i] += weight << LIMB_BITS
        limbs[i + 1] -= weight
    assert all(weight * _MASK <= limb < (weight + 1) << LIMB_BITS for limb in limbs[:-1])
    assert limbs[-1] >= field.to_limbs(bound)[-1]
    return limbs


def top_reciprocal(field: Field) -> int:
    """The limb radix divided by p's top limb. It is rounded so that no quotient is too large."""
    return (1 << LIMB_BITS) // (field.to_limbs(field.modulus)[-1] + 1)


@dataclass(frozen=True)
class Number:
    """Its value is at most `bound`, and each limb is at most `weight` full limbs."""

    limbs: Sequence[Value]
    bound: int
    weight: int = 1

    def __post_init__(self) -> None:
        assert self.weight <= 1 << (64 - LIMB_BITS)


@dataclass(frozen=True)
class Operand:
    """Only the low 52 bits of each limb count. Those are all that the multiplier reads."""

    limbs: Sequence[Value]
    bound: int


class Arithmetic:
    def __init__(self, field: Field, constants: Constants) -> None:
        self.field = replace(field, limb_bits=LIMB_BITS)
        self.steps: list[Step] = []
        self.tight = 2 * field.modulus - 1
        self._constants = constants
        self._top_shift = LIMB_BITS * (self.field.limbs - 1)

    def _step(self, kind: str, *operands: Value, immediates: tuple[int, ...] = ()) -> Step:
        self.steps.append(Step(kind, operands, immediates=immediates))
        return self.steps[-1]

    def _vector(self, lanes: tuple[int, ...]) -> Memory:
        return Memory(f"rax + {64 * self._constants.setdefault(lanes, len(self._constants))}")

    def _constant(self, value: int) -> Memory:
        return self._vector((value,) * 8)

    def _constant_limbs(self, value: int) -> list[Value]:
        return [self._constant(limb) for limb in self.field.to_limbs(value)]

    def _add(self, a: Value, b: Value) -> Value:
        return self._step("vpaddq", a, b)

    def _shift(self, a: Value, left: int) -> Value:
        if left == 0:
            return a
        return self._step("vpsllq" if left > 0 else "vpsrlq", a, immediates=(abs(left),))

    def _low(self, a: Value) -> Value:
        return self._step("vpandq", a, self._constant(_MASK))

    def _add_row(
        self, columns: _Columns, first: int, a: Sequence[Value], b: Value, wanted: range
    ) -> None:
        """Adds a * b from column `first` up, leaving out the columns that are not wanted."""
        for high, kind in enumerate(("vpmadd52luq", "vpmadd52huq")):
            for index, limb in enumerate(a, first + high):
                if index in wanted:
                    columns[index] = self._step(
                        kind, columns.get(index) or self._step("zero"), b, limb
                    )

    def _montgomery(self, columns: _Columns, bound: int, product_count: int) -> Number:
        """Montgomery's reduction. A column that is cancelled rounds up to a multiple of the limb
        radix, so its carry needs no product."""
        field, count = self.field, self.field.limbs
        inverse = self._constant(field.negated_inverse(LIMB_BITS))
        for i in range(count):
            multiple = self._step("vpmadd52luq", self._step("zero"), columns[i], inverse)
            carry = self._shift(self._add(columns[i], self._constant(_MASK)), -LIMB_BITS)
            columns[i + 1] = self._add(columns[i + 1], carry)
            modulus = self._constant_limbs(field.modulus)
            self._add_row(columns, i, modulus, multiple, range(i + 1, 2 * count))
        limbs = [columns[count + i] for i in range(count)]
        weight = 2 * count * (product_count + 1) + 1
        return Number(limbs, bound // field.lane_radix + field.modulus, weight)

    def products(self, *pairs: tuple[Operand, Operand]) -> Number:
        """The sum of the pairs' products, under one reduction."""
        columns: _Columns = {}
        for i in range(self.field.limbs):
            for a, b in pairs:
                self._add_row(columns, i, a.limbs, b.limbs[i], range(2 * self.field.limbs))
        return self._montgomery(columns, sum(a.bound * b.bound for a, b in pairs), len(pairs))

    def squares(self, *operands: Operand) -> Number:
        """The sum of the operands' squares, under one reduction."""
        columns: _Columns = {}
        every = range(2 * self.field.limbs)
        for i in range(self.field.limbs):
            for a in operands:
                self._add_row(columns, 2 * i + 1, a.limbs[i + 1 :], a.limbs[i], every)
        columns = {index: self._add(column, column) for index, column in columns.items()}
        for i in range(self.field.limbs):
            for a in operands:
                self._add_row(columns, 2 * i, [a.limbs[i]], a.limbs[i], every)
        return self._montgomery(columns, sum(a.bound**2 for a in operands), len(operands))

    def add(self, a: Number, b: Number) -> Number:
        limbs = [self._add(x, y) for x, y in zip(a.limbs, b.limbs)]
        return Number(limbs, a.bound + b.bound, a.weight + b.weight)

    def negate(self, a: Number) -> Number:
        """Subtracts from a multiple of p whose limbs are no smaller than any that `a` can have."""
        p = self.field.modulus
        multiple = (a.bound + ((a.weight + 1) << self._top_shift)) // p * p + p
        bias = subtraction_bias(self.field, multiple, a.bound, a.weight)
        limbs = [self._step("vpsubq", self._constant(x), y) for x, y in zip(bias, a.limbs)]
        return Number(limbs, multiple, a.weight + 2)

    def subtract(self, a: Number, b: Number) -> Number:
        return self.add(a, self.negate(b))

    def blend(self, a: Number, b: Number) -> Number:
        """Takes `b` in the lanes that k1 selects."""
        limbs = [self._step("blend", x, y) for x, y in zip(a.limbs, b.limbs)]
        return Number(limbs, max(a.bound, b.bound), max(a.weight, b.weight))

    def _carry(self, limbs: Sequence[Value]) -> list[Value]:
        carried = [limbs[0]]
        for limb in limbs[1:]:
            carried.append(self._add(limb, self._shift(carried[-1], -LIMB_BITS)))
        return carried

    def operand(self, a: Number) -> Operand:
        assert a.bound < self.field.lane_radix
        return Operand(a.limbs if a.weight == 1 else self._carry(a.limbs), a.bound)

    def exact(self, a: Number) -> Number:
        """The same value, with weight 1."""
        *lower, top = self.operand(a).limbs
        return Number([*map(self._low, lower), top], a.bound)

    def tighten(self, a: Number) -> Number:
        """Brings a number below 2p. The top limb gives a quotient that may be too small. Adding
        that many times the lane radix minus p, and dropping the overflow, subtracts as many p."""
        field, p, shift = self.field, self.field.modulus, self._top_shift
        reciprocal = top_reciprocal(field)
        top = a.bound >> shift
        # The remainder is largest with the largest top limb, and a quotient rounded down by 1.
        left = ((top + a.weight + 1) << shift) - (top * reciprocal * p >> LIMB_BITS) + p
        assert top <= _MASK and left <= self.tight
        zero = self._step("zero")
        quotient = self._step("vpmadd52huq", zero, a.limbs[-1], self._constant(reciprocal))
        columns = dict(enumerate(a.limbs))
        complement = self._constant_limbs(field.lane_radix - p)
        self._add_row(columns, 0, complement, quotient, range(field.limbs))
        return Number([*map(self._low, self._carry([*columns.values()]))], self.tight)

    def at(self, argument: int, index: int, bound: int) -> Number:
        """The place of number `index`, in the array that an argument points to."""
        offsets = (64 * (index * self.field.limbs + i) for i in range(self.field.limbs))
        return Number([Memory(f"{ARGUMENTS[argument]} + {offset}") for offset in offsets], bound)

    def store(self, place: Number, a: Number) -> None:
        assert a.bound <= place.bound and a.weight == 1
        for target, limb in zip(place.limbs, a.limbs):
            assert isinstance(target, Memory)
            self._step("store", limb).target = target

    def _first_words(self) -> list[int]:
        """Words are transposed four at a time. Six take two rounds, which overlap."""
        return sorted({0, self.field.words - 4})

    def gather(self, argument: int, element: int) -> Number:
        """One packed element of each of the eight points whose addresses an argument points to."""
        words: dict[int, Value] = {}
        for first in self._first_words():
            offset = 8 * (element * self.field.words + first)
            rows = [self._step("gather", immediates=(argument, k, offset)) for k in (0, 1, 4, 5)]
            for parity, kind in enumerate(_UNPACK):
                halves = self._step(kind, *rows[:2]), self._step(kind, *rows[2:])
                for index, choice in enumerate((_EVEN_QUARTERS, _ODD_QUARTERS)):
                    if (word := first + 2 * index + parity) not in words:
                        words[word] = self._step("vshufi64x2", *halves, immediates=(choice,))
        limbs = []
        for i in range(self.field.limbs):
            word, shift = divmod(i * LIMB_BITS, 64)
            limb = self._shift(words[word], -shift)
            if shift + LIMB_BITS < 64:
                limb = self._low(limb)
            elif word + 1 in words:
                operands = limb, self._shift(words[word + 1], 64 - shift), self._constant(_MASK)
                limb = self._step("vpternlogq", *operands, immediates=(_OR_THEN_AND,))
            limbs.append(limb)
        return Number(limbs, self.tight)

    def scatter(self, argument: int, element: int, a: Number) -> None:
        assert a.bound <= self.tight and a.weight == 1
        words = []
        for word in range(self.field.words):
            shifts = {limb: i * LIMB_BITS - 64 * word for i, limb in enumerate(a.limbs)}
            parts = [self._shift(x, left) for x, left in shifts.items() if -LIMB_BITS < left < 64]
            words.append(reduce(self._add, parts))
        for first in self._first_words():
            offset = 8 * (element * self.field.words + first)
            for half, order in enumerate(map(self._vector, _INTERLEAVED_QUARTERS)):
                pair = [
                    self._step("vpermi2q", order, words[i], words[i + 2])
                    for i in (first, first + 1)
                ]
                for k, kind in enumerate(_UNPACK, 4 * half):
                    self._step("scatter", self._step(kind, *pair), immediates=(argument, k, offset))

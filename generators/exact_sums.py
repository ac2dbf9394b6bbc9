"""Exact sums of products of limbs, in vectors of doubles.

An operand is an array of signed limbs. A product of two limbs does not fit a double, so each column
of a product is two sums. Its high sum starts at a large offset, which makes a fused multiply-add
round it to a multiple of the limb radix. A second one recovers what that rounding lost, for the low
sum. Every value carries a bound on its magnitude, which proves here that no step loses a bit.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from parameters import Field
from registers import Memory, Value
from vector_program import Program

TIGHT_VALUE = 2  # The bound on a tight vector, in multiples of p.
_EXACT = 2.0**53  # Integers up to this are doubles.
_ROUNDER = 1.5 * 2.0**52  # Adding it rounds to an integer.
_ARGUMENTS = ["rsi", "rdx", "rcx", "r8", "r9"]


class OutOfRangeError(Exception):
    pass


def _require(condition: bool) -> None:
    if not condition:
        raise OutOfRangeError


@dataclass(frozen=True)
class Limb:
    value: Value
    bound: float


class Constants:
    """One field's table, to which rax points."""

    def __init__(self) -> None:
        self._offsets: dict[float, int] = {}

    def __getitem__(self, number: float) -> Limb:
        offset = self._offsets.setdefault(number, 32 * len(self._offsets))
        return Limb(Memory(f"rax + {offset}"), abs(number))

    def words(self) -> list[int]:
        bits = (struct.pack("<d", number) for number in self._offsets)
        return [int.from_bytes(word, "little") for word in bits for _ in range(4)]


class Routine:
    def __init__(self, field: Field, constants: Constants) -> None:
        self.field = field
        self.constants = constants
        self.program = Program()
        self.radix = 2.0**field.limb_bits
        self.operands: list[list[Memory]] = []

    def operand(self, weight: int) -> list[Limb]:
        """The next argument, which is a sum of so many tight vectors."""
        field, pointer = self.field, _ARGUMENTS[len(self.operands)]
        limbs = [Memory(f"{pointer} + {32 * i}") for i in range(field.limbs)]
        top = TIGHT_VALUE * field.to_limbs(field.modulus)[-1] + 2
        self.operands.append(limbs)
        bounds = [self.radix / 2] * (field.limbs - 1) + [top]
        return [Limb(limb, weight * bound) for limb, bound in zip(limbs, bounds)]

    def balanced(self, value: int) -> list[Limb]:
        return [self.constants[limb] for limb in self.field.to_signed_limbs(value)]

    def quotient(self, terms: list[tuple[Limb, Limb]], roundings: int) -> Limb:
        """The integer nearest to a sum of products, within an error that leaves a tight result.
        The second of each pair was computed with so many roundings."""
        program, rounder = self.program, self.constants[_ROUNDER].value
        total: Value | None = None
        bound = error = 0.0
        for limb, ratio in terms:
            total = (
                program.fmadd(limb.value, ratio.value, total)
                if total
                else program.mul(limb.value, ratio.value)
            )
            bound += limb.bound * ratio.bound
            error += roundings * limb.bound * ratio.bound / _EXACT + math.ulp(bound) / 2
        _require(bound < _EXACT / 4 and 0.51 + error < TIGHT_VALUE)
        assert total
        with program.together():
            return Limb(program.sub(program.add(total, rounder), rounder), bound + TIGHT_VALUE)

    def store(self, index: int, limb: Value) -> None:
        aliases = [limbs[index] for limbs in self.operands]
        self.program.store(Memory(f"rdi + {32 * index}"), limb, aliases)

    def store_butterfly(self, index: int, limb: Value) -> None:
        """Adds the result to the output, and leaves their difference in the first operand."""
        program, low, high = self.program, Memory(f"rdi + {32 * index}"), self.operands[0][index]
        with program.together():
            kept = program.load(low)
            program.store(low, program.add(kept, limb), [])
            program.store(high, program.sub(kept, limb), [high])

    def finish(
        self, fill: Callable[[int], Column], quotient: Limb, overflow: Limb | None
    ) -> Iterator[tuple[int, Value]]:
        """Gives each limb of the columns minus quotient * p. `overflow` is a limb above them."""
        previous = None
        for index, limb in enumerate(self.balanced(-self.field.modulus)):
            column = fill(index)
            column.add_product(quotient, limb)
            column.close(previous)
            if index < self.field.limbs - 1:
                column.normalize()
            else:
                column.join(overflow)
            yield index, column.limb().value
            previous = column


class Column:
    """A sum of products. It is the high sum minus its offset, plus the low sum."""

    def __init__(self, routine: Routine, start: Limb | None = None) -> None:
        self._routine, self._program = routine, routine.program
        self._offset = routine.constants[_ROUNDER * routine.radix].value
        self._high = Limb(self._offset, 0)
        self._low = start

    def limb(self) -> Limb:
        assert self._low
        return self._low

    def _raise_high(self, value: Value, growth: float) -> Value:
        """Replaces the high sum, and returns the old one minus the new one."""
        decrease = self._program.sub(self._high.value, value)
        self._high = Limb(value, self._high.bound + growth + self._routine.radix)
        _require(self._high.bound < _EXACT / 4 * self._routine.radix)
        return decrease

    def _add_low(self, value: Value, bound: float) -> None:
        if self._low:
            value, bound = self._program.add(self._low.value, value), self._low.bound + bound
        _require(bound <= _EXACT)
        self._low = Limb(value, bound)

    def add_product(self, a: Limb, b: Limb) -> None:
        with self._program.together(opens=self._high.value == self._offset):
            high = self._program.fmadd(a.value, b.value, self._high.value)
            decrease = self._raise_high(high, a.bound * b.bound)
            self._add_low(self._program.fmadd(a.value, b.value, decrease), self._routine.radix / 2)

    def _carry_onto(self, value: Value, bound: float) -> Limb:
        """The high sum as a limb of the next column, plus `value` and the rounder."""
        routine = self._routine
        scale = routine.constants[1 / routine.radix].value
        carried = self._program.fmadd(self._high.value, scale, value)
        return Limb(carried, bound + self._high.bound / routine.radix)

    def carry(self) -> Limb:
        return self._carry_onto(self._routine.constants[-_ROUNDER].value, 0)

    def close(self, previous: Column | None) -> None:
        """Takes the carry of the column before. The first way makes it wait less for that."""
        low = self.limb()
        if previous and low.bound + _ROUNDER <= _EXACT:
            lowered = self._program.sub(low.value, self._routine.constants[_ROUNDER].value)
            with self._program.together(opens=-1):
                self._low = previous._carry_onto(lowered, low.bound)
            return
        with self._program.together(opens=-1):
            self._program.wait_for(low.value)
            if previous:
                carry = previous.carry()
                self._add_low(carry.value, carry.bound)

    def normalize(self) -> None:
        """Moves all but a balanced limb from the low sum to the high one."""
        low = self.limb()
        with self._program.together():
            decrease = self._raise_high(self._program.add(self._high.value, low.value), low.bound)
            self._low = Limb(self._program.add(low.value, decrease), self._routine.radix / 2)

    def join(self, overflow: Limb | None) -> None:
        """Moves everything to the low sum. The top column's total is small, so this is exact."""
        program, high = self._program, self._high.value
        with program.together():
            if overflow:
                radix = self._routine.constants[self._routine.radix]
                high = program.fmadd(overflow.value, radix.value, high)
            self._add_low(program.sub(high, self._offset), 0)

"""Products of four field elements at once. src/field/lanes_avx2.h has the contracts.

An operand is an array of signed limbs, each a vector of four doubles. A product of two limbs does
not fit a double, so each column of a product is two sums. Its high sum starts at a large offset,
which makes a fused multiply-add round it to a multiple of the limb radix. A second one recovers
what that rounding lost, for the low sum. The upper limbs of the product are then folded into the
lower ones with multiples of their weights modulo p, and an estimated multiple of p is subtracted.

Every value carries a bound on its magnitude, which proves here that no step loses a bit.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from assembly import Listing
from parameters import Field
from vector_program import Memory, Program, Value

TIGHT_VALUE = 2  # The bound on a tight vector, in multiples of p.
ADDEND_WEIGHT = 4
_EXACT = 2.0**53  # Integers up to this are doubles.
_ROUNDER = 1.5 * 2.0**52  # Adding it rounds to an integer.
_ARGUMENTS = ["rsi", "rdx", "rcx", "r8"]


def product_budget(field: Field) -> int:
    """The most that the weights of a product's operands may multiply to."""
    return 4 if field.limb_bits > 43 else 16


def factor_budget(field: Field) -> int:
    """The most weight that a vector may have when it is multiplied by a factor."""
    return 1 if field.limb_bits > 43 else 16


class _OutOfRangeError(Exception):
    pass


def _require(condition: bool) -> None:
    if not condition:
        raise _OutOfRangeError


@dataclass(frozen=True)
class _Limb:
    value: Value
    bound: float


class _Constants:
    """One field's table, to which rax points."""

    def __init__(self) -> None:
        self._offsets: dict[float, int] = {}

    def __getitem__(self, number: float) -> _Limb:
        offset = self._offsets.setdefault(number, 32 * len(self._offsets))
        return _Limb(Memory(f"rax + {offset}"), abs(number))

    def words(self) -> list[int]:
        bits = (struct.pack("<d", number) for number in self._offsets)
        return [int.from_bytes(word, "little") for word in bits for _ in range(4)]


class _Routine:
    def __init__(self, field: Field, constants: _Constants) -> None:
        self.field = field
        self.constants = constants
        self.program = Program()
        self.radix = 2.0**field.limb_bits
        self.operands: list[list[Memory]] = []

    def operand(self, weight: int) -> list[_Limb]:
        """The next argument, which is a sum of so many tight vectors."""
        field, pointer = self.field, _ARGUMENTS[len(self.operands)]
        limbs = [Memory(f"{pointer} + {32 * i}") for i in range(field.limbs)]
        top = TIGHT_VALUE * field.to_limbs(field.modulus)[-1] + 2
        self.operands.append(limbs)
        bounds = [self.radix / 2] * (field.limbs - 1) + [top]
        return [_Limb(limb, weight * bound) for limb, bound in zip(limbs, bounds)]

    def balanced(self, value: int) -> list[_Limb]:
        return [self.constants[limb] for limb in self.field.to_signed_limbs(value)]

    def quotient(self, terms: list[tuple[_Limb, _Limb]], roundings: int) -> _Limb:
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
            return _Limb(program.sub(program.add(total, rounder), rounder), bound + TIGHT_VALUE)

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
        self, fill: Callable[[int], _Column], quotient: _Limb, overflow: _Limb | None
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


class _Column:
    """A sum of products. It is the high sum minus its offset, plus the low sum."""

    def __init__(self, routine: _Routine, start: _Limb | None = None) -> None:
        self._routine, self._program = routine, routine.program
        self._offset = routine.constants[_ROUNDER * routine.radix].value
        self._high = _Limb(self._offset, 0)
        self._low = start

    def limb(self) -> _Limb:
        assert self._low
        return self._low

    def _raise_high(self, value: Value, growth: float) -> Value:
        """Replaces the high sum, and returns the old one minus the new one."""
        decrease = self._program.sub(self._high.value, value)
        self._high = _Limb(value, self._high.bound + growth + self._routine.radix)
        _require(self._high.bound < _EXACT / 4 * self._routine.radix)
        return decrease

    def _add_low(self, value: Value, bound: float) -> None:
        if self._low:
            value, bound = self._program.add(self._low.value, value), self._low.bound + bound
        _require(bound <= _EXACT)
        self._low = _Limb(value, bound)

    def add_product(self, a: _Limb, b: _Limb) -> None:
        with self._program.together(opens=self._high.value == self._offset):
            high = self._program.fmadd(a.value, b.value, self._high.value)
            decrease = self._raise_high(high, a.bound * b.bound)
            self._add_low(self._program.fmadd(a.value, b.value, decrease), self._routine.radix / 2)

    def _carry_onto(self, value: Value, bound: float) -> _Limb:
        """The high sum as a limb of the next column, plus `value` and the rounder."""
        routine = self._routine
        scale = routine.constants[1 / routine.radix].value
        carried = self._program.fmadd(self._high.value, scale, value)
        return _Limb(carried, bound + self._high.bound / routine.radix)

    def carry(self) -> _Limb:
        return self._carry_onto(self._routine.constants[-_ROUNDER].value, 0)

    def close(self, previous: _Column | None) -> None:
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
            self._low = _Limb(self._program.add(low.value, decrease), self._routine.radix / 2)

    def join(self, overflow: _Limb | None) -> None:
        """Moves everything to the low sum. The top column's total is small, so this is exact."""
        program, high = self._program, self._high.value
        with program.together():
            if overflow:
                radix = self._routine.constants[self._routine.radix]
                high = program.fmadd(overflow.value, radix.value, high)
            self._add_low(program.sub(high, self._offset), 0)


_Terms = list[tuple[int, _Limb, _Limb]]  # Each product of limbs, with its column.


def _product_terms(a: list[_Limb], b: list[_Limb]) -> _Terms:
    return [(i + j, x, y) for i, x in enumerate(a) for j, y in enumerate(b)]


def _square_terms(routine: _Routine, a: list[_Limb]) -> _Terms:
    doubled = {
        j: _Limb(routine.program.add(x.value, x.value), 2 * x.bound) for j, x in enumerate(a) if j
    }
    squares = [(2 * i, x, x) for i, x in enumerate(a)]
    return squares + [(i + j, x, y) for i, x in enumerate(a) for j, y in doubled.items() if i < j]


def _reduce(
    routine: _Routine, terms: _Terms, addend: list[_Limb], first_early: int, normalizes: bool
) -> None:
    """Columns from `first_early` up are summed first, since the folding and the quotient need
    them. The others fill the time that those take to finish."""
    field, count = routine.field, routine.field.limbs
    p, bits = field.modulus, field.limb_bits

    def product_column(index: int) -> _Column:
        column = _Column(routine, addend[index] if index < len(addend) else None)
        for _, a, b in (term for term in terms if term[0] == index):
            column.add_product(a, b)
        return column

    limbs: dict[int, _Limb] = {}
    previous = None
    for index in range(first_early, 2 * count - 1):
        column = product_column(index)
        column.close(previous)
        if index == count or (index > count and normalizes):
            column.normalize()
        limbs[index], previous = column.limb(), column
    limbs[2 * count - 1] = column.carry()

    weights = {index: 1 << (bits * index) for index in (count - 1, count)}
    folds = {i: (pow(2, bits * i, p) + p // 2) % p - p // 2 for i in range(count + 1, 2 * count)}
    ratios = [(limbs[i], routine.constants[weight / p]) for i, weight in (weights | folds).items()]

    def fill(index: int) -> _Column:
        column = _Column(routine, limbs[index]) if index in limbs else product_column(index)
        for i, weight in folds.items():
            column.add_product(limbs[i], routine.balanced(weight)[index])
        return column

    for index, limb in routine.finish(fill, routine.quotient(ratios, roundings=1), limbs[count]):
        routine.store(index, limb)


def _mul(routine: _Routine) -> _Terms:
    return _product_terms(routine.operand(product_budget(routine.field)), routine.operand(1))


def _sqr(routine: _Routine) -> _Terms:
    return _square_terms(routine, routine.operand(round(product_budget(routine.field) ** 0.5)))


def _mul_sum(routine: _Routine) -> _Terms:
    weight = product_budget(routine.field) // 2
    return [
        t for _ in range(2) for t in _product_terms(routine.operand(weight), routine.operand(1))
    ]


def _sqr_sum(routine: _Routine) -> _Terms:
    weight = int((product_budget(routine.field) / 2) ** 0.5)
    return [t for _ in range(2) for t in _square_terms(routine, routine.operand(weight))]


def _product(
    field: Field, constants: _Constants, find_terms: Callable[[_Routine], _Terms], adds: bool
) -> Program:
    """The cheapest arrangement that is exact."""
    for normalizes in (False, True):
        for first_early in range(field.limbs - 2, -1, -1):
            routine = _Routine(field, constants)
            terms = find_terms(routine)
            addend = routine.operand(ADDEND_WEIGHT) if adds else []
            try:
                _reduce(routine, terms, addend, first_early, normalizes)
            except _OutOfRangeError:
                continue
            return routine.program
    raise _OutOfRangeError


def _product_with_factor(
    field: Field, constants: _Constants, is_shared: bool = True, is_butterfly: bool = False
) -> Program:
    """Multiplies by a constant w, given w * 2^(limb_bits * i) mod p for each limb i, and that
    divided by p. The sum of limb i times entry i needs no folding. If the lanes share w, its
    entries are doubles below p. Otherwise they are tight vectors."""
    routine, count = _Routine(field, constants), field.limbs
    weight = factor_budget(field) if is_shared else 1
    # Every column reads every limb, and the output may take their place meanwhile.
    limbs = [_Limb(routine.program.load(x.value), x.bound) for x in routine.operand(weight)]

    def entries(row: int, bound: float) -> list[tuple[_Limb, _Limb]]:
        offsets = ((8 if is_shared else 32) * (row * count + i) for i in range(count))
        places = (Memory(f"rdx + {offset}", is_broadcast=is_shared) for offset in offsets)
        return [(limb, _Limb(place, bound)) for limb, place in zip(limbs, places)]

    def fill(index: int) -> _Column:
        column = _Column(routine)
        for limb, entry in entries(index, routine.radix / 2):
            column.add_product(limb, entry)
        return column

    quotient = routine.quotient(entries(count, 1 if is_shared else TIGHT_VALUE), roundings=4)
    for index, limb in routine.finish(fill, quotient, None):
        (routine.store_butterfly if is_butterfly else routine.store)(index, limb)
    return routine.program


def emit_avx2(out: Listing, field: Field, is_scalar_field: bool) -> None:
    constants = _Constants()
    product = partial(_product, field, constants)
    programs = {
        "mul": product(_mul, adds=False),
        "sqr": product(_sqr, adds=False),
        "mul_factor": _product_with_factor(field, constants),
    }
    if is_scalar_field:
        programs["butterfly"] = _product_with_factor(field, constants, is_butterfly=True)
        programs["mul_factors"] = _product_with_factor(field, constants, is_shared=False)
    else:
        programs |= {
            "mul_add": product(_mul, adds=True),
            "sqr_add": product(_sqr, adds=True),
            "mul_sum": product(_mul_sum, adds=False),
            "sqr_sum": product(_sqr_sum, adds=False),
        }
    label = f".L{field.name}_limbs"
    out.constants(label, constants.words())
    for name, program in programs.items():
        with out.function(f"ph_{field.name}_avx2_{name}"):
            out.emit("lea", "rax", f"[rip + {label}]")
            program.emit(out, most_open=field.limbs // 2 + 1)

"""Products of four field elements at once. src/field/lanes_avx2.h has the contracts.

The upper limbs of a product are folded into the lower ones: each is multiplied by its weight modulo
p. A multiple of p, estimated in floating point, is subtracted meanwhile. Unlike Montgomery's
reduction, this has no long chain of steps, and gives a tight result whatever was added to it.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from assembly import Listing
from exact_sums import TIGHT_VALUE, Column, Constants, Limb, OutOfRangeError, Routine
from parameters import Field
from registers import Memory
from vector_program import Program, emit_steps, is_valid_order

ADDEND_WEIGHT = 4


def product_budget(field: Field) -> int:
    """The most that the weights of a product's operands may multiply to."""
    return 4 if field.limb_bits > 43 else 16


def factor_budget(field: Field) -> int:
    """The most weight that a vector may have when it is multiplied by a factor."""
    return 1 if field.limb_bits > 43 else 16


_Terms = list[tuple[int, Limb, Limb]]  # Each product of limbs, with its column.


def _product_terms(a: list[Limb], b: list[Limb]) -> _Terms:
    return [(i + j, x, y) for i, x in enumerate(a) for j, y in enumerate(b)]


def _square_terms(routine: Routine, a: list[Limb]) -> _Terms:
    doubled = {
        j: Limb(routine.program.add(x.value, x.value), 2 * x.bound) for j, x in enumerate(a) if j
    }
    squares = [(2 * i, x, x) for i, x in enumerate(a)]
    return squares + [(i + j, x, y) for i, x in enumerate(a) for j, y in doubled.items() if i < j]


def _reduce(
    routine: Routine, terms: _Terms, addend: list[Limb], first_early: int, normalizes: bool
) -> None:
    """Columns from `first_early` up are summed first, since the folding and the quotient need
    them. The others fill the time that those take to finish."""
    field, count = routine.field, routine.field.limbs
    p, bits = field.modulus, field.limb_bits

    def product_column(index: int) -> Column:
        column = Column(routine, addend[index] if index < len(addend) else None)
        for _, a, b in (term for term in terms if term[0] == index):
            column.add_product(a, b)
        return column

    limbs: dict[int, Limb] = {}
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

    def fill(index: int) -> Column:
        column = Column(routine, limbs[index]) if index in limbs else product_column(index)
        for i, weight in folds.items():
            column.add_product(limbs[i], routine.balanced(weight)[index])
        return column

    for index, limb in routine.finish(fill, routine.quotient(ratios, roundings=1), limbs[count]):
        routine.store(index, limb)


def _mul(routine: Routine) -> _Terms:
    return _product_terms(routine.operand(product_budget(routine.field)), routine.operand(1))


def _sqr(routine: Routine) -> _Terms:
    return _square_terms(routine, routine.operand(round(product_budget(routine.field) ** 0.5)))


def _mul_sum(routine: Routine) -> _Terms:
    weight = product_budget(routine.field) // 2
    return [
        t for _ in range(2) for t in _product_terms(routine.operand(weight), routine.operand(1))
    ]


def _sqr_sum(routine: Routine) -> _Terms:
    weight = int((product_budget(routine.field) / 2) ** 0.5)
    return [t for _ in range(2) for t in _square_terms(routine, routine.operand(weight))]


def _product(
    field: Field, constants: Constants, find_terms: Callable[[Routine], _Terms], adds: bool
) -> Program:
    """The cheapest arrangement that is exact."""
    for normalizes in (False, True):
        for first_early in range(field.limbs - 2, -1, -1):
            routine = Routine(field, constants)
            terms = find_terms(routine)
            addend = routine.operand(ADDEND_WEIGHT) if adds else []
            try:
                _reduce(routine, terms, addend, first_early, normalizes)
            except OutOfRangeError:
                continue
            return routine.program
    raise OutOfRangeError


def _product_with_factor(
    field: Field, constants: Constants, is_shared: bool = True, is_butterfly: bool = False
) -> Program:
    """Multiplies by a constant w, given w * 2^(limb_bits * i) mod p for each limb i, and that
    divided by p. The sum of limb i times entry i needs no folding. If the lanes share w, its
    entries are doubles below p. Otherwise they are tight vectors."""
    routine, count = Routine(field, constants), field.limbs
    weight = factor_budget(field) if is_shared else 1
    # Every column reads every limb, and the output may take their place meanwhile.
    limbs = [Limb(routine.program.load(x.value), x.bound) for x in routine.operand(weight)]

    def entries(row: int, bound: float) -> list[tuple[Limb, Limb]]:
        offsets = ((8 if is_shared else 32) * (row * count + i) for i in range(count))
        places = (Memory(f"rdx + {offset}", is_broadcast=is_shared) for offset in offsets)
        return [(limb, Limb(place, bound)) for limb, place in zip(limbs, places)]

    def fill(index: int) -> Column:
        column = Column(routine)
        for limb, entry in entries(index, routine.radix / 2):
            column.add_product(limb, entry)
        return column

    quotient = routine.quotient(entries(count, 1 if is_shared else TIGHT_VALUE), roundings=4)
    for index, limb in routine.finish(fill, quotient, None):
        (routine.store_butterfly if is_butterfly else routine.store)(index, limb)
    return routine.program


def routines(field: Field, constants: Constants, is_scalar_field: bool) -> dict[str, Program]:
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
            "mul_sum_add": product(_mul_sum, adds=True),
            "sqr_sum": product(_sqr_sum, adds=False),
        }
    return programs


def order_path(field: Field, name: str) -> Path:
    """Where tune_order.py keeps its result. Fields with as many limbs have the same steps."""
    return Path(__file__).parent / "orders" / f"{name}_{field.limbs}.txt"


def choose_order(field: Field, name: str, program: Program) -> list[int]:
    path = order_path(field, name)
    if not path.exists():
        return program.schedule(most_open=field.limbs // 2 + 1)
    order = [int(index) for index in path.read_text().split()]
    if not is_valid_order(program.steps(), order):
        raise ValueError(f"{path} no longer fits its routine. Delete it, and run tune_order.py.")
    return order


def emit_avx2(out: Listing, field: Field, is_scalar_field: bool) -> None:
    constants = Constants()
    programs = routines(field, constants, is_scalar_field)
    label = f".L{field.name}_limbs"
    out.constants(label, constants.words())
    for name, program in programs.items():
        with out.function(f"ph_{field.name}_avx2_{name}"):
            out.emit("lea", "rax", f"[rip + {label}]")
            emit_steps(out, program.steps(), choose_order(field, name, program))

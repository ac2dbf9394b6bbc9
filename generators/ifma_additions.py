"""The two passes of a batch of affine additions, for eight additions at a time in AVX-512 IFMA.

src/kernel/affine_ifma.h has the contracts, and affine_template.c the formulas. The first routine
also extends the running product by the previous vector's norm, and the second finds the previous
vector's inverses. That keeps the multiplier busy while a routine's own products wait for each
other. A coordinate is a list of one number in G1, and of two in G2.
"""

from __future__ import annotations

from assembly import Listing
from ifma_numbers import Arithmetic, Constants, Number, Operand
from ifma_program import ARGUMENTS, emit_steps
from parameters import Field
from registers import Step

_PENDING, _SUMS, _ADDENDS, _NEGATE, _INVERSES, _NEXT_INVERSES = range(len(ARGUMENTS))
_UPCOMING = _NEGATE  # The seventh argument moves to this register, once the flags are in k1.
_LOOK_AHEAD = 24  # As in affine_lanes.h.


class _Pending:
    """The members of the `ifma_step` that is `index` places after the routine's own."""

    def __init__(self, f: Arithmetic, parts: int, index: int) -> None:
        first = index * 3 * parts
        self.earlier_norms = f.at(_PENDING, first, f.tight)
        self.x1 = [f.at(_PENDING, first + 1 + i, f.tight) for i in range(parts)]
        bound = 5 * f.field.modulus
        self.divisor = [f.at(_PENDING, first + 1 + parts + i, bound) for i in range(parts)]
        self.norm = self.divisor[0] if parts == 1 else f.at(_PENDING, first + 5, f.tight)


def _store_product(f: Arithmetic, place: Number, a: Number, b: Number) -> None:
    f.store(place, f.exact(f.products((f.operand(a), f.operand(b)))))


def _multiply(f: Arithmetic, a: list[Operand], b: list[Operand], minus_b1: Number) -> list[Number]:
    """A product in Fp2, given the negative of b's imaginary part too."""
    real = f.products((a[0], b[0]), (a[1], f.operand(minus_b1)))
    return [real, f.products((a[0], b[1]), (a[1], b[0]))]


def _find_divisors(f: Arithmetic, parts: int) -> None:
    own, before = _Pending(f, parts, 0), _Pending(f, parts, -1)
    _store_product(f, own.earlier_norms, before.norm, before.earlier_norms)
    divisor = []
    for i in range(parts):
        x1 = f.gather(_SUMS, i)
        f.store(own.x1[i], x1)
        divisor.append(f.exact(f.subtract(x1, f.gather(_ADDENDS, i))))
        f.store(own.divisor[i], divisor[i])
    if parts == 2:
        f.store(own.norm, f.exact(f.squares(*map(f.operand, divisor))))


def _find_slope(f: Arithmetic, own: _Pending, parts: int) -> tuple[list[Number], list[Number]]:
    """Returns the slope and y1."""
    inverse_norm = f.operand(f.at(_INVERSES, 0, f.tight))
    inverse = [inverse_norm]
    if parts == 2:  # This is then the conjugate of the divisor's inverse.
        inverse = [f.operand(f.products((f.operand(x), inverse_norm))) for x in own.divisor]
    y1, rise = [], []
    for i in range(parts):
        y1.append(f.gather(_SUMS, parts + i))
        y2 = f.gather(_ADDENDS, parts + i)
        rise.append(f.add(y1[i], f.blend(f.negate(y2), y2)))
    if parts == 1:
        return [f.products((inverse_norm, f.operand(rise[0])))], y1
    # Swapping the parts of one operand and of the result conjugates the other operand.
    swapped = [f.operand(x) for x in reversed(rise)]
    return [f.exact(x) for x in reversed(_multiply(f, inverse, swapped, f.negate(rise[0])))], y1


def _finish_sums(f: Arithmetic, parts: int) -> None:
    own, before = _Pending(f, parts, 0), _Pending(f, parts, -1)
    remaining = f.at(_INVERSES, 1, f.tight)
    slope, y1 = _find_slope(f, own, parts)
    factor = [f.operand(x) for x in slope]
    _store_product(f, f.at(_NEXT_INVERSES, 1, f.tight), before.norm, remaining)
    if parts == 1:
        square = [f.squares(factor[0])]
    else:
        square = [
            f.products((f.operand(f.add(*slope)), f.operand(f.subtract(*slope)))),
            f.products((f.operand(f.add(slope[0], slope[0])), factor[1])),
        ]
    x3 = [
        f.add(x, f.subtract(divisor, f.add(x1, x1)))
        for x, divisor, x1 in zip(square, own.divisor, own.x1)
    ]
    _store_product(f, f.at(_NEXT_INVERSES, 0, f.tight), before.earlier_norms, remaining)
    run = [f.operand(f.subtract(x1, x)) for x1, x in zip(own.x1, x3)]
    for i in range(parts):
        f.scatter(_SUMS, i, f.tighten(x3[i]))
    if parts == 1:
        y3_plus_y1 = [f.products((factor[0], run[0]))]
    else:
        y3_plus_y1 = _multiply(f, run, factor, f.negate(slope[1]))
    for i in range(parts):
        f.scatter(_SUMS, parts + i, f.tighten(f.subtract(y3_plus_y1[i], y1[i])))


def _prefetches(kind: str, arguments: list[int], first: int, point_bytes: int) -> list[Step]:
    return [
        Step(kind, (), immediates=(argument, index, offset))
        for index in range(first, first + 8)
        for argument in arguments
        for offset in range(0, point_bytes, 64)
    ]


def emit_additions(out: Listing, field: Field) -> None:
    constants: Constants = {}
    label = f".L{field.name}_ifma"
    for parts in (1, 2):
        size = 2 * parts * 8 * field.words
        for name, write in (("find_divisors", _find_divisors), ("finish_sums", _finish_sums)):
            arithmetic = Arithmetic(field, constants)
            write(arithmetic, parts)
            with out.function(f"ph_{field.name}_ifma_{name}_{parts}"):
                out.emit("lea", "rax", f"[rip + {label}]")
                if write is _finish_sums:
                    out.emit("vpmovzxbq", "zmm0", f"[{ARGUMENTS[_NEGATE]}]")
                    out.emit("vptestmq", "k1", "zmm0", "zmm0")
                    out.emit("mov", ARGUMENTS[_UPCOMING], "[rsp + 8]")
                    prefetches = _prefetches("prefetcht1", [_UPCOMING], 0, size)
                else:
                    prefetches = _prefetches("prefetcht0", [_SUMS, _ADDENDS], _LOOK_AHEAD, size)
                emit_steps(out, arithmetic.steps, prefetches)
                out.emit("vzeroupper")
    out.constants(label, (word for lanes in constants for word in lanes))

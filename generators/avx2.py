"""Montgomery products of four field elements at once. src/field/lanes_avx2.h has the contracts.

An operand is an array of ymm-sized limbs, one element to each 64-bit lane. Partial products pile up
in 64-bit columns without carries. These routines are assembly because they need all sixteen
registers, and compilers spill.
"""

from assembly import Listing
from parameters import Field

_ARGUMENTS = ["rsi", "rdx", "rcx", "r8"]
# Pointers are moved by this much, so that one-byte displacements reach eight limbs.
_SKEW = 128


class _Routine:
    """The registers and the open columns of one product."""

    def __init__(self, out: Listing, field: Field, operands: int) -> None:
        self.out = out
        self.field = field
        self.free = [f"ymm{i}" for i in range(15, 0, -1)]
        self.scratch = "ymm0"
        self.columns: dict[int, str] = {}
        self.mask = self.limb("rax", field.limbs + 1)
        out.emit("lea", "rax", f"[rip + .L{field.name}_limbs + {_SKEW}]")
        for pointer in ["rdi", *_ARGUMENTS[:operands]]:
            out.emit("sub", pointer, -_SKEW)

    @staticmethod
    def limb(pointer: str, index: int) -> str:
        return f"ymmword ptr [{pointer} {32 * index - _SKEW:+}]"

    def load(self, operand: str) -> str:
        register = self.free.pop()
        self.out.emit("vmovdqa", register, operand)
        return register

    def add_product(self, column: int, left: str, right: str, last_use: bool = False) -> None:
        """column += left * right. With `last_use`, the register `left` is given up."""
        if column in self.columns:
            self.out.emit("vpmuludq", self.scratch, left, right)
            self.out.emit("vpaddq", self.columns[column], self.columns[column], self.scratch)
            if last_use:
                self.free.append(left)
        else:
            self.columns[column] = left if last_use else self.free.pop()
            self.out.emit("vpmuludq", self.columns[column], left, right)

    def add_row(self, row: int, multiplier: str, pointer: str, first: int = 0) -> None:
        """Adds multiplier * operand from limb `first` up, and gives up `multiplier`."""
        for j in range(first, self.field.limbs):
            last = j == self.field.limbs - 1
            self.add_product(row + j, multiplier, self.limb(pointer, j), last)

    def add_square_row(self, row: int, pointer: str) -> None:
        """Adds limb `row` squared, and twice its products with the limbs above it."""
        multiplier = self.load(self.limb(pointer, row))
        is_top = row == self.field.limbs - 1
        self.add_product(2 * row, multiplier, multiplier, is_top)
        if not is_top:
            self.out.emit("vpaddq", multiplier, multiplier, multiplier)
            self.add_row(row, multiplier, pointer, row + 1)

    def carry(self, column: int) -> None:
        """Closes a column, moving its excess into the next."""
        register = self.columns.pop(column)
        self.out.emit("vpsrlq", register, register, self.field.limb_bits)
        if column + 1 in self.columns:
            self.out.emit("vpaddq", self.columns[column + 1], self.columns[column + 1], register)
            self.free.append(register)
        else:
            self.columns[column + 1] = register

    def cancel(self, column: int) -> str:
        """Returns m such that adding m * p clears the column, and adds the lowest limb of that."""
        multiple = self.free.pop()
        inverse = self.limb("rax", self.field.limbs)
        self.out.emit("vpmuludq", multiple, self.columns[column], inverse)
        self.out.emit("vpand", multiple, multiple, self.mask)
        self.add_product(column, multiple, self.limb("rax", 0))
        return multiple

    def fold(self, column: int) -> None:
        """Closes a column by adding its low bits, times 2^-limb_bits mod p, from the next one up.

        The dependency chain is half as long as with `cancel`, but the sum grows by a limb more, so
        the last two columns must be cancelled.
        """
        low = self.columns.pop(column)
        self.out.emit("vpsrlq", self.scratch, low, self.field.limb_bits)
        self.out.emit("vpand", low, low, self.mask)
        self.out.emit("vpaddq", self.columns[column + 1], self.columns[column + 1], self.scratch)
        self.add_row(column + 1, low, "r9")

    def store(self, column: int, index: int) -> None:
        if index == self.field.limbs - 1:
            self.out.emit("vmovdqa", self.limb("rdi", index), self.columns[column])
            return
        self.out.emit("vpand", self.scratch, self.columns[column], self.mask)
        self.out.emit("vmovdqa", self.limb("rdi", index), self.scratch)
        self.carry(column)


def _sum_of_products(out: Listing, field: Field, pairs: list[tuple[int, int]]) -> None:
    """Sums the products of the given pairs of arguments, under one interleaved reduction."""
    routine = _Routine(out, field, 1 + max(map(max, pairs)))
    out.emit("lea", "r9", f"[rip + .L{field.name}_fold + {_SKEW}]")
    for row in range(field.limbs):
        for left, right in pairs:
            if left == right:
                routine.add_square_row(row, _ARGUMENTS[left])
            else:
                multiplier = routine.load(routine.limb(_ARGUMENTS[right], row))
                routine.add_row(row, multiplier, _ARGUMENTS[left])
        if row < field.limbs - 2:
            routine.fold(row)
        else:
            multiple = routine.cancel(row)
            routine.carry(row)
            routine.add_row(row, multiple, "rax", 1)
    for index in range(field.limbs):
        routine.store(field.limbs + index, index)


def _product_with_factor(out: Listing, field: Field) -> None:
    """Multiplies by a constant w, given w * 2^(limb_bits * (i + 2)) mod p for each limb i.

    The sum of limb i times entry i is only two limbs too long, so two rows of reduction suffice.
    """
    routine = _Routine(out, field, 1)
    limbs = [routine.load(routine.limb("rsi", i)) for i in range(field.limbs)]
    multiples: list[str] = []
    for column in range(field.limbs + 2):
        for i, limb in enumerate(limbs if column < field.limbs else []):
            entry = f"dword ptr [rdx + {4 * (column * field.limbs + i)}]"
            out.emit("vpbroadcastd", routine.scratch, entry)
            routine.add_product(column, limb, routine.scratch)
        for row, multiple in enumerate(multiples):
            if column - row < field.limbs:
                routine.add_product(column, multiple, routine.limb("rax", column - row))
        if column > 2:
            routine.store(column - 1, column - 3)
        elif column > 0:
            routine.carry(column - 1)
        if column < 2:
            multiples.append(routine.cancel(column))
    routine.store(field.limbs + 1, field.limbs - 1)


def emit_avx2(out: Listing, field: Field, is_scalar_field: bool) -> None:
    bits = field.limb_bits
    constants = [*field.to_limbs(field.modulus), field.negated_inverse(bits), (1 << bits) - 1]
    folding = field.to_limbs(pow(2, -bits, field.modulus))
    for label, limbs in (("limbs", constants), ("fold", folding)):
        out.constants(f".L{field.name}_{label}", (limb for limb in limbs for _ in range(4)))
    routines = {"mul": [(0, 1)], "sqr": [(0, 0)]}
    if is_scalar_field:
        with out.function(f"ph_{field.name}_avx2_mul_factor"):
            _product_with_factor(out, field)
    else:
        routines |= {"mul_sum": [(0, 1), (2, 3)], "sqr_sum": [(0, 0), (1, 1)]}
    for name, pairs in routines.items():
        with out.function(f"ph_{field.name}_avx2_{name}"):
            _sum_of_products(out, field, pairs)

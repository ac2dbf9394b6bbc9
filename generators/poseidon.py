"""The constants of Filecoin's Poseidon, in the forms that src/circuit/poseidon.c takes."""

from collections.abc import Iterator
from itertools import islice

from parameters import CURVES

FIELD = CURVES[1].scalar
P = FIELD.modulus
HALF_FULL_ROUNDS = 4
PARTIAL_ROUNDS = {3: 55, 9: 57, 12: 57}  # By width, which is one more than the inputs.
RANDOMNESS_TAG = 1 << 40

Vector = list[int]
Matrix = list[Vector]


def _grain_bits(width: int) -> Iterator[int]:
    """The Poseidon paper's self-shrinking LFSR. Filecoin seeds it with S-box type 1."""
    fields = [(1, 2), (1, 4), (P.bit_length(), 12), (width, 12), (2 * HALF_FULL_ROUNDS, 10)]
    fields += [(PARTIAL_ROUNDS[width], 10), ((1 << 30) - 1, 30)]
    state = int("".join(f"{value:0{bits}b}" for value, bits in fields)[::-1], 2)

    def sixteen_steps() -> int:
        nonlocal state
        new = state ^ state >> 13 ^ state >> 23 ^ state >> 38 ^ state >> 51 ^ state >> 62
        state = state >> 16 | (new & 0xFFFF) << 64
        return new

    for _ in range(10):
        sixteen_steps()
    while True:
        pairs = sixteen_steps()
        yield from (pairs >> i + 1 & 1 for i in range(0, 16, 2) if pairs >> i & 1)


def _round_keys(width: int) -> Matrix:
    bits = _grain_bits(width)
    draws = iter(lambda: int("".join(map(str, islice(bits, P.bit_length()))), 2), None)
    keys = (draw for draw in draws if draw < P)
    return [list(islice(keys, width)) for _ in range(2 * HALF_FULL_ROUNDS + PARTIAL_ROUNDS[width])]


def _apply(matrix: Matrix, vector: Vector) -> Vector:
    return [sum(a * b for a, b in zip(row, vector)) % P for row in matrix]


def _multiply(left: Matrix, right: Matrix) -> Matrix:
    columns = [list(column) for column in zip(*right)]
    return [_apply(columns, row) for row in left]


def _identity(size: int) -> Matrix:
    return [[int(i == j) for j in range(size)] for i in range(size)]


def _invert(matrix: Matrix) -> Matrix:
    """Gauss-Jordan. No pivot of these matrices is zero, and `pow` would refuse one."""
    rows = [row + unit for row, unit in zip(matrix, _identity(len(matrix)))]
    for i in range(len(rows)):
        scale = pow(rows[i][i], -1, P)
        pivot = [value * scale % P for value in rows[i]]
        rows = [[(a - row[i] * b) % P for a, b in zip(row, pivot)] for row in rows]
        rows[i] = pivot
    return [row[len(rows) :] for row in rows]


def _moved_keys(mix: Matrix) -> Vector:
    """Every round's keys but the first, moved back to just after the S-boxes before them.

    A partial round keeps one key, and passes the rest further back.
    """
    keys, unmix = _round_keys(len(mix)), _invert(mix)
    last_partial = len(keys) - HALF_FULL_ROUNDS - 1
    moved = [_apply(unmix, round_keys) for round_keys in keys]
    for i in range(last_partial + 1, HALF_FULL_ROUNDS, -1):
        passed = _apply(unmix, [0, *moved[i][1:]])
        moved[i - 1] = [(a + b) % P for a, b in zip(moved[i - 1], passed)]
        del moved[i][1:]
    return keys[0] + [key for round_keys in moved[1:] for key in round_keys]


def _factor(mix: Matrix) -> tuple[Matrix, Vector]:
    """The matrix to apply before the partial rounds, and then each one's sparse matrix.

    A matrix is a sparse one after a dense one that leaves element 0 alone. The dense one commutes
    with a partial round's S-box, so it joins the matrix of the round before.
    """
    matrix = mix
    sparse: Vector = []
    for _ in range(PARTIAL_ROUNDS[len(mix)]):
        inner = [row[1:] for row in matrix[1:]]
        first_row = [matrix[0][0], *_multiply([matrix[0][1:]], _invert(inner))[0]]
        sparse = first_row + [row[0] for row in matrix[1:]] + sparse
        matrix = [mix[0], *_multiply(inner, mix[1:])]
    return matrix, sparse


def _linear_forms(mix: Matrix) -> list[tuple[int, Vector]]:
    """Each S-box input after the first round, then the hash, over the S-boxes' outputs.

    A form is the number of its first output, and the coefficients from there on.
    """
    width = len(mix)
    full, partial = [width] * HALF_FULL_ROUNDS, [1] * PARTIAL_ROUNDS[width]
    first, state = 0, mix
    forms = []
    for sboxes in full[1:] + partial + full:
        forms += [(first, form) for form in state[:sboxes]]
        if sboxes == width:
            first, state = first + len(state[0]), mix
        else:
            output = [0] * len(state[0]) + [1]
            state = _multiply(mix, [output] + [[*form, 0] for form in state[1:]])
    return [*forms, (first, state[1])]


def _scalar(value: int, radix: int) -> str:
    return "{{" + ", ".join(f"{word:#x}u" for word in FIELD.to_words(value * radix % P)) + "}}"


def _scalars(values: Vector, radix: int = FIELD.radix) -> str:
    kind = "ph_scalar" if radix == 1 else "ph_mont_scalar"
    return f"(const {kind}[]){{" + ",\n".join(_scalar(value, radix) for value in values) + "}"


def _parameters(width: int, tag: int = 0) -> str:
    """The default tag is that of a Merkle tree."""
    mix = [[pow(i + j + width, -1, P) for j in range(width)] for i in range(width)]
    keys = _moved_keys(mix)
    tag = tag or (1 << width - 1) - 1
    tag_output = (pow(tag + keys[0], 5, P) + keys[width]) % P
    mix_before_partial, sparse = _factor(mix)
    forms = []
    coefficients: Vector = []
    for first, form in _linear_forms(mix):
        forms.append(f"{{{first}, {len(form)}, {len(coefficients)}}}")
        coefficients += [form[0] * (tag_output if first == 0 else 1), *form[1:]]
    members = [
        f"{width}, {PARTIAL_ROUNDS[width]}, {_scalar(tag_output, FIELD.radix)}",
        _scalars(keys),
        _scalars([entry for row in mix for entry in row]),
        _scalars([entry for row in mix_before_partial for entry in row]),
        _scalars(sparse),
        "(const ph_linear_form[]){" + ", ".join(forms) + "}",
        _scalars(coefficients, radix=1),
    ]
    return "{" + ",\n".join(members) + "}"


def poseidon_header() -> str:
    modulus = ", ".join(f"{word:#x}u" for word in FIELD.to_words(P))
    tables = ",\n".join(map(_parameters, PARTIAL_ROUNDS))
    return (
        f"#pragma once\n#define POSEIDON_MODULUS_INIT {{{{{modulus}}}}}\n"
        f"static const ph_poseidon_parameters POSEIDON_PARAMETERS[] = {{{tables}}};\n"
        "static const ph_poseidon_parameters RANDOMNESS_PARAMETERS ="
        f" {_parameters(3, RANDOMNESS_TAG)};\n"
    )

"""Multiplying x by a cube root of unity multiplies a point by one modulo r: its eigenvalue."""

from c_text import braces, montgomery, numbers, plain
from parameters import Curve, split

HALF_BITS = 127  # As PH_HALF_BITS.


def _roots(curve: Curve) -> tuple[int, int]:
    """The root for G1 and its eigenvalue. In G2, that root's square has the same eigenvalue."""
    z = curve.seed
    if curve.is_bn:
        return 18 * z**3 + 18 * z**2 + 9 * z + 1, 36 * z**3 + 18 * z**2 + 6 * z + 1
    return (z**5 - 3 * z**4 + 3 * z**3 - z + 1) ** 2 % curve.base.modulus, -(z**2)


def _short_basis(r: int, eigenvalue: int) -> list[tuple[int, int]]:
    """Gauss's reduction of the pairs (a, b) for which a + b * eigenvalue is a multiple of r."""
    u, v = (r, 0), (-eigenvalue, 1)
    while True:
        norm = v[0] ** 2 + v[1] ** 2
        multiple = (2 * (u[0] * v[0] + u[1] * v[1]) + norm) // (2 * norm)
        u = (u[0] - multiple * v[0], u[1] - multiple * v[1])
        if u[0] ** 2 + u[1] ** 2 >= norm:
            return [u, v]
        u, v = v, u


def endomorphism_macros(curve: Curve) -> dict[str, object]:
    p, r = curve.base.modulus, curve.scalar.modulus
    root, eigenvalue = _roots(curve)
    assert (root**2 + root + 1) % p == 0 and (eigenvalue**2 + eigenvalue + 1) % r == 0
    u, v = basis = _short_basis(r, eigenvalue)
    determinant = u[0] * v[1] - u[1] * v[0]
    assert abs(determinant) == r
    # A scalar below 2^254 times a ratio errs by at most 1/8, beside the rounding.
    assert all(5 * (abs(a) + abs(b)) < 8 << HALF_BITS for a, b in zip(u, v))
    rows = []
    for vector, cofactor in zip(basis, (v[1], -u[1])):
        sign = 1 if cofactor * determinant > 0 else -1
        ratio = ((abs(cofactor) << 256) + r // 2) // r
        parts = braces(numbers(split(sign * part % (1 << 128), 64, 2)) for part in vector)
        rows.append(braces([numbers(split(ratio, 64, 3)), parts]))
    return {
        "CURVE_SPLIT_BASIS_INIT": braces(rows),
        "CURVE_EIGENVALUE_INIT": plain(curve.scalar, eigenvalue % r),
        "G1_CUBE_ROOT_INIT": montgomery(curve.base, root),
        "G2_CUBE_ROOT_INIT": montgomery(curve.base, root**2),
    }

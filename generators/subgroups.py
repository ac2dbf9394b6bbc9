"""Proves that the tests in src/curve/subgroup.h and lines.h accept exactly the subgroup of order r.

Each test asks whether f(e) sends a point to infinity, for an endomorphism e and a polynomial f.
On the whole curve e^2 = trace * e - degree, so f(e) is some a + b * e. Its product with its dual
is the integer a^2 + a * b * trace + b^2 * degree, which therefore annihilates every accepted point.
If that integer shares only r with the order of the curve, the test accepts nothing else.
"""

from math import gcd

from parameters import Curve


def _assert_exact(
    polynomial: list[int], trace: int, degree: int, eigenvalue: int, r: int, cofactor: int
) -> None:
    """The coefficients are lowest first. On the subgroup, e multiplies by `eigenvalue`."""
    a = b = 0
    for coefficient in reversed(polynomial):
        a, b = coefficient - b * degree, a + b * trace
    assert (a + b * eigenvalue) % r == 0, "the test refuses points of the subgroup"
    norm = a * a + a * b * trace + b * b * degree
    assert gcd(norm, cofactor) == 1, "the test may accept points outside the subgroup"
    assert cofactor % r != 0, "there are several subgroups of order r"


def assert_subgroup_tests_are_exact(curve: Curve) -> None:
    z, p, r = curve.seed, curve.base.modulus, curve.scalar.modulus
    cofactor, twist_cofactor = curve.cofactors
    if curve.is_bn:
        for polynomial in ([z + 1, z, z, -2 * z], [6 * z + 2, 1, -1, 1]):
            _assert_exact(polynomial, p + 1 - r, p, p, r, twist_cofactor)
        return
    _assert_exact([z * z, 1], -1, 1, -z * z, r, cofactor)
    _assert_exact([-z, 1], z + 1, p, p, r, twist_cofactor)

"""The C header of one curve's constants."""

from c_text import braces, header, montgomery, plain
from endomorphism import endomorphism_macros
from parameters import Curve, Fp2, split
from subgroups import assert_subgroup_tests_are_exact


def _multiply(a: Fp2, b: Fp2, p: int) -> Fp2:
    return (a[0] * b[0] - a[1] * b[1]) % p, (a[0] * b[1] + a[1] * b[0]) % p


def _power(base: Fp2, exponent: int, p: int) -> Fp2:
    result = (1, 0)
    for bit in f"{exponent:b}":
        result = _multiply(result, result, p)
        if bit == "1":
            result = _multiply(result, base, p)
    return result


def _signed_digits(value: int, largest: int) -> list[int]:
    """`value` in base 2, highest digit first, with few digits that are odd and the rest zero.

    No digit exceeds `largest` in size, which is one less than a power of two.
    """
    digits = []
    while value > 0:
        digit = (value + largest + 1) % (2 * largest + 2) - largest - 1 if value % 2 else 0
        digits.append(1 if value == 3 and largest == 1 else digit)
        value = (value - digits[-1]) // 2
    return digits[::-1]


def _seed_digits(seed: int) -> list[int]:
    """The digits that take the fewest products, counting those for the table of odd powers."""
    choices = (_signed_digits(abs(seed), largest) for largest in (1, 3, 7))
    return min(choices, key=lambda digits: sum(map(bool, digits)) + max(map(abs, digits)) // 2)


def _cofactor_macros(group: str, curve: Curve, cofactor: int) -> dict[str, object]:
    halves = (plain(curve.scalar, half) for half in split(cofactor, 256, 2))
    divisors = (d for d in range(2, cofactor + 1) if cofactor % d == 0)
    return {
        f"{group}_COFACTOR_INIT": braces(halves),
        f"{group}_LEAST_COFACTOR_PRIME_INIT": next(divisors, 0),
    }


def curve_header(curve: Curve) -> str:
    assert_subgroup_tests_are_exact(curve)
    field, p, xi = curve.base, curve.base.modulus, (curve.xi_real, 1)
    # BN254 has a divisive twist (b/xi), BLS12-381 a multiplicative one (b*xi).
    twist_b = _multiply((curve.b, 0), _power(xi, p * p - 2, p) if curve.is_bn else xi, p)
    frobenius = (_power(xi, k * (p - 1) // 6, p) for k in range(6))
    psi = (_power(xi, (k if curve.is_bn else -k) * (p - 1) // 6 % (p * p - 1), p) for k in (2, 3))
    seed_digits = _seed_digits(curve.seed)
    miller_digits = _signed_digits(6 * curve.seed + 2 if curve.is_bn else -curve.seed, 1)[1:]
    return header(
        {
            "CURVE_IS_BN": int(curve.is_bn),
            "CURVE_XI_REAL": curve.xi_real,
            "CURVE_SEED_DIGITS_INIT": braces(map(str, seed_digits)),
            "CURVE_SEED_LARGEST_DIGIT": max(map(abs, seed_digits)),
            "CURVE_MILLER_DIGITS_INIT": braces(map(str, miller_digits)),
            "CURVE_MILLER_LINES": len(miller_digits)
            + sum(map(bool, miller_digits))
            + 2 * curve.is_bn,
            "CURVE_FROBENIUS_INIT": braces(montgomery(field, *c) for c in frobenius),
            "G1_B_INIT": montgomery(field, curve.b),
            "G1_3B": 3 * curve.b,
            "G1_GENERATOR_INIT": braces(montgomery(field, c) for c in curve.g1),
            "G2_B_INIT": montgomery(field, *twist_b),
            "G2_3B_INIT": montgomery(field, *(3 * c for c in twist_b)),
            "G2_GENERATOR_INIT": braces(montgomery(field, *c) for c in curve.g2),
            "G2_PSI_INIT": braces(montgomery(field, *c) for c in psi),
            **_cofactor_macros("G1", curve, curve.cofactors[0]),
            **_cofactor_macros("G2", curve, curve.cofactors[1]),
            **endomorphism_macros(curve),
        }
    )

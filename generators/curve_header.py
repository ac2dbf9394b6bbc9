"""The C header of one curve's constants."""

from c_text import braces, header, montgomery, plain
from parameters import Curve, Fp2


def _multiply(a: Fp2, b: Fp2, p: int) -> Fp2:
    return (a[0] * b[0] - a[1] * b[1]) % p, (a[0] * b[1] + a[1] * b[0]) % p


def _power(base: Fp2, exponent: int, p: int) -> Fp2:
    result = (1, 0)
    for bit in f"{exponent:b}":
        result = _multiply(result, result, p)
        if bit == "1":
            result = _multiply(result, base, p)
    return result


def _signed_digits(value: int) -> str:
    """The non-adjacent form of `value` below its leading one, highest digit first."""
    digits = []
    while value > 1:
        digit = 2 - value % 4 if value % 2 and value != 3 else value % 2
        digits.append(digit)
        value = (value - digit) // 2
    return braces(str(digit) for digit in reversed(digits))


def curve_header(curve: Curve) -> str:
    field, p, xi = curve.base, curve.base.modulus, (curve.xi_real, 1)
    # BN254 has a divisive twist (b/xi), BLS12-381 a multiplicative one (b*xi).
    twist_b = _multiply((curve.b, 0), _power(xi, p * p - 2, p) if curve.is_bn else xi, p)
    frobenius = (_power(xi, k * (p - 1) // 6, p) for k in range(6))
    miller_count = 6 * curve.seed + 2 if curve.is_bn else -curve.seed
    return header(
        {
            "CURVE_IS_BN": int(curve.is_bn),
            "CURVE_XI_REAL": curve.xi_real,
            "CURVE_ORDER_INIT": plain(curve.scalar, curve.scalar.modulus),
            "CURVE_SEED_DIGITS_INIT": _signed_digits(abs(curve.seed)),
            "CURVE_MILLER_DIGITS_INIT": _signed_digits(miller_count),
            "CURVE_FROBENIUS_INIT": braces(montgomery(field, *c) for c in frobenius),
            "G1_B_INIT": montgomery(field, curve.b),
            "G1_3B_INIT": montgomery(field, 3 * curve.b),
            "G1_GENERATOR_INIT": braces(montgomery(field, c) for c in curve.g1),
            "G2_B_INIT": montgomery(field, *twist_b),
            "G2_3B_INIT": montgomery(field, *(3 * c for c in twist_b)),
            "G2_GENERATOR_INIT": braces(montgomery(field, *c) for c in curve.g2),
        }
    )

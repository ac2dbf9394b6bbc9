"""C headers of constants: one for each field and one for each curve."""

from collections.abc import Iterable
from dataclasses import replace

from parameters import Curve, Field, Fp2

RECIPROCAL_SHIFT = 48
IFMA_BITS = 52
# Beyond this, the top limb of BLS12-381's base field is too short to give a quotient.
LARGEST_VALUE_BUDGET = 4096


def _braces(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"


def _numbers(values: Iterable[int]) -> str:
    return _braces(f"{value:#x}u" for value in values)


def _plain(field: Field, value: int) -> str:
    return _braces([_numbers(field.to_words(value))])


def _montgomery(field: Field, *values: int) -> str:
    """An initialiser for an fp, or for an fp2 when given two values."""
    parts = [_plain(field, value * field.radix % field.modulus) for value in values]
    return parts[0] if len(parts) == 1 else _braces(parts)


def _header(macros: dict[str, object]) -> str:
    return "#pragma once\n" + _defines(macros)


def _defines(macros: dict[str, object]) -> str:
    return "".join(f"#define {name} {text}\n" for name, text in macros.items())


def _subtraction_bias(field: Field) -> list[int]:
    """3p, with limbs no smaller than those of any carried value below 2p."""
    limbs = field.to_limbs(3 * field.modulus)
    for i in range(field.limbs - 1):
        limbs[i] += 1 << field.limb_bits
        limbs[i + 1] -= 1
    assert all((1 << field.limb_bits) - 1 <= limb < 2 << field.limb_bits for limb in limbs[:-1])
    assert limbs[-1] >= field.to_limbs(2 * field.modulus)[-1]
    return limbs


def _lane_macros(field: Field, lanes: int) -> dict[str, object]:
    p, bits = field.modulus, field.limb_bits

    def splat(*limbs: int) -> str:
        return _braces(_numbers([limb] * lanes) for limb in limbs)

    def constant(value: int) -> str:
        return _numbers([value] * lanes)

    is_ifma = bits == IFMA_BITS
    shift = IFMA_BITS if is_ifma else RECIPROCAL_SHIFT
    reciprocal = (1 << shift) // (field.to_limbs(p)[-1] + 1)
    assert reciprocal < 1 << (IFMA_BITS if is_ifma else 32)
    folding_excess = 0 if is_ifma else field.lane_radix >> (bits - 1)
    return {
        "FV_LIMBS": field.limbs,
        "FV_LIMB_BITS": bits,
        "FV_VALUE_BUDGET": min((field.lane_radix - folding_excess) // p, LARGEST_VALUE_BUDGET),
        "FV_LIMB_BUDGET": 32 if is_ifma else ((1 << (64 - 2 * bits)) - 1) // field.limbs - 1,
        "FV_PRODUCT_FLOOR": 1 if is_ifma else 2,
        "FV_MASK_INIT": constant((1 << bits) - 1),
        "FV_INVERSE_INIT": constant(pow(p, -1, 1 << bits)),
        "FV_RECIPROCAL_INIT": constant(reciprocal),
        "FV_RECIPROCAL_SHIFT": shift,
        "FV_BIAS_INIT": splat(*_subtraction_bias(field)),
        "FV_COMPLEMENT_INIT": splat(*field.to_limbs(field.lane_radix - p)),
        "FV_MODULUS_AND_NEGATED_INVERSE_INIT": splat(
            *field.to_limbs(p), field.negated_inverse(bits)
        ),
        "FV_ENTER_INIT": splat(*field.to_limbs(field.lane_radix**2 // field.radix % p)),
        "FV_LEAVE_INIT": splat(*field.to_limbs(field.radix % p)),
        "FV_LIMB_RADIX_INIT": _montgomery(field, 1 << bits),
        "FV_LIMB_RADIX_SQUARED_INIT": _plain(field, 1 << 2 * bits),
    }


def field_header(field: Field) -> str:
    p = field.modulus
    assert 2 * p < field.radix
    scalar_macros = {
        "FP_SYMBOL(name)": f"ph_{field.name}_##name",
        "FP_WORDS": field.words,
        "FP_BITS": p.bit_length(),
        "FP_NEGATED_INVERSE": f"{field.negated_inverse(64):#x}u",
        "FP_MODULUS_INIT": _plain(field, p),
        "FP_ONE_INIT": _montgomery(field, 1),
        "FP_RADIX_INIT": _montgomery(field, field.radix),
        "FP_RADIX_SQUARED_INIT": _montgomery(field, field.radix**2),
    }
    ifma = _defines(_lane_macros(replace(field, limb_bits=IFMA_BITS), 8))
    avx2 = _defines(_lane_macros(field, 4))
    return f"{_header(scalar_macros)}#if PH_USE_IFMA\n{ifma}#else\n{avx2}#endif\n"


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
    return _braces(str(digit) for digit in reversed(digits))


def curve_header(curve: Curve) -> str:
    field, p, xi = curve.base, curve.base.modulus, (curve.xi_real, 1)
    # BN254 has a divisive twist (b/xi), BLS12-381 a multiplicative one (b*xi).
    twist_b = _multiply((curve.b, 0), _power(xi, p * p - 2, p) if curve.is_bn else xi, p)
    frobenius = (_power(xi, k * (p - 1) // 6, p) for k in range(6))
    miller_count = 6 * curve.seed + 2 if curve.is_bn else -curve.seed
    return _header(
        {
            "CURVE_IS_BN": int(curve.is_bn),
            "CURVE_XI_REAL": curve.xi_real,
            "CURVE_ORDER_INIT": _plain(curve.scalar, curve.scalar.modulus),
            "CURVE_SEED_DIGITS_INIT": _signed_digits(abs(curve.seed)),
            "CURVE_MILLER_DIGITS_INIT": _signed_digits(miller_count),
            "CURVE_FROBENIUS_INIT": _braces(_montgomery(field, *c) for c in frobenius),
            "G1_B_INIT": _montgomery(field, curve.b),
            "G1_3B_INIT": _montgomery(field, 3 * curve.b),
            "G1_GENERATOR_INIT": _braces(_montgomery(field, c) for c in curve.g1),
            "G2_B_INIT": _montgomery(field, *twist_b),
            "G2_3B_INIT": _montgomery(field, *(3 * c for c in twist_b)),
            "G2_GENERATOR_INIT": _braces(_montgomery(field, *c) for c in curve.g2),
        }
    )

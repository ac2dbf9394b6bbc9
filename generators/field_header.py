"""The C header of one field's constants."""

from collections.abc import Iterable
from dataclasses import replace

from avx2 import factor_budget, product_budget
from c_text import braces, defines, header, montgomery, numbers, plain
from ifma_numbers import LIMB_BITS, subtraction_bias, top_reciprocal
from parameters import Field

# Beyond this, the top limb of BLS12-381's base field is too short to give a quotient.
LARGEST_VALUE_BUDGET = 4096
# A limb of a butterfly's product is a sum of twelve halves of limb products, and a carry.
WIDE_LIMB = 13


def _ifma_macros(field: Field) -> dict[str, object]:
    p, bits = field.modulus, field.limb_bits

    def constant(value: int) -> str:
        return numbers([value] * 8)

    def splat(*limbs: int) -> str:
        return braces(map(constant, limbs))

    return {
        "FV_LIMBS": field.limbs,
        "FV_LIMB_BITS": bits,
        "FV_VALUE_BUDGET": min(field.lane_radix // p, LARGEST_VALUE_BUDGET),
        "FV_MASK_INIT": constant((1 << bits) - 1),
        "FV_INVERSE_INIT": constant(pow(p, -1, 1 << bits)),
        "FV_RECIPROCAL_INIT": constant(top_reciprocal(field)),
        "FV_BIAS_INIT": splat(*subtraction_bias(field, 3 * p, bound=2 * p, weight=1)),
        "FV_WIDE_LIMB": WIDE_LIMB,
        "FV_WIDE_BIAS_INIT": splat(*subtraction_bias(field, 6 * p, 599 * p // 100, WIDE_LIMB)),
        "FV_COMPLEMENT_INIT": splat(*field.to_limbs(field.lane_radix - p)),
        "FV_MODULUS_AND_NEGATED_INVERSE_INIT": splat(
            *field.to_limbs(p), field.negated_inverse(bits)
        ),
        "FV_ENTER_INIT": splat(*field.to_limbs(field.lane_radix**2 // field.radix % p)),
        "FV_ENTER_PLAIN_INIT": splat(*field.to_limbs(field.lane_radix**2 % p)),
        "FV_LEAVE_INIT": splat(*field.to_limbs(field.radix % p)),
        "FV_LIMB_RADIX_INIT": montgomery(field, 1 << bits),
        "FV_ENTERED_LIMB_RADIX_INIT": splat(*field.to_limbs((field.lane_radix << bits) % p)),
    }


def _doubles(values: Iterable[float]) -> str:
    return braces(float(value).hex() for value in values)


def _avx2_factor(field: Field, constant: int) -> str:
    p = field.modulus
    entries = [(constant << (field.limb_bits * i)) % p for i in range(field.limbs)]
    limbs = zip(*map(field.to_signed_limbs, entries))
    return braces([braces(map(_doubles, limbs)), _doubles(entry / p for entry in entries)])


def _avx2_macros(field: Field) -> dict[str, object]:
    p, bits = field.modulus, field.limb_bits
    return {
        "FV_LIMBS": field.limbs,
        "FV_LIMB_BITS": bits,
        "FV_BUDGET": product_budget(field),
        "FV_FACTOR_BUDGET": factor_budget(field),
        "FV_RECIPROCAL": ((1 << (bits * (field.limbs - 1))) / p).hex(),
        "FV_MODULUS_INIT": braces(_doubles([limb] * 4) for limb in field.to_signed_limbs(p)),
        "FV_ENTER_INIT": _avx2_factor(field, pow(field.radix, -1, p)),
        "FV_LEAVE_INIT": _avx2_factor(field, field.radix),
        "FV_LIMB_RADIX_FACTOR_INIT": _avx2_factor(field, 1 << bits),
        "FV_LIMB_RADIX_INIT": montgomery(field, 1 << bits),
    }


def field_header(field: Field) -> str:
    p = field.modulus
    assert 2 * p < field.radix
    scalar_macros = {
        "FP_SYMBOL(name)": f"ph_{field.name}_##name",
        "FP_WORDS": field.words,
        "FP_BITS": p.bit_length(),
        "FP_NEGATED_INVERSE": f"{field.negated_inverse(64):#x}u",
        "FP_MODULUS_INIT": plain(field, p),
        "FP_ONE_INIT": montgomery(field, 1),
        "FP_RADIX_INIT": montgomery(field, field.radix),
        "FP_RADIX_SQUARED_INIT": montgomery(field, field.radix**2),
    }
    ifma = defines(_ifma_macros(replace(field, limb_bits=LIMB_BITS)))
    avx2 = defines(_avx2_macros(field))
    return f"{header(scalar_macros)}#if PH_USE_IFMA\n{ifma}#else\n{avx2}#endif\n"

"""The C header of one field's constants."""

from dataclasses import replace

from c_text import braces, defines, header, montgomery, numbers, plain
from parameters import Field

RECIPROCAL_SHIFT = 48
IFMA_BITS = 52
# Beyond this, the top limb of BLS12-381's base field is too short to give a quotient.
LARGEST_VALUE_BUDGET = 4096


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
        return braces(numbers([limb] * lanes) for limb in limbs)

    def constant(value: int) -> str:
        return numbers([value] * lanes)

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
        "FV_LIMB_RADIX_INIT": montgomery(field, 1 << bits),
        "FV_LIMB_RADIX_SQUARED_INIT": plain(field, 1 << 2 * bits),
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
    ifma = defines(_lane_macros(replace(field, limb_bits=IFMA_BITS), 8))
    avx2 = defines(_lane_macros(field, 4))
    return f"{header(scalar_macros)}#if PH_USE_IFMA\n{ifma}#else\n{avx2}#endif\n"

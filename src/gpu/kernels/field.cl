/* The program's prime field, in LIMBS limbs of 32 bits. Elements are below p, and have the bytes
 * and the Montgomery radix of the host's. */
typedef struct __attribute__((aligned(16))) {
    u32 limb[LIMBS];
} fp;

CONSTANT u32 MODULUS[LIMBS] = MODULUS_INIT;
CONSTANT u32 MONTGOMERY_ONE[LIMBS] = ONE_INIT;
/* In BLS12-381's scalar field this is -1. If nvcc can see that, it negates instead of multiplying,
 * and then splits the wide multiply-adds of the reduction in two. */
OPAQUE_CONSTANT u32 NEGATED_INVERSE = NEGATED_INVERSE_INIT;

#define FOR_EACH_LIMB(i)                                                                           \
    UNROLL                                                                                         \
    for (int i = 0; i < LIMBS; i++)

/* On a CPU, inlined products take minutes to compile and gain nothing. */
#ifdef IS_ON_CPU
#define PRODUCT OUTLINED
#else
#define PRODUCT FUNCTION
#endif

/* A plain integer. */
FUNCTION fp fp_small(u32 value)
{
    fp r;
    FOR_EACH_LIMB (i)
        r.limb[i] = i == 0 ? value : 0;
    return r;
}

FUNCTION fp fp_modulus(void)
{
    fp r;
    FOR_EACH_LIMB (i)
        r.limb[i] = MODULUS[i];
    return r;
}

FUNCTION fp fp_one(void)
{
    fp r;
    FOR_EACH_LIMB (i)
        r.limb[i] = MONTGOMERY_ONE[i];
    return r;
}

FUNCTION bool fp_equals_small(fp a, u32 value)
{
    u32 difference = 0;
    FOR_EACH_LIMB (i)
        difference |= a.limb[i] ^ (i == 0 ? value : 0);
    return difference == 0;
}

FUNCTION fp limbs_add(fp a, fp b)
{
    u32 carry = 0;
    FOR_EACH_LIMB (i)
        a.limb[i] = chain_add(a.limb[i], b.limb[i], i == 0, &carry);
    return a;
}

/* Sets `is_negative` to all ones or to zero. */
FUNCTION fp limbs_sub(fp a, fp b, u32 *is_negative)
{
    u32 borrow = 0;
    FOR_EACH_LIMB (i)
        a.limb[i] = chain_sub(a.limb[i], b.limb[i], i == 0, &borrow);
    *is_negative = chain_sub(0, 0, false, &borrow);
    return a;
}

/* Accepts a value below 2p. */
FUNCTION fp fp_reduce_once(fp a)
{
    u32 is_negative;
    const fp less = limbs_sub(a, fp_modulus(), &is_negative);
    FOR_EACH_LIMB (i)
        a.limb[i] = is_negative ? a.limb[i] : less.limb[i];
    return a;
}

FUNCTION fp fp_add(fp a, fp b)
{
    return fp_reduce_once(limbs_add(a, b));
}

FUNCTION fp fp_sub(fp a, fp b)
{
    u32 is_negative;
    const fp difference = limbs_sub(a, b, &is_negative);
    fp correction;
    FOR_EACH_LIMB (i)
        correction.limb[i] = MODULUS[i] & is_negative;
    return limbs_add(difference, correction);
}

/* The value even + 2^32 * odd. Products of every other limb do not overlap, so each half takes its
 * share of a row in one chain. This split into even and odd limbs is the method of Supranational's
 * sppark. */
typedef struct {
    fp even;
    fp odd;
} staggered;

/* Adds `factor` times the limbs of `a` from number `from` up. With `has_pending`, `from` is zero,
 * and `pending` is first added at the lowest limb. The sum must stay below 2^(32 * LIMBS + 32), so
 * that nothing carries out of `odd`. */
FUNCTION staggered add_row(staggered t, fp a, int from, u32 factor, bool has_pending, u32 pending)
{
    const int first_odd = from | 1;
    const int first_even = (from + 1) & ~1;
    u32 carry = 0;
    if (has_pending)
        t.even.limb[0] = chain_add(t.even.limb[0], pending, true, &carry);
    UNROLL
    for (int i = 1; i < LIMBS; i += 2) {
        if (i >= first_odd)
            chain_mad(&t.odd.limb[i - 1], &t.odd.limb[i], a.limb[i], factor,
                      i == first_odd && !has_pending, &carry);
    }
    UNROLL
    for (int i = 0; i < LIMBS; i += 2) {
        if (i >= first_even)
            chain_mad(&t.even.limb[i], &t.even.limb[i + 1], a.limb[i], factor, i == first_even,
                      &carry);
    }
    if (first_even < LIMBS)
        t.odd.limb[LIMBS - 1] = chain_add(t.odd.limb[LIMBS - 1], 0, false, &carry);
    return t;
}

/* Montgomery's product, a limb of b at a time. Dropping the cleared limb swaps the two halves, and
 * leaves one limb over for the next row. The sum stays below 2^32 * 2p.
 *
 * For a square, `a` is twice b. Each row then multiplies one limb by itself and by twice the limbs
 * above it, so every product of two limbs is made once. The sum then stays below 2^32 * 3p. */
FUNCTION fp multiply_and_reduce(fp a, fp b, bool is_square)
{
    staggered t = {fp_small(0), fp_small(0)};
    u32 pending = 0;
    FOR_EACH_LIMB (row) {
        if (is_square) {
            a.limb[row] = b.limb[row];
            if (row + 1 < LIMBS)
                a.limb[(row + 1) % LIMBS] = b.limb[(row + 1) % LIMBS] << 1;
        }
        t = add_row(t, a, is_square ? row : 0, b.limb[row], !is_square && row > 0, pending);
        const u32 lowest = t.even.limb[0] + (is_square ? pending : 0);
        t = add_row(t, fp_modulus(), 0, lowest * NEGATED_INVERSE, is_square && row > 0, pending);
        const fp cleared = t.even;
        pending = cleared.limb[1];
        t.even = t.odd;
        FOR_EACH_LIMB (i)
            t.odd.limb[i] = i + 2 < LIMBS ? cleared.limb[(i + 2) % LIMBS] : 0;
    }
    fp shifted;
    FOR_EACH_LIMB (i)
        shifted.limb[i] = i == 0 ? pending : t.odd.limb[(i + LIMBS - 1) % LIMBS];
    return fp_add(t.even, shifted);
}

PRODUCT fp fp_mul(fp a, fp b)
{
    return multiply_and_reduce(a, b, false);
}

/* Only the base fields have room for 3p. */
#if GROUP > 0
PRODUCT fp fp_sqr(fp a)
{
    return multiply_and_reduce(limbs_add(a, a), a, true);
}
#endif

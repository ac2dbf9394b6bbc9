/* The program's prime field, in LIMBS limbs of 32 bits. Elements are below p, and have the bytes
 * and the Montgomery radix of the host's. */
typedef struct __attribute__((aligned(16))) {
    u32 limb[LIMBS];
} fp;

CONSTANT u32 MODULUS[LIMBS] = MODULUS_INIT;
CONSTANT u32 MONTGOMERY_ONE[LIMBS] = ONE_INIT;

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

/* Adds a * factor, and first `pending` at the lowest limb. The sum stays below 2^33 * p, so nothing
 * carries out of `odd`. */
FUNCTION staggered add_row(staggered t, fp a, u32 factor, bool has_pending, u32 pending)
{
    u32 carry = 0;
    if (has_pending)
        t.even.limb[0] = chain_add(t.even.limb[0], pending, true, &carry);
    UNROLL
    for (int i = 0; i < LIMBS; i += 2)
        chain_mad(&t.odd.limb[i], &t.odd.limb[i + 1], a.limb[i + 1], factor, i == 0 && !has_pending,
                  &carry);
    UNROLL
    for (int i = 0; i < LIMBS; i += 2)
        chain_mad(&t.even.limb[i], &t.even.limb[i + 1], a.limb[i], factor, i == 0, &carry);
    t.odd.limb[LIMBS - 1] = chain_add(t.odd.limb[LIMBS - 1], 0, false, &carry);
    return t;
}

/* Montgomery's product, a limb of b at a time. Dropping the cleared limb swaps the two halves, and
 * leaves one limb over for the next row. */
PRODUCT fp fp_mul(fp a, fp b)
{
    staggered t = {fp_small(0), fp_small(0)};
    u32 pending = 0;
    FOR_EACH_LIMB (row) {
        t = add_row(t, a, b.limb[row], row > 0, pending);
        t = add_row(t, fp_modulus(), t.even.limb[0] * NEGATED_INVERSE, false, 0);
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

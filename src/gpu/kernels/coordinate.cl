/* `coord`: the field of the program's group, which is Fp for G1 and Fp[i]/(i^2 + 1) for G2. */
CONSTANT u32 INVERTING_EXPONENT[LIMBS] = MODULUS_LESS_TWO_INIT;

/* Zero gives zero. */
FUNCTION fp fp_invert(fp a)
{
    fp power = fp_one();
    KEEP_ROLLED
    for (u32 bit = 0; bit < 32 * LIMBS; bit++) {
        if (INVERTING_EXPONENT[bit / 32] >> bit % 32 & 1)
            power = fp_mul(power, a);
        a = fp_sqr(a);
    }
    return power;
}

#if GROUP == 1

typedef fp coord;

#define coord_one fp_one
#define coord_zero() fp_small(0)
#define coord_is_zero(a) fp_equals_small(a, 0)
#define coord_add fp_add
#define coord_sub fp_sub
#define coord_mul fp_mul
#define coord_sqr fp_sqr
#define coord_invert fp_invert

#else

typedef struct {
    fp real;
    fp imaginary;
} coord;

FUNCTION coord coord_of(fp real, fp imaginary)
{
    const coord r = {real, imaginary};
    return r;
}

#define coord_one() coord_of(fp_one(), fp_small(0))
#define coord_zero() coord_of(fp_small(0), fp_small(0))

FUNCTION bool coord_is_zero(coord a)
{
    return fp_equals_small(a.real, 0) && fp_equals_small(a.imaginary, 0);
}

FUNCTION coord coord_add(coord a, coord b)
{
    return coord_of(fp_add(a.real, b.real), fp_add(a.imaginary, b.imaginary));
}

FUNCTION coord coord_sub(coord a, coord b)
{
    return coord_of(fp_sub(a.real, b.real), fp_sub(a.imaginary, b.imaginary));
}

/* Karatsuba's product. If inlined, an addition in G2 would overflow the instruction cache. */
OUTLINED coord coord_mul(coord a, coord b)
{
    const fp reals = fp_mul(a.real, b.real);
    const fp imaginaries = fp_mul(a.imaginary, b.imaginary);
    const fp sums = fp_mul(fp_add(a.real, a.imaginary), fp_add(b.real, b.imaginary));
    return coord_of(fp_sub(reals, imaginaries), fp_sub(sums, fp_add(reals, imaginaries)));
}

OUTLINED coord coord_sqr(coord a)
{
    const fp mixed = fp_mul(a.real, a.imaginary);
    return coord_of(fp_mul(fp_add(a.real, a.imaginary), fp_sub(a.real, a.imaginary)),
                    fp_add(mixed, mixed));
}

FUNCTION coord coord_invert(coord a)
{
    const coord conjugate = coord_of(a.real, fp_sub(fp_small(0), a.imaginary));
    return coord_mul(conjugate, coord_of(fp_invert(coord_mul(a, conjugate).real), fp_small(0)));
}

#endif

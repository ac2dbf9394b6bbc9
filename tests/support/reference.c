#include "support/reference.h"

typedef struct {
    big2 x;
    big2 y;
} coordinates;

static const big2 ZERO = {{{0}}, {{0}}};

static const struct {
    const char *p;
    const char *r;
} PRIMES[PH_CURVE_COUNT] = {
    {"0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47",
     "0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001"},
    {"0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf"
     "6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab",
     "0x73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001"},
};

big2 big2_add(big2 a, big2 b, big p)
{
    return (big2){mod_add(a.real, b.real, p), mod_add(a.imaginary, b.imaginary, p)};
}

big2 big2_sub(big2 a, big2 b, big p)
{
    return (big2){mod_sub(a.real, b.real, p), mod_sub(a.imaginary, b.imaginary, p)};
}

big2 big2_mul(big2 a, big2 b, big p)
{
    if (big_is_zero(a.imaginary) && big_is_zero(b.imaginary))
        return (big2){mod_mul(a.real, b.real, p), BIG(0)};
    return (big2){mod_sub(mod_mul(a.real, b.real, p), mod_mul(a.imaginary, b.imaginary, p), p),
                  mod_add(mod_mul(a.real, b.imaginary, p), mod_mul(a.imaginary, b.real, p), p)};
}

static big norm(big2 a, big p)
{
    return mod_add(mod_mul(a.real, a.real, p), mod_mul(a.imaginary, a.imaginary, p), p);
}

big2 big2_div(big2 a, big2 b, big p)
{
    const big scale = mod_div(BIG(1), norm(b, p), p);
    const big2 inverse = {mod_mul(b.real, scale, p), mod_neg(mod_mul(b.imaginary, scale, p), p)};
    return big2_mul(a, inverse, p);
}

static bool big2_equal(big2 a, big2 b)
{
    return big_equal(a.real, b.real) && big_equal(a.imaginary, b.imaginary);
}

reference_group reference_group_of(ph_curve_id curve, ph_group_id group)
{
    const big p = big_from_text(PRIMES[curve].p);
    const big2 g1_b = {BIG(curve == PH_BN254 ? 3 : 4), BIG(0)};
    const big2 g2_b = curve == PH_BN254 ? big2_div(g1_b, (big2){BIG(9), BIG(1)}, p)
                                        : big2_mul(g1_b, (big2){BIG(1), BIG(1)}, p);
    const size_t words = ph_divide_up(big_bit_length(p), 64);
    const big radix = big_power_of_two(64 * words);
    return (reference_group){
        .p = p,
        .r = big_from_text(PRIMES[curve].r),
        .b = group == PH_G1 ? g1_b : g2_b,
        .words = words,
        .degree = group == PH_G1 ? 1 : 2,
        .radix = radix,
        .radix_inverse = mod_div(BIG(1), radix, p),
        .generator = ph_generator(ph_curves_portable[curve].group[group]),
    };
}

static coordinates unpack(const reference_group *group, ph_point point)
{
    big parts[2][2] = {0};
    for (size_t i = 0; i < 2 * group->degree; i++)
        parts[i / group->degree][i % group->degree] =
            mod_mul(big_from_words(&point.word[i * group->words], group->words),
                    group->radix_inverse, group->p);
    return (coordinates){{parts[0][0], parts[0][1]}, {parts[1][0], parts[1][1]}};
}

static ph_point pack(const reference_group *group, coordinates a)
{
    const big parts[2][2] = {{a.x.real, a.x.imaginary}, {a.y.real, a.y.imaginary}};
    ph_point point = {{0}};
    for (size_t i = 0; i < 2 * group->degree; i++)
        big_to_words(&point.word[i * group->words], group->words,
                     mod_mul(parts[i / group->degree][i % group->degree], group->radix, group->p));
    return point;
}

/* No curve here has a point of order two, so only infinity has y = 0. */
static coordinates add(coordinates a, coordinates b, big p)
{
    if (big2_equal(a.y, ZERO))
        return b;
    if (big2_equal(b.y, ZERO))
        return a;
    big2 slope;
    if (!big2_equal(a.x, b.x))
        slope = big2_div(big2_sub(b.y, a.y, p), big2_sub(b.x, a.x, p), p);
    else if (big2_equal(a.y, b.y))
        slope = big2_div(big2_mul((big2){BIG(3), BIG(0)}, big2_mul(a.x, a.x, p), p),
                         big2_add(a.y, a.y, p), p);
    else
        return (coordinates){ZERO, ZERO};
    const big2 x = big2_sub(big2_mul(slope, slope, p), big2_add(a.x, b.x, p), p);
    return (coordinates){x, big2_sub(big2_mul(slope, big2_sub(a.x, x, p), p), a.y, p)};
}

ph_point reference_add(const reference_group *group, ph_point a, ph_point b)
{
    return pack(group, add(unpack(group, a), unpack(group, b), group->p));
}

ph_point reference_negate(const reference_group *group, ph_point a)
{
    const coordinates point = unpack(group, a);
    return pack(group, (coordinates){point.x, big2_sub(ZERO, point.y, group->p)});
}

ph_point reference_multiply(const reference_group *group, ph_point a, big factor)
{
    const coordinates point = unpack(group, a);
    coordinates sum = {ZERO, ZERO};
    for (size_t bit = big_bit_length(factor); bit-- > 0;) {
        sum = add(sum, sum, group->p);
        if (factor.word[bit / 64] >> bit % 64 & 1)
            sum = add(sum, point, group->p);
    }
    return pack(group, sum);
}

ph_point reference_multiple(const reference_group *group, big logarithm)
{
    return reference_multiply(group, group->generator, logarithm);
}

static big2 y_squared(const reference_group *group, big2 x)
{
    return big2_add(big2_mul(big2_mul(x, x, group->p), x, group->p), group->b, group->p);
}

bool reference_is_on_curve(const reference_group *group, ph_point a)
{
    const coordinates point = unpack(group, a);
    return big2_equal(big2_mul(point.y, point.y, group->p), y_squared(group, point.x));
}

/* Both primes are 3 modulo 4. Gives nonsense for a value that is no square. */
static big real_root(big a, big p)
{
    return mod_pow(a, big_shift_down(big_add(p, BIG(1)), 2), p);
}

/* Right for half of the squares, which is enough for a search. */
static big2 guess_root(big2 a, big p)
{
    if (big_is_zero(a.imaginary))
        return (big2){real_root(a.real, p), BIG(0)};
    const big real = real_root(mod_div(big_add(a.real, real_root(norm(a, p), p)), BIG(2), p), p);
    return (big2){real, mod_div(a.imaginary, big_add(real, real), p)};
}

ph_point reference_torsion(const reference_group *group)
{
    for (;;) {
        big2 x = {big_uniform_below(group->p), BIG(0)};
        if (group->degree == 2)
            x.imaginary = big_uniform_below(group->p);
        const coordinates guess = {x, guess_root(y_squared(group, x), group->p)};
        if (reference_is_on_curve(group, pack(group, guess)))
            return reference_multiply(group, pack(group, guess), group->r);
    }
}

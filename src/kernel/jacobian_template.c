/* ph_jacobian_kernel, for one group and instruction set. */
#include "base/declassify.h"
#include "base/memory.h"
#include "kernel/jacobian_kernel.h"
#include "kernel/jacobian_lanes.h"

enum { WINDOW_BITS = 4, WINDOWS = 128 / WINDOW_BITS };
_Static_assert(MOST_ODD_MULTIPLES == 1 << (WINDOW_BITS - 1), "the table has every odd digit");

/* A vector of products that wait for the inversion of their Z. */
typedef struct {
    affine_lanes xy;
    cv_divisor z;
    fv earlier_norms; /* The product of those before this one's. */
} pending;

typedef struct {
    _Alignas(PH_CACHE_LINE) odd_multiples table;
    cv rotated_x[MOST_ODD_MULTIPLES];
    pending products[PH_MOST_SCALED / FV_LANES];
} workspace;

static const fp CUBE_ROOT = GROUP_CONSTANT(CUBE_ROOT);

/* Entries are `stride` bytes apart. This reads all, so that the cache shows nothing of the index.
 */
static void select_entry(cv *chosen, const cv *first, size_t stride, uint64_t index)
{
    FOR_EACH_PART (k) {
        fv part;
        fv_copy(&part, &first->part[k]);
        for (uint64_t i = 1; i < MOST_ODD_MULTIPLES; i++) {
            const cv *entry = (const cv *)((const uint8_t *)first + i * stride);
            fv_copy_lanes(&part, &entry->part[k], ph_mask(((i ^ index) - 1) >> 63) & FV_ALL_LANES);
        }
        fv_copy(&chosen->part[k], &part);
    }
}

/* The multiple for one window of one half, whose bits v stand for the digit 2v - 15. */
static void look_up(affine_lanes *chosen, const workspace *space, const ph_odd_halves *scalar,
                    size_t half, size_t window)
{
    const uint64_t bits = ph_words_bits(scalar->half[half], 2, window * WINDOW_BITS, WINDOW_BITS);
    const uint64_t is_negative = ~ph_mask(bits >> (WINDOW_BITS - 1));
    const uint64_t index = (bits ^ is_negative) % MOST_ODD_MULTIPLES;
    const odd_multiples *table = &space->table;
    if (half == 0)
        select_entry(&chosen->x, &table->entries[0].x, sizeof *table->entries, index);
    else
        select_entry(&chosen->x, space->rotated_x, sizeof *space->rotated_x, index);
    select_entry(&chosen->y, &table->entries[0].y, sizeof *table->entries, index);
    cv_negate_lanes(&chosen->y, is_negative & FV_ALL_LANES);
}

static void multiply(pending *product, const affine_lanes *point, const ph_odd_halves *scalar,
                     workspace *space)
{
    fv cube_root;
    fv_splat(&cube_root, &CUBE_ROOT);
    lanes_odd_multiples(&space->table, point, MOST_ODD_MULTIPLES);
    for (size_t i = 0; i < MOST_ODD_MULTIPLES; i++)
        cv_scale(&space->rotated_x[i], &space->table.entries[i].x, &cube_root);

    jacobian_lanes sum;
    affine_lanes term;
    cv run;
    for (size_t window = WINDOWS; window-- > 0;) {
        look_up(&term, space, scalar, 0, window);
        if (window == WINDOWS - 1)
            lanes_from_affine(&sum, &term);
        else
            lanes_add_affine(&sum, &term, &run);
        look_up(&term, space, scalar, 1, window);
        lanes_add_affine(&sum, &term, &run);
        for (int i = 0; i < WINDOW_BITS && window > 0; i++)
            lanes_double(&sum);
    }
    product->xy = sum.xy;
    cv_mul(&product->z.value, &sum.z, &space->table.z);
    cv_update_norm(&product->z);
}

/* By Fermat's theorem, because a Z reveals bits of the scalar, and fv_invert's time would show it.
 */
static void invert_secret(fv *a)
{
    fp exponent = {{2}};
    ph_words_sub(exponent.word, FP_MODULUS.word, exponent.word, FP_WORDS);
    const fv base = *a;
    for (size_t bit = FP_BITS - 1; bit-- > 0;) {
        fv_sqr(a, a);
        if (ph_words_bit(exponent.word, bit))
            fv_mul(a, a, &base);
    }
}

static void store(void *const *points, size_t count, const affine_lanes *a)
{
    for (size_t i = 0; i < AFFINE_PARTS; i++) {
        fp unused;
        fp *targets[FV_LANES];
        for (size_t lane = 0; lane < FV_LANES; lane++)
            targets[lane] = lane < count ? (fp *)points[lane] + i : &unused;
        fv left;
        fv_leave(&left, &(i < CV_PARTS ? &a->x : &a->y)->part[i % CV_PARTS]);
        ph_declassify(&left, sizeof left); /* The affine product is the public result. */
        fv_scatter(targets, &left);
    }
}

static void scale(void *const *points, size_t count, const ph_odd_halves *scalar, void *scratch)
{
    workspace *space = scratch;
    const size_t vectors = ph_divide_up(count, FV_LANES);
    cv one;
    cv_splat(&one, &COORD_ONE);
    fv norms = one.part[0];
    for (size_t i = 0; i < vectors; i++) {
        pending *product = &space->products[i];
        affine_lanes point;
        lanes_load(&point, (const void *const *)points + i * FV_LANES, count - i * FV_LANES);
        multiply(product, &point, scalar, space);
        product->earlier_norms = norms;
        fv_mul(&norms, cv_norm(&product->z), &norms);
    }
    invert_secret(&norms);
    fv half;
    fv_add(&half, &one.part[0], &one.part[0]);
    fv_reduce(&half, &half);
    fv_invert(&half, &half);
    for (size_t i = vectors; i-- > 0;) {
        pending *product = &space->products[i];
        fv inverse_norm;
        cv inverse;
        fv_mul(&inverse_norm, &product->earlier_norms, &norms);
        fv_mul(&norms, cv_norm(&product->z), &norms);
        cv_divide(&inverse, &one, &product->z, &inverse_norm);
        lanes_rescale(&product->xy, &product->xy, &inverse);
        cv_scale(&product->xy.y, &product->xy.y, &half);
        store(points + i * FV_LANES, count - i * FV_LANES, &product->xy);
    }
}

/* The rest tests the equations of curve/subgroup.h. No point of order r meets a case that the
 * formulas do not cover, so a Z of zero also shows that a point is outside the subgroup. */
#if CURVE_IS_BN && PH_GROUP == 1

static size_t find_outside_subgroup(const void *const *points, size_t count, void *scratch)
{
    (void)points, (void)scratch; /* The curve has prime order. */
    return count;
}

#else

/* Multiplies by |z|, for the curve's seed z. */
static void times_seed(jacobian_lanes *p, odd_multiples *table)
{
    static const int8_t digits[] = CURVE_SEED_DIGITS_INIT;
    lanes_odd_multiples(table, &p->xy, CURVE_SEED_LARGEST_DIGIT / 2 + 1);
    cv_mul(&table->z, &table->z, &p->z);
    lanes_from_affine(p, &table->entries[digits[0] / 2]);
    for (size_t i = 1; i < sizeof digits; i++) {
        lanes_double(p);
        if (digits[i] == 0)
            continue;
        cv run;
        affine_lanes term = table->entries[__builtin_abs(digits[i]) / 2];
        if (digits[i] < 0)
            cv_neg(&term.y, &term.y);
        lanes_add_affine(p, &term, &run);
    }
    cv_mul(&p->z, &p->z, &table->z);
}

#if PH_GROUP == 2
static void lanes_psi(jacobian_lanes *p)
{
    static const fp2 factors[2] = G2_PSI_INIT;
    cv *const coordinates[] = {&p->xy.x, &p->xy.y, &p->z};
    for (size_t i = 0; i < 3; i++) {
        cv factor;
        cv_splat(&factor, i < 2 ? &factors[i] : &FP2_ONE);
        fv_neg(&coordinates[i]->part[1], &coordinates[i]->part[1]);
        cv_mul(coordinates[i], coordinates[i], &factor);
    }
}
#endif

/* The lanes in which p + q is infinity, and neither Z is zero. It changes both. */
static unsigned opposite_lanes(jacobian_lanes *p, jacobian_lanes *q)
{
    cv run;
    cv rise;
    lanes_rescale(&p->xy, &p->xy, &q->z);
    cv_neg(&q->xy.y, &q->xy.y);
    lanes_chord(&run, &rise, p, &q->xy);
    return cv_zero_lanes(&run) & cv_zero_lanes(&rise) & ~cv_zero_lanes(&p->z) &
           ~cv_zero_lanes(&q->z);
}

static unsigned lanes_in_subgroup(const affine_lanes *point, odd_multiples *table)
{
    jacobian_lanes p;
    lanes_from_affine(&p, point);
    jacobian_lanes sum = p;
    times_seed(&sum, table);
#if CURVE_IS_BN
    /* P + zP + psi(zP) + psi^2(zP) - 2 psi^3(zP) = 0 */
    cv run;
    p = sum;
    lanes_add_affine(&sum, point, &run);
    for (int i = 0; i < 2; i++) {
        lanes_psi(&p);
        lanes_add(&sum, &p);
    }
    cv_neg(&p.xy.y, &p.xy.y);
    cv_reduce(&p.xy.y, &p.xy.y);
    lanes_psi(&p);
    lanes_double(&p);
#elif PH_GROUP == 2
    /* psi(P) - zP = 0 */
    lanes_psi(&p);
#else
    /* phi(P) + z^2 P = 0 */
    fv cube_root;
    fv_splat(&cube_root, &CUBE_ROOT);
    times_seed(&sum, table);
    cv_scale(&p.xy.x, &p.xy.x, &cube_root);
#endif
    return opposite_lanes(&sum, &p);
}

static size_t find_outside_subgroup(const void *const *points, size_t count, void *scratch)
{
    workspace *space = scratch;
    for (size_t i = 0; i < count; i += FV_LANES) {
        affine_lanes point;
        lanes_load(&point, points + i, count - i);
        const unsigned outside = ~lanes_in_subgroup(&point, &space->table) & FV_ALL_LANES;
        if (outside != 0)
            return i + (size_t)__builtin_ctz(outside);
    }
    return count;
}

#endif

const ph_jacobian_kernel PH_INSTANCE(ph_jacobian_kernel) = {
    .scratch_bytes = sizeof(workspace),
    .scale = scale,
    .find_outside_subgroup = find_outside_subgroup,
};

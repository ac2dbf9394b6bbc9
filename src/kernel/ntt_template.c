/* ph_ntt_kernel, for one field and instruction set.
 *
 * Every block runs the same decimation-in-time butterflies, whose sums grow slowly enough to need
 * at most one reduction. Loading or storing the rows in bit-reversed order gives the two kinds of
 * pass. */
#include "field/lanes.h"
#include "kernel/ntt_kernel.h"

enum { ROWS_AHEAD = 8 };
enum { A, B, C, SIDES };
/* If each butterfly adds 2 to the weight, rows are reduced at this level so that it stays at most
 * 11. */
enum { REDUCING_LEVEL = 6 };

/* Where one block's lanes are in the vector. */
typedef struct {
    fp *top[FV_LANES];
    uint64_t column[FV_LANES];
    unsigned log_stride;
} columns;

static void make_twiddles(void *twiddles, const ph_mont_scalar *first, const ph_mont_scalar *root,
                          size_t count)
{
    fp power = *(const fp *)first;
    for (size_t i = 0; i < count; i++) {
        fv_factor_init((fv_factor *)twiddles + i, &power);
        fp_mul(&power, &power, (const fp *)root);
    }
}

static fp power_from(const ph_squares *squares, uint64_t exponent)
{
    fp power = FP_ONE;
    for (; exponent != 0; exponent &= exponent - 1)
        fp_mul(&power, &power, (const fp *)&squares->to_the_2_to_the[__builtin_ctzll(exponent)]);
    return power;
}

static columns find_columns(const ph_ntt_pass *pass, size_t vector, uint64_t first)
{
    const uint64_t last = ph_power_of_two(pass->log_size - pass->log_rows) - 1;
    columns found = {.log_stride = pass->log_stride};
    for (size_t lane = 0; lane < FV_LANES; lane++) {
        const uint64_t column = ph_min(first + lane, last);
        const uint64_t matrix = column >> pass->log_stride;
        found.column[lane] = column - (matrix << pass->log_stride);
        found.top[lane] = (fp *)pass->vectors[vector] +
                          (matrix << (pass->log_rows + pass->log_stride)) + found.column[lane];
    }
    return found;
}

PH_INLINE void find_row(fp *places[FV_LANES], const columns *in, size_t row)
{
    PH_UNROLL
    for (size_t lane = 0; lane < FV_LANES; lane++)
        places[lane] = in->top[lane] + (row << in->log_stride);
}

PH_INLINE void load_row(fv *r, const columns *from, size_t row)
{
    fp *sources[FV_LANES];
    find_row(sources, from, row);
    fv_gather(r, (const fp *const *)sources);
}

PH_INLINE void store_row(const columns *to, size_t row, const fv *a, bool is_tight)
{
    fp *targets[FV_LANES];
    find_row(targets, to, row);
    if (is_tight)
        fv_scatter(targets, a);
    else
        fv_scatter_sum(targets, a);
}

/* Rows are too far apart for the hardware to foresee. */
PH_INLINE void prefetch_row(const columns *in, size_t row)
{
    PH_UNROLL
    for (size_t lane = 0; lane < FV_LANES; lane += 2)
        __builtin_prefetch(in->top[lane] + (row << in->log_stride));
}

/* `turned` is tight. */
PH_INLINE void butterfly(fv *low, fv *high, const fv *turned)
{
    fv difference;
    fv_sub(&difference, low, turned);
    fv_add(low, low, turned);
    fv_copy(high, &difference);
}

/* Joins two transforms of 2^(level - 1) rows. */
static void join_halves(fv *rows, unsigned level, const ph_ntt_direction *direction)
{
    const fv_factor *twiddles = direction->twiddles;
    const size_t half = ph_power_of_two(level - 1);
    const unsigned log_step = direction->log_twiddle_order - level;
    for (size_t i = 0; FV_BUTTERFLY_WEIGHT > 1 && level == REDUCING_LEVEL && i < half; i++)
        fv_reduce(&rows[i], &rows[i]);
    fv turned;
    fv_reduce(&turned, &rows[half]);
    butterfly(&rows[0], &rows[half], &turned);
    for (size_t i = 1; i < half; i++)
        fv_butterfly(&rows[i], &rows[half + i], &twiddles[i << log_step]);
}

/* Takes tight rows in bit-reversed order to their transform in natural order, with a weight of
 * at most 11. Each half is finished before the next is begun, so that most
 * levels run in the first-level cache. */
static void transform_block(fv *rows, unsigned log_rows, const ph_ntt_direction *direction)
{
    for (size_t end = 2; end <= ph_power_of_two(log_rows); end += 2) {
        butterfly(&rows[end - 2], &rows[end - 1], &rows[end - 1]);
        for (unsigned level = 2; end % ph_power_of_two(level) == 0; level++)
            join_halves(&rows[end - ph_power_of_two(level)], level, direction);
    }
}

/* Row k of a column c is multiplied by (shift * root^c)^k, where both are raised to the number of
 * matrices. `twiddles` starts as row 1's, and `ratio` takes it from each row to the next. */
static void start_twiddles(fv *twiddles, fv_factors *ratio, const ph_ntt_pass *pass,
                           const columns *in)
{
    const unsigned log_matrices = pass->log_size - pass->log_rows - pass->log_stride;
    const fp *step = (const fp *)&pass->direction->root.to_the_2_to_the[log_matrices];
    fp lanes[FV_LANES];
    for (size_t lane = 0; lane < FV_LANES; lane++) {
        if (lane > 0 && in->column[lane] == in->column[lane - 1] + 1) {
            fp_mul(&lanes[lane], &lanes[lane - 1], step);
            continue;
        }
        lanes[lane] = power_from(&pass->direction->root, in->column[lane] << log_matrices);
        if (pass->shift)
            fp_mul(&lanes[lane], &lanes[lane],
                   (const fp *)&pass->shift->to_the_2_to_the[log_matrices]);
    }
    fv_load(twiddles, lanes, FV_LANES);
    fv_enter(twiddles, twiddles);
    fv_factors_init(ratio, twiddles);
    /* Multiplying one by the ratio reduces it enough to multiply a row by. */
    fv_splat(twiddles, &FP_ONE);
    fv_mul_factors(twiddles, ratio);
}

static void load_reversed(fv *rows, const columns *from, unsigned log_rows)
{
    const size_t count = ph_power_of_two(log_rows);
    for (size_t i = 0; i < count; i++) {
        prefetch_row(from, (i + (size_t)2 * ROWS_AHEAD) & (count - 1));
        load_row(&rows[ph_reverse_bits(i, log_rows)], from, i);
    }
}

static void store_in_order(const columns *to, const fv *rows, unsigned log_rows)
{
    const size_t count = ph_power_of_two(log_rows);
    for (size_t i = 0; i < count; i++) {
        prefetch_row(to, (i + ROWS_AHEAD) & (count - 1));
        store_row(to, i, &rows[i], false);
    }
}

/* Transforms the blocks of `count` vectors and stores them. They share one run of twiddles. */
PH_INLINE void finish_split(const ph_ntt_pass *pass, const columns *places, fv *blocks,
                            size_t count)
{
    const unsigned log_rows = pass->log_rows;
    for (size_t i = 0; i < count; i++)
        transform_block(&blocks[i << log_rows], log_rows, pass->direction);
    fv twiddles;
    fv_factors ratio;
    if (pass->log_stride > 0)
        start_twiddles(&twiddles, &ratio, pass, places);
    for (size_t k = 0; k < ph_power_of_two(log_rows); k++) {
        const bool is_turned = k > 0 && pass->log_stride > 0;
        for (size_t i = 0; i < count; i++) {
            fv *row = &blocks[(i << log_rows) + k];
            prefetch_row(&places[i], ph_reverse_bits(k + ROWS_AHEAD, log_rows));
            if (is_turned)
                fv_mul(row, row, &twiddles);
            store_row(&places[i], ph_reverse_bits(k, log_rows), row, is_turned);
        }
        if (is_turned)
            fv_mul_factors(&twiddles, &ratio);
    }
}

static void split(const ph_ntt_pass *pass, uint64_t column, void *block)
{
    const columns place = find_columns(pass, 0, column);
    load_reversed(block, &place, pass->log_rows);
    finish_split(pass, &place, block, 1);
}

/* c is left with the scale of a product in the lanes, which merge_difference expects. */
static void split_product(const ph_ntt_pass *pass, uint64_t column, void *blocks)
{
    const size_t count = ph_power_of_two(pass->log_rows);
    const columns places[SIDES] = {find_columns(pass, A, column), find_columns(pass, B, column),
                                   find_columns(pass, C, column)};
    fv *a = blocks, *b = a + count, *c = b + count;
    load_reversed(a, &places[A], pass->log_rows);
    load_reversed(b, &places[B], pass->log_rows);
    for (size_t k = 0; k < count; k++)
        fv_mul(&c[k], &a[k], &b[k]);
    finish_split(pass, places, blocks, SIDES);
}

/* Loads the blocks of `count` vectors and transforms them. They share one run of twiddles. */
PH_INLINE void start_merge(const ph_ntt_pass *pass, const columns *places, fv *blocks, size_t count)
{
    const unsigned log_rows = pass->log_rows;
    fv twiddles;
    fv_factors ratio;
    start_twiddles(&twiddles, &ratio, pass, places);
    for (size_t k = 0; k < ph_power_of_two(log_rows); k++) {
        const size_t index = ph_reverse_bits(k, log_rows);
        for (size_t i = 0; i < count; i++) {
            fv *row = &blocks[(i << log_rows) + index];
            prefetch_row(&places[i], ph_reverse_bits(k + ROWS_AHEAD, log_rows));
            load_row(row, &places[i], index);
            if (k > 0)
                fv_mul(row, row, &twiddles);
        }
        if (k > 0)
            fv_mul_factors(&twiddles, &ratio);
    }
    for (size_t i = 0; i < count; i++)
        transform_block(&blocks[i << log_rows], log_rows, pass->direction);
}

static void merge(const ph_ntt_pass *pass, uint64_t column, void *block)
{
    const columns place = find_columns(pass, 0, column);
    start_merge(pass, &place, block, 1);
    store_in_order(&place, block, pass->log_rows);
}

/* A product in the lanes is the plain one times R^2 over the lane radix. This gives the factor that
 * undoes that, negated. */
static void find_negated_unscaling(fv_factor *factor)
{
    fv radix_ratio;
    fp constant;
    fv_load(&radix_ratio, &(fp){{1}}, 1);
    fv_enter(&radix_ratio, &radix_ratio);
    fv_store(&constant, &radix_ratio, 1);
    fp_neg(&constant, &constant);
    fv_factor_init(factor, &constant);
}

static void merge_difference(const ph_ntt_pass *pass, uint64_t column, void *blocks)
{
    const size_t count = ph_power_of_two(pass->log_rows);
    const columns places[SIDES] = {find_columns(pass, A, column), find_columns(pass, B, column),
                                   find_columns(pass, C, column)};
    fv *a = blocks, *b = a + count, *c = b + count;
    fv_factor unscaling;
    find_negated_unscaling(&unscaling);
    start_merge(pass, places, blocks, SIDES);
    for (size_t k = 0; k < count; k++) {
        fv_reduce(&a[k], &a[k]);
        fv_reduce(&b[k], &b[k]);
        fv_mul(&a[k], &a[k], &b[k]);
    }
    for (size_t k = 0; k < count; k++) {
        prefetch_row(&places[A], (k + ROWS_AHEAD) & (count - 1));
        fv_sub(&c[k], &c[k], &a[k]);
        fv_mul_factor(&c[k], &c[k], &unscaling);
        store_row(&places[A], k, &c[k], true);
    }
}

/* Scales the rows, and puts them in bit-reversed order. */
static void scale_rows(fv *rows, unsigned log_rows, const fv_factor *scales)
{
    for (size_t k = 0; k < ph_power_of_two(log_rows); k++) {
        const size_t partner = ph_reverse_bits(k, log_rows);
        if (partner < k)
            continue;
        fv scaled;
        fv_mul_factor(&scaled, &rows[k], &scales[k]);
        if (partner > k)
            fv_mul_factor(&rows[k], &rows[partner], &scales[partner]);
        fv_copy(&rows[partner], &scaled);
    }
}

static void turn(const ph_ntt_pass *pass, const ph_ntt_turn *by, uint64_t column, void *block)
{
    fv *rows = block;
    const columns place = find_columns(pass, 0, column);
    load_reversed(rows, &place, pass->log_rows);
    transform_block(rows, pass->log_rows, pass->direction);
    scale_rows(rows, pass->log_rows, by->scales);
    transform_block(rows, pass->log_rows, by->forward);
    store_in_order(&place, rows, pass->log_rows);
}

static void multiply(ph_mont_scalar *out, const ph_mont_scalar *a, const ph_mont_scalar *b,
                     size_t count)
{
    for (size_t i = 0; i < count; i += FV_LANES) {
        fv product;
        fv right;
        fv_load(&product, (const fp *)&a[i], count - i);
        fv_load(&right, (const fp *)&b[i], count - i);
        fv_enter(&product, &product);
        fv_mul(&product, &right, &product);
        fv_store((fp *)&out[i], &product, count - i);
    }
}

/* Stores (a - b) * factor. `a` is tight, and is changed. */
PH_INLINE void store_difference(ph_scalar *out, fv *a, const ph_mont_scalar *b, size_t count,
                                const fv_factor *factor)
{
    fv other;
    fv_load(&other, (const fp *)b, count);
    fv_sub(a, a, &other);
    fv_mul_factor(&other, a, factor);
    fv_store((fp *)out, &other, count);
}

static void subtract_to_plain(ph_scalar *out, const ph_mont_scalar *a, const ph_mont_scalar *b,
                              size_t count)
{
    fv_factor to_plain;
    fv_factor_init(&to_plain, &(fp){{1}});
    for (size_t i = 0; i < count; i += FV_LANES) {
        fv value;
        fv_load(&value, (const fp *)&a[i], count - i);
        store_difference(&out[i], &value, &b[i], count - i, &to_plain);
    }
}

static void scale_and_subtract(ph_scalar *out, const ph_mont_scalar *a, const ph_mont_scalar *b,
                               size_t count, const ph_mont_scalar *first,
                               const ph_mont_scalar *ratio, const ph_mont_scalar *scale)
{
    fp lanes[FV_LANES];
    fp power = FP_ONE;
    for (size_t lane = 0; lane < FV_LANES; lane++) {
        fp_mul(&lanes[lane], &power, (const fp *)first);
        fp_mul(&power, &power, (const fp *)ratio);
    }
    fv powers;
    fv_factor step;
    fv_factor to_plain;
    fv_load(&powers, lanes, FV_LANES);
    fv_enter(&powers, &powers);
    fv_factor_init(&step, &power);
    fp_from_montgomery(&power, (const fp *)scale);
    fv_factor_init(&to_plain, &power);
    for (size_t i = 0; i < count; i += FV_LANES) {
        fv value;
        fv_load(&value, (const fp *)&a[i], count - i);
        fv_mul(&value, &value, &powers);
        fv_mul_factor(&powers, &powers, &step);
        store_difference(&out[i], &value, &b[i], count - i, &to_plain);
    }
}

const ph_ntt_kernel PH_INSTANCE(ph_ntt_kernel) = {
    .lanes = FV_LANES,
    .row_bytes = sizeof(fv),
    .twiddle_bytes = sizeof(fv_factor),
    .make_twiddles = make_twiddles,
    .split = split,
    .merge = merge,
    .turn = turn,
    .split_product = split_product,
    .merge_difference = merge_difference,
    .multiply = multiply,
    .subtract_to_plain = subtract_to_plain,
    .scale_and_subtract = scale_and_subtract,
};

/* The inner loops of the NTT, and arithmetic on whole vectors.
 *
 * A large transform is a few passes of small ones. A pass sees the vector as matrices of 2^log_rows
 * rows and 2^log_stride columns, and transforms each column. Neighbouring columns share a block,
 * one to a lane, so every butterfly has the same twiddle in all lanes. */
#ifndef PH_KERNEL_NTT_KERNEL_H
#define PH_KERNEL_NTT_KERNEL_H

#include "field/scalar.h"

/* A block of this many rows fits a second-level cache, and its sums fit the lanes' spare bits. */
enum { PH_NTT_MOST_LOG_ROWS = 10, PH_NTT_MOST_LOG_SIZE = 32 };

/* x, x^2, x^4, ...: any power of x is a product of a few of these. */
typedef struct {
    ph_mont_scalar to_the_2_to_the[PH_NTT_MOST_LOG_SIZE + 1];
} ph_squares;

/* A direction: the root of unity of the whole vector's order, or its inverse. */
typedef struct {
    ph_squares root;
    /* From make_twiddles: the first half of the powers of a root of order 2^log_twiddle_order. */
    const void *twiddles;
    unsigned log_twiddle_order;
} ph_ntt_direction;

typedef struct {
    ph_mont_scalar *vectors[3]; /* Most passes use only the first. */
    unsigned log_size;
    unsigned log_rows;
    unsigned log_stride;
    const ph_ntt_direction *direction;
    const ph_squares *shift; /* Optional. It makes a merge evaluate on the coset of this shift. */
} ph_ntt_pass;

/* What happens between an inverse transform and a forward one: row k of every matrix is multiplied
 * by entry k of `scales`, which is from make_twiddles. */
typedef struct {
    const ph_ntt_direction *forward;
    const void *scales;
} ph_ntt_turn;

/* Vectors hold reduced elements. A pass function does the
 * `lanes` columns from `column` on, or all if there are fewer, in a `block` of row_bytes a row. */
typedef struct {
    size_t lanes;
    size_t row_bytes;
    size_t twiddle_bytes;
    /* Entry i is first * root^i. */
    void (*make_twiddles)(void *twiddles, const ph_mont_scalar *first, const ph_mont_scalar *root,
                          size_t count);
    /* Run from the widest stride to stride 1, takes natural order to bit-reversed. */
    void (*split)(const ph_ntt_pass *pass, uint64_t column, void *block);
    /* Run from stride 1 to the widest, takes bit-reversed order to natural. */
    void (*merge)(const ph_ntt_pass *pass, uint64_t column, void *block);
    /* At stride 1: the last split, the turn and the first merge, without leaving the block. */
    void (*turn)(const ph_ntt_pass *pass, const ph_ntt_turn *turn, uint64_t column, void *block);
    /* The widest split and the widest merge of three vectors a, b and c, in three blocks side by
     * side. The first takes c to be a * b. The second stores only a * b - c, as plain values over
     * a.
     */
    void (*split_product)(const ph_ntt_pass *pass, uint64_t column, void *blocks);
    void (*merge_difference)(const ph_ntt_pass *pass, uint64_t column, void *blocks);

    /* In the rest, `out` may occupy the memory of an input. */
    void (*multiply)(ph_mont_scalar *out, const ph_mont_scalar *a, const ph_mont_scalar *b,
                     size_t count);
    void (*subtract_to_plain)(ph_scalar *out, const ph_mont_scalar *a, const ph_mont_scalar *b,
                              size_t count);
    /* out[i] = (a[i] * first * ratio^i - b[i]) * scale */
    void (*scale_and_subtract)(ph_scalar *out, const ph_mont_scalar *a, const ph_mont_scalar *b,
                               size_t count, const ph_mont_scalar *first,
                               const ph_mont_scalar *ratio, const ph_mont_scalar *scale);
} ph_ntt_kernel;

#endif

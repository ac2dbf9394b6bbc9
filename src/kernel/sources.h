/* Where the kernels get rows, scalars and points, a block at a time and from many threads at once.
 */
#ifndef PH_KERNEL_SOURCES_H
#define PH_KERNEL_SOURCES_H

#include "base/job.h"
#include "base/memory.h"
#include "curve/curve.h"

#include <assert.h>

/* Says that the scalars end in `runs` equal runs of `length` each. It is all zero if they are not
 * known to. An MSM may then take as much more memory as all but one of the runs would as scalars.
 */
typedef struct {
    uint64_t length;
    uint64_t runs;
} ph_repeating_tail;

/* `count` reduced scalars. A small value, which borrows what it was made from. */
typedef struct {
    void (*read)(const void *data, ph_scalar *out, uint64_t first, size_t count);
    const void *data;
    uint64_t offset;
    uint64_t count;
    ph_repeating_tail tail;
} ph_scalar_source;

static inline void ph_scalars_read(const ph_scalar_source *source, ph_scalar *out, uint64_t first,
                                   size_t count)
{
    assert(first <= source->count && count <= source->count - first);
    source->read(source->data, out, source->offset + first, count);
}

static inline ph_scalar_source ph_scalars_slice(ph_scalar_source source, uint64_t first,
                                                uint64_t count)
{
    assert(first <= source.count && count <= source.count - first);
    if (first + count < source.count || count < source.tail.runs * source.tail.length)
        source.tail = (ph_repeating_tail){0};
    source.offset += first;
    source.count = count;
    return source;
}

ph_scalar_source ph_scalars_dense(const ph_scalar *values, uint64_t count);

/* Values that are nearly all bits. The others are listed by rising index, and their bits unused. */
typedef struct {
    const uint64_t *bits;
    uint64_t count;
    const uint64_t *wide_indices;
    const ph_scalar *wide_values;
    size_t wide_count;
} ph_bit_values;

ph_scalar_source ph_scalars_from_bits(const ph_bit_values *values);
/* The inverse of that. It is null for any other source, and for a slice. */
const ph_bit_values *ph_scalars_as_bits(const ph_scalar_source *source);
/* How many of the wide values have an index below this one. */
size_t ph_wide_before(const ph_bit_values *values, uint64_t index);

/* A density mask: which wires have a point, in a key that leaves out the others. */
typedef struct {
    const uint64_t *mask;
    uint64_t length;
    uint64_t kept;
    ph_buffer ranks; /* For each word of the mask, the bits set before it. */
} ph_density;

/* Borrows `mask`, whose bits from `length` up are zero. */
ph_status ph_density_create(ph_density *density, const uint64_t *mask, uint64_t length,
                            ph_error *error);
void ph_density_free(ph_density *density);

typedef struct {
    ph_scalar_source all;
    const ph_density *density;
} ph_masked_values;

/* The scalars that the density keeps. If they have a repeating tail, the density repeats with it.
 */
ph_scalar_source ph_scalars_masked(const ph_masked_values *values);

/* Zeroed room for a, b and c of `count` rows from `first`. A side that is null is not wanted. */
typedef struct {
    ph_mont_scalar *side[3];
    uint64_t first;
    uint64_t count;
} ph_rows;

enum { PH_GROUP_ROWS = 64 };

/* Up to 64 rows, one in each bit. A side's value is low + 2 * high, with 3 standing for -1. */
typedef struct {
    struct {
        uint64_t low;
        uint64_t high;
    } side[3];
} ph_row_group;

typedef struct {
    uint64_t row;
    ph_mont_scalar side[3];
} ph_wide_row;

/* The first `count` rows of a source, for a back end that expands them itself. Each wide row
 * replaces what its group says. */
typedef struct {
    const ph_row_group *groups;
    uint64_t count;
    const ph_wide_row *wide;
    size_t wide_count;
    uint64_t end; /* The source's rows from this one on are zero. */
} ph_compact_rows;

/* Writes rows, on the job's threads. */
typedef struct {
    ph_status (*fill)(const void *data, const ph_rows *rows, ph_job *job);
    const void *data;
    bool has_c;              /* Otherwise c is a * b, and is never asked for. */
    bool can_seek;           /* Otherwise a few rows take nearly as long as all. */
    ph_compact_rows compact; /* Optional, for a source that has c and can seek. */
} ph_row_source;

/* `count` packed points. They are not checked: a bad one gives a wrong sum and nothing worse. */
typedef struct {
    ph_status (*read)(const void *data, void *out, uint64_t first, size_t count, ph_error *error);
    const void *data;
    uint64_t count;
    /* Optional, for points that are not stored in Montgomery form. It gives them as they are, and
     * the CPU's kernels then never call `read`. */
    ph_status (*read_plain)(const void *data, void *out, uint64_t first, size_t count,
                            ph_error *error);
} ph_point_source;

/* Borrows packed points in memory. */
typedef struct {
    const uint8_t *bytes;
    size_t point_bytes;
} ph_packed_points;

ph_point_source ph_points_in_memory(const ph_packed_points *points, uint64_t count);

/* Takes packed points, in order. */
typedef struct {
    /* Runs on any of the job's threads, one call at a time. */
    ph_status (*write)(void *data, const void *points, size_t count, ph_error *error);
    void *data;
    /* Optional. Runs on many threads at once, before `write`. It rewrites the points from number
     * `first` in place, and returns how many it has kept. */
    size_t (*encode)(const void *data, void *points, uint64_t first, size_t count);
} ph_point_sink;

#endif

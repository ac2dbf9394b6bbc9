#include "gpu/windows.h"

#include "kernel/windows.h"

enum { WIDEST_WINDOW = 18, MOST_SUMS = PH_COVERED_BITS + PH_MOST_TABLES };

/* Costs are in mixed additions. Adding a point takes one, and summing a bucket takes two full
 * additions, which cost about three. */
enum { BUCKET_COST = 3 };

_Static_assert(PH_COVERED_BITS == PH_LONGEST_FOLDED + 1, "the kernels' windows are ph_window_at's");

/* Narrower windows use only half of their buckets. */
static ph_table_shape with_windows(unsigned count)
{
    return (ph_table_shape){count, (unsigned)ph_divide_up(PH_COVERED_BITS, count) - 1};
}

static uint64_t cost_of(ph_table_shape shape, uint64_t count)
{
    return shape.count * count + BUCKET_COST * ph_bucket_count(shape);
}

ph_table_shape ph_choose_windows(const ph_device_limits *limits, const ph_group *group,
                                 uint64_t count)
{
    ph_table_shape best = with_windows(PH_MOST_TABLES);
    for (unsigned windows = PH_MOST_TABLES - 1; windows * WIDEST_WINDOW >= PH_COVERED_BITS;
         windows--) {
        const ph_table_shape shape = with_windows(windows);
        if (ph_bucket_bytes(shape, group) <= limits->budget / 4 &&
            cost_of(shape, count) < cost_of(best, count))
            best = shape;
    }
    return best;
}

ph_sorted_step ph_sort_digits(ph_device_adder *adder, const ph_bucket_tables *windows,
                              ph_device_buffer scalars, uint64_t first, uint64_t count)
{
    return ph_device_adder_sort(
        adder, windows, &(ph_sort_request){PH_SORT_DIGITS, count, count, scalars, {first, count}});
}

typedef struct {
    ph_point *sum;
    ph_table_shape shape;
    const ph_group *group;
} combining;

/* Multiplies each partial sum by its power of two, and adds them up. That takes a few hundred
 * doublings in sequence, which are quicker on the host. */
static ph_status combine_sums(const void *data, void *items, uint64_t first, size_t count,
                              ph_job *job)
{
    (void)first, (void)job;
    const combining *c = data;
    const size_t point_bytes = c->group->point_bytes;
    const unsigned per_window = c->shape.log_size + 1;
    ph_point sums[MOST_SUMS] = {0};
    unsigned shifts[MOST_SUMS] = {0};
    for (unsigned i = 0; i < count; i++) {
        const ph_window window = ph_window_at(i / per_window, c->shape.count, PH_LONGEST_FOLDED);
        memcpy(&sums[i], (const uint8_t *)items + i * point_bytes, point_bytes);
        shifts[i] = window.position + (i % per_window > 0 ? i % per_window - 1 : 0);
    }
    ph_point total = {{0}};
    c->group->shifted_sum_var(&total, sums, shifts, count);
    ph_point_add_var(c->group, c->sum, c->sum, &total);
    explicit_bzero(sums, sizeof sums);
    explicit_bzero(&total, sizeof total);
    return PH_OK;
}

void ph_add_up_windows(ph_pipeline *pipeline, ph_point *sum, const ph_bucket_tables *windows,
                       const ph_group *group)
{
    ph_bucket_tables_sum(pipeline, windows, combine_sums, &(combining){sum, windows->shape, group});
}

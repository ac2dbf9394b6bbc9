/* Scalars that end in equal runs, through slices and densities, against GMP. */
#include "kernel/known_points.h"

typedef struct {
    size_t head;
    ph_repeating_tail tail;
    point_pattern *points;
    bool has_density;
    bool is_plain;
    size_t skipped; /* Without a density, so many scalars at the start have no point. */
} recipe;

typedef struct {
    size_t point_bytes;
    uint8_t *points;
    uint64_t first_unreadable;
    ph_scalar *scalars;
    atomic_size_t scalars_read;
} input;

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    const input *in = data;
    if (first + count > in->first_unreadable)
        return ph_fail(error, PH_IO_ERROR, "the points are unreadable");
    memcpy(out, in->points + first * in->point_bytes, count * in->point_bytes);
    return PH_OK;
}

static void read_scalars(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    input *in = (input *)data;
    memcpy(out, in->scalars + first, count * sizeof *out);
    in->scalars_read += count;
}

/* Returns how many scalars the MSM read. */
static size_t check(subject *s, recipe from)
{
    const big r = s->reference.r;
    const size_t length = from.tail.length, total = from.head + from.tail.runs * length;
    input in = {s->group->point_bytes, test_calloc(total, s->group->point_bytes), UINT64_MAX,
                test_calloc(total, sizeof(ph_scalar)), 0};
    uint64_t *mask = test_calloc(total / 64 + 1, sizeof *mask);
    big logarithm = BIG(0);
    size_t count = 0;
    for (size_t i = from.skipped; i < total; i++) {
        const bool repeats = i >= ph_max(from.head, from.skipped) + length;
        in.scalars[i] = repeats ? in.scalars[i - length] : big_to_scalar(big_awkward_below(r));
        if (from.has_density && (repeats ? !ph_words_bit(mask, i - length) : random_below(3) == 0))
            continue;
        mask[i / 64] |= ph_power_of_two(i % 64);
        const known_point *point = &known_points(s)[from.points(count)];
        ph_point stored = point->point;
        if (from.is_plain)
            s->group->to_plain(&stored, &stored);
        memcpy(in.points + count++ * in.point_bytes, &stored, in.point_bytes);
        logarithm =
            big_add(logarithm, mod_mul(big_from_scalar(in.scalars[i]), point->logarithm, r));
    }
    ph_point_source source = {.data = &in, .count = count};
    *(from.is_plain ? &source.read_plain : &source.read) = read_points;
    ph_density density;
    ph_points *points;
    const ph_backend_ops *ops = s->backend->ops;
    assert_ok(ph_density_create(&density, mask, total, &s->job.error));
    assert_ok(ops->points_open(s->backend, &points, s->group_id, source, &s->job));
    const ph_masked_values values = {
        {.read = read_scalars, .data = &in, .count = total, .tail = from.tail}, &density};
    const ph_msm_part part = {.points = points,
                              .scalars = from.has_density
                                             ? ph_scalars_masked(&values)
                                             : ph_scalars_slice(values.all, from.skipped, count)};
    ph_point sum;
    assert_ok(ops->msm(s->backend, &sum, (ph_msm_part[]){part, part}, 2, &s->job));
    const ph_point expected = reference_multiple(&s->reference, mod_add(logarithm, logarithm, r));
    assert_memory_equal(&sum, &expected, in.point_bytes);
    const size_t scalars_read = in.scalars_read;
    in.first_unreadable = 0;
    assert_int_equal(ops->msm(s->backend, &sum, &part, 1, &s->job), PH_IO_ERROR);
    ops->points_close(points);
    ph_density_free(&density);
    test_free(mask);
    test_free(in.scalars);
    test_free(in.points);
    return scalars_read;
}

static void the_repeats_are_added_and_never_multiplied(void **state)
{
    enum { LENGTH = 70, RUNS = 600 };
    for (int has_density = 0; has_density <= 1; has_density++) {
        const recipe from = {100,         {LENGTH, RUNS},          often_infinity,
                             has_density, .is_plain = has_density, .skipped = has_density ? 0 : 9};
        assert_in_range(check(*state, from), 1, LENGTH * RUNS / 4);
    }
}

static void tails_of_any_shape(void **state)
{
    static const ph_repeating_tail TAILS[] = {{1, 300}, {40, 1}, {40, 2}, {1024, 20}, {1025, 37}};
    for (size_t i = 0; i < PH_LENGTH(TAILS); i++) {
        use_threads(*state, i % 2 ? 1 : 5);
        check(*state, (recipe){.head = i % 2 * 1000, TAILS[i], varied_points});
    }
    check(*state, (recipe){10, {40, 30}, varied_points, .skipped = 30});
}

static void equal_and_opposite_points(void **state)
{
    check(*state, (recipe){5, {33, 100}, .points = one_point});
    check(*state, (recipe){5, {33, 100}, .points = clashing_points, .is_plain = true});
}

int main(void)
{
    const struct CMUnitTest everywhere[] = {cmocka_unit_test(equal_and_opposite_points)};
    const struct CMUnitTest once[] = {
        cmocka_unit_test(the_repeats_are_added_and_never_multiplied),
        cmocka_unit_test(tails_of_any_shape),
    };
    return RUN_ON(ON_EVERY_BACKEND | ON_BOTH_GROUPS, everywhere) +
               RUN_ON(ON_FASTEST | ON_BOTH_GROUPS | ON_BLS12_381, once) !=
           0;
}

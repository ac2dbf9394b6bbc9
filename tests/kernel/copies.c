#include "kernel/copies.h"
#include "kernel/known_points.h"
#include "kernel/msm_copied.h"

typedef struct {
    const subject *s;
    size_t *entries;
    ph_scalar *scalars;
    size_t count;
    size_t reads;
    ph_points *points;
} input;

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    (void)error;
    input *in = (input *)data;
    const size_t size = in->s->group->point_bytes;
    __atomic_add_fetch(&in->reads, 1, __ATOMIC_RELAXED);
    for (size_t i = 0; i < count; i++)
        memcpy((uint8_t *)out + i * size, &known_points(in->s)[in->entries[first + i]].point, size);
    return PH_OK;
}

static void open_input(input *in, subject *s, size_t count, point_pattern *pattern)
{
    *in = (input){.s = s,
                  .entries = test_calloc(count, sizeof *in->entries),
                  .scalars = test_calloc(count, sizeof *in->scalars),
                  .count = count};
    known_points(s);
    for (size_t i = 0; i < count; i++)
        in->entries[i] = pattern(i);
    const ph_point_source source = {read_points, in, count, NULL};
    assert_ok(s->backend->ops->points_open(s->backend, &in->points, s->group_id, source, &s->job));
}

static void close_input(input *in)
{
    in->points->backend->ops->points_close(in->points);
    test_free(in->entries);
    test_free(in->scalars);
}

static big bits(big r)
{
    (void)r;
    return BIG(random_below(2));
}

static big repeated(big r)
{
    return big_shift_down(r, 1 + random_below(3));
}

static void check_sum(subject *s, input *inputs, size_t count, big (*draw)(big))
{
    const big r = s->reference.r;
    big logarithm = BIG(0);
    ph_msm_part parts[PH_MOST_MSM_PARTS];
    for (input *in = inputs; in < inputs + count; in++) {
        for (size_t i = 0; i < in->count; i++) {
            const big scalar = draw(r);
            in->scalars[i] = big_to_scalar(scalar);
            logarithm = mod_add(logarithm,
                                mod_mul(scalar, known_points(s)[in->entries[i]].logarithm, r), r);
        }
        in->reads = 0;
        parts[in - inputs] =
            (ph_msm_part){in->points, ph_scalars_dense(in->scalars, in->count), NULL};
    }
    ph_point sum;
    assert_ok(s->backend->ops->msm(s->backend, &sum, parts, count, &s->job));
    assert_point_equal(sum, reference_multiple(&s->reference, logarithm));
}

static void only_sets_with_dense_scalars_are_chosen(void **state)
{
    subject *s = *state;
    big (*const draws[])(big) = {bits, repeated, big_uniform_below};
    for (size_t i = 0; i < PH_LENGTH(draws); i++) {
        input in;
        open_input(&in, s, 512, varied_points);
        ph_points *const sets[PH_MOST_POINT_SETS] = {NULL, in.points};
        check_sum(s, &in, 1, draws[i]);
        assert_int_equal(ph_copies_choose(sets, 2, UINT64_MAX).bytes, 0);
        check_sum(s, &in, 1, draws[i]);
        assert_int_equal(ph_copies_choose(sets, 2, UINT64_MAX).bytes > 0,
                         draws[i] == big_uniform_below);
        close_input(&in);
    }
}

static void less_memory_gives_fewer_copies_and_then_none(void **state)
{
    const subject *s = *state;
    ph_points set = {.backend = s->backend, .source.count = 1 << 16, .has_dense_scalars = true};
    ph_points *const sets[PH_MOST_POINT_SETS] = {&set};
    const ph_copies_plan ample = ph_copies_choose(sets, 1, UINT64_MAX);
    const ph_copies_plan modest = ph_copies_choose(sets, 1, ample.bytes / 2);
    assert_in_range(modest.shape.copy_count, 2, ample.shape.copy_count / 2);
    assert_in_range(modest.bytes, 1, ample.bytes / 2);
    assert_int_equal(ph_copies_choose(sets, 1, 1 << 20).bytes, 0);
}

static void more_threads_get_smaller_tables(void **state)
{
    const subject *s = *state;
    ph_points set = {.backend = s->backend, .source.count = 1 << 16, .has_dense_scalars = true};
    ph_points *const sets[PH_MOST_POINT_SETS] = {&set};
    const ph_copies_plan few = ph_copies_choose(sets, 2, UINT64_MAX);
    const ph_copies_plan many = ph_copies_choose(sets, 16, UINT64_MAX);
    assert_in_range(ph_copies_buckets(many.shape), 1, ph_copies_buckets(few.shape) / 2);
}

/* The third input has no copies. */
static void sums_are_the_same_and_read_no_points(void **state)
{
    subject *s = *state;
    input in[3];
    open_input(&in[0], s, 150, clashing_points);
    open_input(&in[1], s, s->group_id == PH_G1 ? PH_BATCH_CAPACITY + 3 : 160, often_infinity);
    open_input(&in[2], s, 20, varied_points);
    ph_points *const sets[PH_MOST_POINT_SETS] = {in[0].points, NULL, in[1].points};
    in[0].points->has_dense_scalars = in[1].points->has_dense_scalars = true;
    use_threads(s, 2);
    const ph_copies_plan plan = ph_copies_choose(sets, 2, UINT64_MAX);
    ph_buffer memory;
    assert_ok(ph_buffer_create(&memory, plan.bytes, 1, &s->job.error));
    assert_ok(ph_copies_make(&plan, memory.data, &s->job));
    check_sum(s, in, 2, big_awkward_below);
    assert_int_equal(in[0].reads + in[1].reads, 0);
    check_sum(s, in + 1, 2, big_uniform_below);
    assert_true(in[1].reads == 0 && in[2].reads > 0);
    ph_copies_detach(sets);
    check_sum(s, in, 1, big_uniform_below);
    assert_true(in[0].reads > 0);
    ph_buffer_free(&memory);
    for (size_t i = 0; i < PH_LENGTH(in); i++)
        close_input(&in[i]);
}

/* Copy 0 alone serves any shape with a table for every window, so this needs no doubling. */
static void tables_of_any_width_are_joined_on_any_number_of_threads(void **state)
{
    subject *s = *state;
    input in;
    open_input(&in, s, 3000, varied_points);
    const ph_affine_kernel *kernel = s->cpu->affine[s->group_id];
    ph_copies copies = {.is_finite = test_malloc(in.count),
                        .points = test_malloc(in.count * kernel->point_bytes)};
    assert_ok(read_points(&in, copies.points, 0, in.count, NULL));
    big logarithm = BIG(0);
    const big r = s->reference.r;
    for (size_t i = 0; i < in.count; i++) {
        const big scalar = big_uniform_below(r);
        in.scalars[i] = big_to_scalar(scalar);
        copies.is_finite[i] =
            !ph_is_zero(copies.points + i * kernel->packed_bytes, kernel->packed_bytes);
        logarithm =
            mod_add(logarithm, mod_mul(scalar, known_points(s)[in.entries[i]].logarithm, r), r);
    }
    kernel->enter(copies.points, copies.points, in.count);
    const ph_copied_input copied = {&copies, ph_scalars_dense(in.scalars, in.count)};
    const struct {
        ph_copies_shape shape;
        unsigned threads;
    } cases[] = {{{16, 16, 1}, 2}, {{11, 24, 1}, 1}, {{8, 32, 1}, 3}, {{8, 32, 1}, 70}};
    for (size_t i = 0; i < PH_LENGTH(cases); i++) {
        ph_point sum;
        copies.shape = cases[i].shape;
        use_threads(s, cases[i].threads);
        assert_ok(ph_msm_copied(s->cpu, &sum, s->group_id, &copied, 1, &s->job));
        assert_point_equal(sum, reference_multiple(&s->reference, logarithm));
    }
    test_free(copies.is_finite);
    test_free(copies.points);
    close_input(&in);
}

int main(void)
{
    const struct CMUnitTest sums[] = {cmocka_unit_test(sums_are_the_same_and_read_no_points)};
    const struct CMUnitTest once[] = {
        cmocka_unit_test(only_sets_with_dense_scalars_are_chosen),
        cmocka_unit_test(less_memory_gives_fewer_copies_and_then_none),
        cmocka_unit_test(more_threads_get_smaller_tables),
        cmocka_unit_test(tables_of_any_width_are_joined_on_any_number_of_threads),
    };
    return RUN_ON(ON_EVERY_BACKEND | ON_BOTH_GROUPS, sums) + RUN_ON(ON_FASTEST, once) != 0;
}

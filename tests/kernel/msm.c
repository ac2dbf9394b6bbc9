/* Every back end must give the very bytes of the reference, and so agrees with the others. */
#include "kernel/known_points.h"
#include "kernel/msm_block.h"

/* A chunk on one thread. Each further thread adds four blocks. */
enum { CHUNK = 12 * PH_MSM_BLOCK, MANY_THREADS = 37 };

typedef big scalar_pattern(big r);

static big zeros(big r)
{
    (void)r;
    return BIG(0);
}

static big ones(big r)
{
    (void)r;
    return BIG(1);
}

static big minus_ones(big r)
{
    return big_sub(r, BIG(1));
}

static big bits(big r)
{
    (void)r;
    return BIG(random_below(2));
}

static big small_signed(big r)
{
    return mod_sub(BIG(random_below(600)), BIG(300), r);
}

static big around_half(big r)
{
    return big_add(big_shift_down(r, 1), mod_sub(BIG(random_below(6)), BIG(2), r));
}

static big of_32_bits(big r)
{
    (void)r;
    return big_uniform_below(BIG(UINT32_MAX));
}

/* In each window, every point goes to the same bucket. */
static big all_equal(big r)
{
    return big_shift_down(r, 180);
}

static big bits_and_a_few_wide(big r)
{
    return random_below(200) ? bits(r) : big_uniform_below(r);
}

static big of_any_length(big r)
{
    return big_shift_down(big_uniform_below(r), random_below(256));
}

static big a_few_wide_values(big r)
{
    return big_shift_down(r, 1 + random_below(5));
}

/* Full-length scalars are frequent enough that a sample of the blocks finds some. */
static big a_few_full_among_zeros(big r)
{
    return random_below(200) ? BIG(0) : big_uniform_below(r);
}

/* More of them than one task joins, among others that are short or come once. */
static big many_wide_values(big r)
{
    if (random_below(4) == 0)
        return bits_and_a_few_wide(r);
    return big_add(big_shift_down(r, 170), BIG(random_below(200)));
}

typedef struct {
    size_t count;
    scalar_pattern *scalars;
    point_pattern *points;
} recipe;

typedef struct {
    size_t point_bytes;
    ph_scalar *scalars;
    uint8_t *points;
    ph_point_source source;
    uint64_t first_unreadable;
    big logarithm; /* Of the sum. */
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

static void make_input(input *in, const subject *s, recipe from)
{
    const big r = s->reference.r;
    const known_point *known = known_points(s);
    *in = (input){.point_bytes = s->group->point_bytes,
                  .scalars = test_calloc(from.count, sizeof(ph_scalar)),
                  .points = test_calloc(from.count, s->group->point_bytes),
                  .source = {read_points, in, from.count, NULL},
                  .first_unreadable = from.count};
    for (size_t i = 0; i < from.count; i++) {
        const big scalar = mod_reduce(from.scalars(r), r);
        const known_point *entry = &known[from.points(i)];
        in->scalars[i] = big_to_scalar(scalar);
        memcpy(in->points + i * in->point_bytes, &entry->point, in->point_bytes);
        in->logarithm = big_add(in->logarithm, mod_mul(scalar, entry->logarithm, r));
    }
}

typedef struct {
    ph_point *sum;
    const ph_msm_part *parts;
    size_t count;
} summing;

static ph_status sum_parts(const ph_backend *backend, void *context, ph_job *job)
{
    const summing *work = context;
    return backend->ops->msm(backend, work->sum, work->parts, work->count, job);
}

/* Sums the inputs, and frees them. */
static ph_status run_msm(ph_point *sum, subject *s, const input *inputs, size_t count)
{
    const ph_backend_ops *ops = s->backend->ops;
    ph_points *points[PH_MOST_MSM_PARTS];
    ph_msm_part parts[PH_MOST_MSM_PARTS];
    for (size_t i = 0; i < count; i++) {
        assert_ok(ops->points_open(s->backend, &points[i], s->group_id, inputs[i].source, &s->job));
        parts[i] =
            (ph_msm_part){.points = points[i],
                          .scalars = ph_scalars_dense(inputs[i].scalars, inputs[i].source.count)};
    }
    const ph_workload workload = {
        .rows = 1, .run = sum_parts, .context = &(summing){sum, parts, count}};
    const ph_status status = ops->dispatch(s->backend, &workload, &s->job);
    for (size_t i = 0; i < count; i++) {
        ops->points_close(points[i]);
        test_free(inputs[i].scalars);
        test_free(inputs[i].points);
    }
    return status;
}

static void check_parts(subject *s, const recipe *recipes, size_t count)
{
    input inputs[PH_MOST_MSM_PARTS];
    big logarithm = BIG(0);
    for (size_t i = 0; i < count; i++) {
        make_input(&inputs[i], s, recipes[i]);
        logarithm = mod_add(logarithm, inputs[i].logarithm, s->reference.r);
    }
    ph_point sum;
    assert_ok(run_msm(&sum, s, inputs, count));
    assert_point_equal(sum, reference_multiple(&s->reference, logarithm));
}

static void check(subject *s, size_t count, scalar_pattern *scalars, point_pattern *points)
{
    check_parts(s, &(recipe){count, scalars, points}, 1);
}

static void sizes_around_the_lane_count(void **state)
{
    for (size_t count = 0; count <= 9; count++)
        check(*state, count, count % 4 == 1 ? big_awkward_below : small_signed, varied_points);
}

static void sizes_around_a_block(void **state)
{
    check(*state, PH_MSM_BLOCK - 1, small_signed, varied_points);
    check(*state, PH_MSM_BLOCK, small_signed, varied_points);
    check(*state, PH_MSM_BLOCK + 1, big_uniform_below, varied_points);
}

/* One chunk loads while another is added, and the third takes the memory of the first. */
static void sizes_around_a_chunk(void **state)
{
    check(*state, 2 * (CHUNK + 4 * PH_MSM_BLOCK) + 1, bits_and_a_few_wide, often_infinity);
    use_threads(*state, 1);
    check(*state, CHUNK, bits, often_infinity);
    check(*state, CHUNK + 1, minus_ones, often_infinity);
}

/* The two windows differ in width, so the narrower starts to fold a round later. */
static void wide_windows_are_summed_in_pieces(void **state)
{
    enum { COUNT = 250000 };
    ph_msm_plan plan;
    ph_msm_plan_choose(&plan, &(ph_length_counts){.of_length[32] = COUNT},
                       (ph_msm_setting){1, 128, false});
    assert_int_equal(plan.window_count, 2);
    assert_int_equal(ph_max(plan.windows[0].width, plan.windows[1].width), 17);
    use_threads(*state, 1);
    check(*state, COUNT, of_32_bits, often_infinity);
}

/* The second input is in the last block, which is never sampled. */
static void a_sample_never_hides_the_longest_scalar(void **state)
{
    enum { SAMPLED = 257 * PH_MSM_BLOCK };
    check(*state, SAMPLED, a_few_full_among_zeros, varied_points);
    check(*state, (size_t)81 * PH_MSM_BLOCK, a_few_full_among_zeros, varied_points);
    const recipe parts[] = {{SAMPLED, bits, often_infinity}, {5, big_uniform_below, varied_points}};
    check_parts(*state, parts, PH_LENGTH(parts));
}

static void two_parts_share_one_sum(void **state)
{
    static const size_t counts[][2] = {{0, 0}, {0, 5}, {5, 0}, {PH_MSM_BLOCK, 1}, {3, 1500}};
    for (size_t i = 0; i < PH_LENGTH(counts); i++) {
        const recipe parts[] = {{counts[i][0], bits, varied_points},
                                {counts[i][1], small_signed, often_infinity}};
        check_parts(*state, parts, PH_LENGTH(parts));
    }
}

static void awkward_points(void **state)
{
    static point_pattern *const patterns[] = {one_point, opposite_points, clashing_points,
                                              often_infinity, only_infinity};
    for (size_t i = 0; i < PH_LENGTH(patterns); i++) {
        check(*state, 1200, ones, patterns[i]);
        check(*state, 500, small_signed, patterns[i]);
    }
    check(*state, 50, big_awkward_below, clashing_points);
    check(*state, 50, all_equal, opposite_points);
}

static void skewed_scalars(void **state)
{
    static const recipe recipes[] = {
        {1100, zeros, varied_points},        {1100, minus_ones, varied_points},
        {1100, bits, varied_points},         {40, around_half, varied_points},
        {300, all_equal, varied_points},     {1100, bits_and_a_few_wide, varied_points},
        {100, of_any_length, varied_points},
    };
    for (size_t i = 0; i < PH_LENGTH(recipes); i++)
        check_parts(*state, &recipes[i], 1);
}

static void points_that_share_a_scalar_are_merged(void **state)
{
    static point_pattern *const patterns[] = {varied_points, one_point, clashing_points,
                                              often_infinity, only_infinity};
    for (size_t i = 0; i < PH_LENGTH(patterns); i++)
        check(*state, 300, a_few_wide_values, patterns[i]);
    const recipe parts[] = {{4 * PH_MSM_BLOCK + 7, many_wide_values, often_infinity},
                            {PH_MSM_BLOCK + 1, a_few_wide_values, varied_points}};
    static const unsigned threads[] = {1, MANY_THREADS};
    for (size_t i = 0; i < PH_LENGTH(threads); i++) {
        use_threads(*state, threads[i]);
        check_parts(*state, parts, PH_LENGTH(parts));
    }
}

static void a_lean_job_sums_repeats_without_merging(void **state)
{
    subject *s = *state;
    s->job.is_lean = true;
    check(s, 300, all_equal, varied_points);
    s->job.is_lean = false;
}

static void any_number_of_threads(void **state)
{
    static const unsigned threads[] = {1, 3, MANY_THREADS};
    for (size_t i = 0; i < PH_LENGTH(threads); i++) {
        use_threads(*state, threads[i]);
        check(*state, 1, ones, varied_points);
        check(*state, 30, big_awkward_below, varied_points);
        check(*state, 3 * PH_MSM_BLOCK + 1, small_signed, often_infinity);
    }
}

static void only_points_that_matter_need_be_readable(void **state)
{
    subject *s = *state;
    input in;
    ph_point sum;
    make_input(&in, s, (recipe){2500, zeros, varied_points});
    in.first_unreadable = 0;
    assert_ok(run_msm(&sum, s, &in, 1));
    for (int merges = 0; merges <= 1; merges++) {
        make_input(&in, s, (recipe){2500, merges ? all_equal : ones, varied_points});
        in.first_unreadable = 2000;
        assert_int_equal(run_msm(&sum, s, &in, 1), PH_IO_ERROR);
        assert_mentions(s->job.error, "the points are unreadable");
    }
}

/* Repeats and zero halves lead to the equal-x cases and to zero divisors. */
static void any_bytes_pass_for_points(void **state)
{
    subject *s = *state;
    input in;
    ph_point sum;
    make_input(&in, s, (recipe){400, small_signed, only_infinity});
    const size_t coordinate_bytes = in.point_bytes / 2;
    uint64_t choices[5][2 * PH_MOST_WORDS] = {0};
    memset(choices[1], 0xff, sizeof choices[1]);
    big_to_words(choices[2], s->reference.words, s->reference.p);
    random_bytes(choices[3], 2 * sizeof choices[3]);
    for (size_t i = 0; i < 2 * in.source.count; i++)
        memcpy(in.points + i * coordinate_bytes, choices[random_below(PH_LENGTH(choices))],
               coordinate_bytes);
    assert_ok(run_msm(&sum, s, &in, 1));
}

static void cancel_at_each_poll(subject *s, recipe from)
{
    ph_status status = PH_CANCELLED;
    unsigned polls = 0;
    for (; status == PH_CANCELLED; polls++) {
        input in;
        ph_point sum;
        unsigned polls_left = polls;
        make_input(&in, s, from);
        cancel_after(s, &polls_left);
        status = run_msm(&sum, s, &in, 1);
        assert_int_equal(polls_left, 0);
    }
    assert_ok(status);
    assert_true(polls > 3);
}

static void every_poll_can_cancel(void **state)
{
    use_threads(*state, 1);
    cancel_at_each_poll(*state, (recipe){20, small_signed, varied_points});
    cancel_at_each_poll(*state, (recipe){130, all_equal, varied_points});
}

static int run_on_opencl(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_around_a_block),
        cmocka_unit_test(two_parts_share_one_sum),
        cmocka_unit_test(awkward_points),
        cmocka_unit_test(skewed_scalars),
        cmocka_unit_test(any_bytes_pass_for_points),
    };
    return RUN_ON(ON_OPENCL | ON_BOTH_GROUPS, tests) != 0;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "opencl") == 0)
        return run_on_opencl();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_around_the_lane_count),
        cmocka_unit_test(sizes_around_a_block),
        cmocka_unit_test(sizes_around_a_chunk),
        cmocka_unit_test(two_parts_share_one_sum),
        cmocka_unit_test(awkward_points),
        cmocka_unit_test(skewed_scalars),
        cmocka_unit_test(points_that_share_a_scalar_are_merged),
        cmocka_unit_test(a_lean_job_sums_repeats_without_merging),
        cmocka_unit_test(any_number_of_threads),
        cmocka_unit_test(only_points_that_matter_need_be_readable),
        cmocka_unit_test(any_bytes_pass_for_points),
        cmocka_unit_test(every_poll_can_cancel),
    };
    const struct CMUnitTest large[] = {
        cmocka_unit_test(wide_windows_are_summed_in_pieces),
        cmocka_unit_test(a_sample_never_hides_the_longest_scalar),
    };
    return RUN_ON(ON_EVERY_BACKEND | ON_BOTH_GROUPS, tests) + RUN_ON(ON_FASTEST, large) != 0;
}

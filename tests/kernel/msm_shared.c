/* The shared pass must give each witness the sum that GMP finds for it alone. */
#include "kernel/known_points.h"

enum { MOST_WITNESSES = 35, WIRES_PER_TASK = 32768 };

typedef struct {
    size_t wires;
    size_t witnesses;
    point_pattern *points;
    unsigned wide_one_in; /* Zero if no wire is wide. */
    unsigned kept_one_in; /* Zero for no density. */
    size_t first_wire;
    bool are_alike; /* Every bit is set, so all points meet in one bucket. */
} recipe;

typedef struct {
    size_t point_bytes;
    uint8_t *points;
    uint64_t first_unreadable;
    atomic_size_t points_read;
    uint64_t *mask;
    ph_density density;
    uint64_t *wide_indices;
    uint64_t *bits[MOST_WITNESSES];
    ph_scalar *wide_values[MOST_WITNESSES];
    ph_bit_values witnesses[MOST_WITNESSES];
    big logarithms[MOST_WITNESSES]; /* Of the sums. */
    ph_points *opened;
    ph_shared_input shared;
} input;

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    input *in = (input *)data;
    if (first + count > in->first_unreadable)
        return ph_fail(error, PH_IO_ERROR, "the points are unreadable");
    memcpy(out, in->points + first * in->point_bytes, count * in->point_bytes);
    in->points_read += count;
    return PH_OK;
}

/* The bits of wide wires, and those past the last wire, are set at random too. */
static void make_witnesses(input *in, recipe from, big r)
{
    const size_t words = from.wires / 64 + 1;
    size_t wide_count = 0;
    in->wide_indices = test_calloc(from.wires, sizeof(uint64_t));
    for (size_t wire = 0; wire < from.wires && from.wide_one_in; wire++) {
        if (random_below(from.wide_one_in) == 0)
            in->wide_indices[wide_count++] = wire;
    }
    for (size_t k = 0; k < from.witnesses; k++) {
        in->bits[k] = test_calloc(words, sizeof(uint64_t));
        for (size_t i = 0; i < words; i++)
            in->bits[k][i] = from.are_alike ? UINT64_MAX : random_word();
        in->wide_values[k] = test_calloc(wide_count + 1, sizeof(ph_scalar));
        for (size_t i = 0; i < wide_count; i++)
            in->wide_values[k][i] = big_to_scalar(big_awkward_below(r));
        in->witnesses[k] = (ph_bit_values){in->bits[k], from.wires, in->wide_indices,
                                           in->wide_values[k], wide_count};
    }
}

static void make_input(input *in, subject *s, recipe from)
{
    const big r = s->reference.r;
    const known_point *known = known_points(s);
    *in = (input){.point_bytes = s->group->point_bytes,
                  .points = test_calloc(from.wires, s->group->point_bytes),
                  .first_unreadable = UINT64_MAX,
                  .mask = test_calloc(from.wires / 64 + 1, sizeof(uint64_t))};
    make_witnesses(in, from, r);
    size_t count = 0, wide = 0;
    for (size_t wire = 0; wire < from.wires; wire++) {
        const bool is_wide = wide < in->witnesses->wide_count && in->wide_indices[wide] == wire;
        wide += is_wide;
        if (from.kept_one_in ? random_below(from.kept_one_in) != 0 : wire < from.first_wire)
            continue;
        in->mask[wire / 64] |= ph_power_of_two(wire % 64);
        const known_point *point = &known[from.points(count)];
        memcpy(in->points + count++ * in->point_bytes, &point->point, in->point_bytes);
        for (size_t k = 0; k < from.witnesses; k++) {
            big *sum = &in->logarithms[k];
            if (is_wide)
                *sum = big_add(*sum, mod_mul(big_from_scalar(in->wide_values[k][wide - 1]),
                                             point->logarithm, r));
            else if (ph_words_bit(in->bits[k], wire))
                *sum = big_add(*sum, point->logarithm);
        }
    }
    assert_ok(ph_density_create(&in->density, in->mask, from.wires, &s->job.error));
    assert_ok(s->backend->ops->points_open(s->backend, &in->opened, s->group_id,
                                           (ph_point_source){read_points, in, count, NULL},
                                           &s->job));
    in->shared = (ph_shared_input){in->opened, from.kept_one_in ? &in->density : NULL,
                                   from.first_wire, in->witnesses, from.witnesses};
}

static void free_input(input *in)
{
    in->opened->backend->ops->points_close(in->opened);
    for (size_t k = 0; k < in->shared.witness_count; k++) {
        test_free(in->bits[k]);
        test_free(in->wide_values[k]);
    }
    ph_density_free(&in->density);
    test_free(in->wide_indices);
    test_free(in->mask);
    test_free(in->points);
}

typedef struct {
    ph_point *sums;
    const input *in;
} work;

static ph_status run(const ph_backend *backend, void *context, ph_job *job)
{
    const work *w = context;
    return backend->ops->msm_shared(backend, w->sums, &w->in->shared, job);
}

static ph_status find_sums(ph_point *sums, subject *s, const input *in)
{
    const ph_workload workload = {
        .rows = 1, .sets = {in->opened}, .run = run, .context = &(work){sums, in}};
    return s->backend->ops->dispatch(s->backend, &workload, &s->job);
}

static void check(subject *s, recipe from)
{
    input in;
    make_input(&in, s, from);
    ph_point sums[MOST_WITNESSES];
    assert_ok(find_sums(sums, s, &in));
    for (size_t k = 0; k < from.witnesses; k++) {
        const ph_point expected =
            reference_multiple(&s->reference, mod_reduce(in.logarithms[k], s->reference.r));
        assert_memory_equal(&sums[k], &expected, in.point_bytes);
    }
    assert_in_range(in.points_read, 0, in.opened->source.count);
    free_input(&in);
}

static void one_witness_or_several(void **state)
{
    for (size_t witnesses = 1; witnesses <= 3; witnesses += 2) {
        check(*state, (recipe){1500, witnesses, varied_points, 60, .first_wire = 70});
        check(*state, (recipe){1500, witnesses, often_infinity, 60, .kept_one_in = 2});
    }
}

static void any_number_of_witnesses(void **state)
{
    static const size_t COUNTS[] = {2, 4, 10, 12, 13, 16, 17, MOST_WITNESSES};
    for (size_t i = 0; i < PH_LENGTH(COUNTS); i++)
        check(*state, (recipe){5000, COUNTS[i], varied_points, 200, .kept_one_in = i % 2 ? 2 : 0});
}

/* Only one thread with this many points takes sixteen witnesses in one team. */
static void the_largest_table(void **state)
{
    use_threads(*state, 1);
    check(*state, (recipe){8 << 16, 16, varied_points, .wide_one_in = 20000});
}

static void equal_opposite_and_infinite_points(void **state)
{
    point_pattern *const patterns[] = {one_point, opposite_points, clashing_points, only_infinity};
    for (size_t i = 0; i < 2 * PH_LENGTH(patterns); i++)
        check(*state, (recipe){6000, i % 4 < 2 ? 10 : 1, patterns[i / 2], 500, .are_alike = i % 2});
}

static void the_edges_of_words_blocks_and_tasks(void **state)
{
    static const size_t WIRES[] = {1, 63, 64, 65, 1024, 1025, WIRES_PER_TASK, WIRES_PER_TASK + 1};
    for (unsigned i = 0; i < PH_LENGTH(WIRES); i++) {
        const size_t wires = WIRES[i];
        const unsigned wide_one_in = (unsigned)wires / 32 + 1;
        check(*state, (recipe){wires, 2, varied_points, wide_one_in, .first_wire = wires / 2});
        check(*state, (recipe){wires, 2, varied_points, 0, .first_wire = wires});
        check(*state,
              (recipe){wires, 2, varied_points, wide_one_in, .kept_one_in = 1 + i * i * i * i});
    }
}

static void any_number_of_threads(void **state)
{
    static const unsigned THREADS[] = {1, 3, 37};
    for (size_t i = 0; i < PH_LENGTH(THREADS); i++) {
        use_threads(*state, THREADS[i]);
        check(*state, (recipe){4 * WIRES_PER_TASK + 9, 4, varied_points, 900, .kept_one_in = 3});
    }
}

static void an_unreadable_point_or_a_watcher_stops_it(void **state)
{
    subject *s = *state;
    input in;
    ph_point sums[2];
    make_input(&in, s, (recipe){2 * WIRES_PER_TASK, 2, varied_points, 900, .kept_one_in = 8});
    in.first_unreadable = in.opened->source.count - 1;
    assert_int_equal(find_sums(sums, s, &in), PH_IO_ERROR);
    in.first_unreadable = UINT64_MAX;
    use_threads(s, 1);
    unsigned polls_left = UINT32_MAX;
    cancel_after(s, &polls_left);
    assert_ok(find_sums(sums, s, &in));
    const unsigned polls = UINT32_MAX - polls_left;
    for (unsigned before = 0; before < polls; before = 2 * before + 1) {
        polls_left = before;
        assert_int_equal(find_sums(sums, s, &in), PH_CANCELLED);
    }
    free_input(&in);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest everywhere[] = {cmocka_unit_test(one_witness_or_several)};
    const struct CMUnitTest in_both_groups[] = {
        cmocka_unit_test(any_number_of_witnesses),
        cmocka_unit_test(equal_opposite_and_infinite_points),
    };
    const struct CMUnitTest once[] = {
        cmocka_unit_test(the_largest_table),
        cmocka_unit_test(the_edges_of_words_blocks_and_tasks),
        cmocka_unit_test(any_number_of_threads),
        cmocka_unit_test(an_unreadable_point_or_a_watcher_stops_it),
    };
    if (argc > 1 && strcmp(argv[1], "opencl") == 0)
        return RUN_ON(ON_OPENCL | ON_BLS12_381, everywhere) != 0;
    return RUN_ON(ON_EVERY_BACKEND | ON_BOTH_GROUPS, everywhere) +
               RUN_ON(ON_FASTEST | ON_BOTH_GROUPS | ON_BLS12_381, in_both_groups) +
               RUN_ON(ON_FASTEST | ON_BLS12_381, once) !=
           0;
}

#include "kernel/known_points.h"

/* More than one thread holds at a time. */
enum { MANY = 16 * PH_BATCH_CAPACITY };

typedef struct {
    const known_point *known;
    size_t point_bytes;
    size_t *entries;
    size_t written;
    size_t room;
} expectation;

static ph_status compare_points(void *data, const void *points, size_t count, ph_error *error)
{
    expectation *e = data;
    if (count > e->room - e->written)
        return ph_fail(error, PH_IO_ERROR, "the sink is full");
    for (size_t i = 0; i < count; i++, e->written++)
        assert_memory_equal((const uint8_t *)points + i * e->point_bytes,
                            &e->known[e->entries[e->written]].point, e->point_bytes);
    return PH_OK;
}

static ph_status multiply(subject *s, size_t count, point_pattern *pattern, size_t room)
{
    expectation e = {known_points(s), s->group->point_bytes, test_calloc(count, sizeof(size_t)), 0,
                     room};
    ph_scalar *scalars = test_calloc(count, sizeof *scalars);
    for (size_t i = 0; i < count; i++) {
        e.entries[i] = pattern(i);
        scalars[i] = big_to_scalar(e.known[e.entries[i]].logarithm);
    }
    const ph_scalar_source source = ph_scalars_dense(scalars, count);
    const ph_status status = s->backend->ops->fixed_base(
        s->backend, &(ph_point_sink){compare_points, &e, NULL}, s->group_id, &source, &s->job);
    test_free(scalars);
    test_free(e.entries);
    if (status == PH_OK)
        assert_int_equal(e.written, count);
    return status;
}

static size_t in_order(uint64_t position)
{
    return position % KNOWN_COUNT;
}

/* Zeros cost nothing, which keeps a long input quick. */
static size_t mostly_zero(uint64_t position)
{
    return position % 64 == 0 || random_below(64) == 0 ? varied_points(position) : KNOWN_INFINITY;
}

static void awkward_scalars_give_their_known_points(void **state)
{
    assert_ok(multiply(*state, 0, in_order, SIZE_MAX));
    assert_ok(multiply(*state, KNOWN_FIRST_ORDINARY + 3, in_order, SIZE_MAX));
}

static void threads_share_the_blocks(void **state)
{
    use_threads(*state, 37);
    assert_ok(multiply(*state, 2 * PH_BATCH_CAPACITY + 1, mostly_zero, SIZE_MAX));
}

static void full_blocks_and_later_ones_arrive_in_order(void **state)
{
    use_threads(*state, 1);
    assert_ok(multiply(*state, PH_BATCH_CAPACITY + 1, in_order, SIZE_MAX));
    assert_ok(multiply(*state, MANY + 1, mostly_zero, SIZE_MAX));
}

/* Keeps the points whose number is a multiple of three. */
static size_t keep_thirds(const void *data, void *points, uint64_t first, size_t count)
{
    const size_t point_bytes = ((const expectation *)data)->point_bytes;
    uint8_t *bytes = points;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if ((first + i) % 3 == 0)
            memmove(bytes + kept++ * point_bytes, bytes + i * point_bytes, point_bytes);
    }
    return kept;
}

static void only_what_the_encoder_keeps_is_written(void **state)
{
    enum { KEPT = PH_BATCH_CAPACITY, COUNT = 3 * KEPT };
    subject *s = *state;
    use_threads(s, 3);
    static size_t entries[KEPT];
    static ph_scalar scalars[COUNT];
    expectation e = {known_points(s), s->group->point_bytes, entries, 0, KEPT};
    for (size_t i = 0; i < KEPT; i++) {
        entries[i] = in_order(i);
        scalars[3 * i] = big_to_scalar(e.known[entries[i]].logarithm);
    }
    const ph_scalar_source source = ph_scalars_dense(scalars, COUNT);
    assert_ok(s->backend->ops->fixed_base(s->backend,
                                          &(ph_point_sink){compare_points, &e, keep_thirds},
                                          s->group_id, &source, &s->job));
    assert_int_equal(e.written, KEPT);
}

static void a_failing_sink_or_a_watcher_stops_the_work(void **state)
{
    subject *s = *state;
    assert_int_equal(multiply(s, 5, in_order, 4), PH_IO_ERROR);
    assert_mentions(s->job.error, "the sink is full");
    unsigned polls_left = 0;
    cancel_after(s, &polls_left);
    assert_int_equal(multiply(s, 5, in_order, 0), PH_CANCELLED);
}

int main(void)
{
    const struct CMUnitTest arithmetic[] = {
        cmocka_unit_test(awkward_scalars_give_their_known_points),
        cmocka_unit_test(threads_share_the_blocks),
    };
    const struct CMUnitTest streaming[] = {
        cmocka_unit_test(full_blocks_and_later_ones_arrive_in_order),
        cmocka_unit_test(only_what_the_encoder_keeps_is_written),
        cmocka_unit_test(a_failing_sink_or_a_watcher_stops_the_work),
    };
    return RUN_ON(ON_EVERY_BACKEND | ON_BOTH_GROUPS, arithmetic) + RUN_ON(ON_FASTEST, streaming) !=
           0;
}

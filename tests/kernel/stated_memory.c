/* Each operation allocates no more than it states beforehand, and not far less. */
#include "support/big.h"
#include "support/testing.h"

enum { LOG_SIZE = 12, SIZE = 1 << LOG_SIZE, SLACK = 4 };

static const unsigned THREAD_COUNTS[] = {1, 2, 37};
static size_t held;
static size_t allocated; /* The most that was held at once. */

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
ph_status __real_ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t size, ph_error *error);
ph_status __wrap_ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t size, ph_error *error);
void __real_ph_buffer_free(ph_buffer *buffer);
void __wrap_ph_buffer_free(ph_buffer *buffer);

void __wrap_ph_buffer_free(ph_buffer *buffer)
{
    held -= buffer->size;
    __real_ph_buffer_free(buffer);
}

ph_status __wrap_ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t size, ph_error *error)
{
    held += count * size;
    allocated = ph_max(allocated, held);
    return __real_ph_buffer_create(buffer, count, size, error);
}
// NOLINTEND(bugprone-reserved-identifier)

static void assert_allocated_about(size_t stated)
{
    assert_in_range(allocated, stated / SLACK, stated);
}

/* Memory does not depend on the points, and infinity is the quickest. */
static ph_status read_infinity(const void *data, void *out, uint64_t first, size_t count,
                               ph_error *error)
{
    (void)first, (void)error;
    memset(out, 0, count * ((const ph_group *)data)->point_bytes);
    return PH_OK;
}

static ph_status discard(void *data, const void *points, size_t count, ph_error *error)
{
    (void)data, (void)points, (void)count, (void)error;
    return PH_OK;
}

static void msm_and_fixed_base(void **state)
{
    subject *s = *state;
    const ph_backend_ops *ops = s->backend->ops;
    static ph_scalar values[SIZE];
    static const ph_scalar zeros[SIZE];
    const ph_scalar_source nothing = ph_scalars_dense(zeros, SIZE);
    static ph_scalar pairs[SIZE]; /* They fill the table of repeats. */
    for (size_t i = 0; i < SIZE; i++) {
        values[i] = big_to_scalar(big_uniform_below(s->reference.r));
        pairs[i] = values[i / 2];
    }
    ph_points *points = NULL;
    assert_ok(ops->points_open(s->backend, &points, s->group_id,
                               (ph_point_source){read_infinity, s->group, SIZE, NULL}, &s->job));
    for (size_t i = 0; i < PH_LENGTH(THREAD_COUNTS); i++) {
        const unsigned threads = THREAD_COUNTS[i];
        use_threads(s, threads);
        for (int repeats = 0; repeats <= 1; repeats++) {
            const ph_msm_part part = {points, ph_scalars_dense(repeats ? pairs : values, SIZE),
                                      NULL};
            ph_point sum;
            allocated = 0;
            assert_ok(ops->msm(s->backend, &sum, &part, 1, &s->job));
            assert_allocated_about(ops->msm_bytes(s->backend, s->group_id, SIZE, &s->job));
        }
        allocated = 0;
        assert_ok(ops->fixed_base(s->backend, &(ph_point_sink){discard, NULL, NULL}, s->group_id,
                                  &nothing, &s->job));
        assert_allocated_about(ops->fixed_base_bytes(s->backend, s->group_id, SIZE, &s->job));
    }
    ops->points_close(points);
}

static void a_repeating_tail_adds_no_more_than_its_repeats(void **state)
{
    enum { LENGTH = 1500, RUNS = 40, COUNT = LENGTH * RUNS };
    subject *s = *state;
    const ph_backend_ops *ops = s->backend->ops;
    static const ph_scalar zeros[COUNT];
    ph_msm_part part = {.scalars = ph_scalars_dense(zeros, COUNT)};
    part.scalars.tail = (ph_repeating_tail){LENGTH, RUNS};
    ph_points *points = NULL;
    assert_ok(ops->points_open(s->backend, &points, s->group_id,
                               (ph_point_source){read_infinity, s->group, COUNT, NULL}, &s->job));
    part.points = points;
    for (size_t i = 0; i < PH_LENGTH(THREAD_COUNTS); i++) {
        use_threads(s, THREAD_COUNTS[i]);
        allocated = 0;
        assert_ok(ops->msm(s->backend, &(ph_point){{0}}, &part, 1, &s->job));
        assert_in_range(allocated, 1,
                        ops->msm_bytes(s->backend, s->group_id, COUNT, &s->job) +
                            (COUNT - LENGTH) * sizeof(ph_scalar));
    }
    ops->points_close(points);
}

static void msm_shared(void **state)
{
    enum { WIDE = SIZE / 4, MOST_WITNESSES = 16 };
    subject *s = *state;
    const ph_backend_ops *ops = s->backend->ops;
    static const uint64_t bits[SIZE / 64];
    static uint64_t indices[WIDE];
    static ph_scalar values[WIDE];
    ph_bit_values witnesses[MOST_WITNESSES];
    for (size_t i = 0; i < WIDE; i++) {
        indices[i] = 4 * i;
        values[i] = big_to_scalar(big_uniform_below(s->reference.r));
        witnesses[i % MOST_WITNESSES] = (ph_bit_values){bits, SIZE, indices, values, WIDE};
    }
    ph_points *points = NULL;
    assert_ok(ops->points_open(s->backend, &points, s->group_id,
                               (ph_point_source){read_infinity, s->group, SIZE, NULL}, &s->job));
    for (size_t i = 0; i < 2 * PH_LENGTH(THREAD_COUNTS); i++) {
        const ph_shared_size size = {i % 2 ? MOST_WITNESSES : 1, WIDE};
        const ph_shared_input input = {points, NULL, 0, witnesses, size.witness_count};
        ph_point sums[MOST_WITNESSES];
        use_threads(s, THREAD_COUNTS[i / 2]);
        allocated = 0;
        assert_ok(ops->msm_shared(s->backend, sums, &input, &s->job));
        assert_allocated_about(ops->msm_shared_bytes(s->backend, points, size, &s->job));
    }
    ops->points_close(points);
}

static ph_status leave_zeros(const void *data, const ph_rows *rows, ph_job *job)
{
    (void)data, (void)rows, (void)job;
    return PH_OK;
}

static void quotient(void **state)
{
    subject *s = *state;
    const ph_backend_ops *ops = s->backend->ops;
    const ph_qap qap = ph_qap_circom(s->curve, LOG_SIZE);
    for (size_t i = 0; i < 3 * PH_LENGTH(THREAD_COUNTS); i++) {
        const ph_row_source rows = {.fill = leave_zeros, .has_c = i % 3 == 1};
        ph_vector h;
        use_threads(s, THREAD_COUNTS[i / 3]);
        s->job.is_lean = i % 3 == 2;
        allocated = 0;
        assert_ok(ops->quotient(s->backend, &h, &rows, &qap, &s->job));
        assert_int_equal(allocated, ops->quotient_bytes(s->backend, &qap, rows.has_c, &s->job));
        ops->vector_free(s->backend, &h);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(msm_and_fixed_base),
        cmocka_unit_test(a_repeating_tail_adds_no_more_than_its_repeats),
        cmocka_unit_test(msm_shared), cmocka_unit_test(quotient)};
    return RUN_ON(ON_FASTEST | ON_BOTH_GROUPS, tests);
}

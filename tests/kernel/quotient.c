#include "kernel/polynomial.h"

typedef struct {
    ph_mont_scalar *values[3];
    bool has_c;
} rows;

static rows make_rows(subject *s, uint64_t size, bool has_c)
{
    rows made = {.has_c = has_c};
    for (size_t i = 0; i < 3; i++)
        made.values[i] = test_calloc(size, sizeof(ph_mont_scalar));
    fill_vector(s, made.values[0], size);
    fill_vector(s, made.values[1], size);
    for (size_t i = 0; i < size; i++)
        s->curve->fr->mont_mul(&made.values[2][i], &made.values[0][i], &made.values[1][i]);
    return made;
}

static ph_status copy_rows(const void *data, const ph_rows *wanted, ph_job *job)
{
    (void)job;
    const rows *made = data;
    const size_t size = wanted->count * sizeof(ph_mont_scalar);
    assert_true(made->has_c || !wanted->side[2]);
    for (size_t i = 0; i < 3; i++) {
        if (!wanted->side[i])
            continue;
        assert_true(ph_is_zero(wanted->side[i], size));
        memcpy(wanted->side[i], made->values[i] + wanted->first, size);
    }
    return PH_OK;
}

/* Frees the rows. */
static ph_status run_quotient(subject *s, ph_vector *h, const rows *made, const ph_qap *qap)
{
    const ph_row_source source = {.fill = copy_rows, .data = made, .has_c = made->has_c};
    const ph_status status = s->backend->ops->quotient(s->backend, h, &source, qap, &s->job);
    for (size_t i = 0; i < 3; i++)
        test_free(made->values[i]);
    return status;
}

static big vanishing(const subject *s, const ph_qap *qap, ph_mont_scalar point)
{
    const big plain = value_of(s, point);
    return mod_sub(mod_pow(plain, BIG(ph_qap_size(qap)), s->reference.r), BIG(1), s->reference.r);
}

/* (ab - c)/(x^n - 1) */
static big h_from_rows(const subject *s, const ph_qap *qap, const rows *in, ph_mont_scalar point)
{
    const big r = s->reference.r;
    big at[3];
    for (size_t i = 0; i < 3; i++)
        at[i] = evaluate_values(s, in->values[i], qap, s->curve->fr->one, point);
    return mod_div(mod_sub(mod_mul(at[0], at[1], r), at[2], r), vanishing(s, qap, point), r);
}

static big h_from_scalars(const subject *s, const ph_qap *qap, const ph_mont_scalar *scalars,
                          ph_mont_scalar point)
{
    if (qap->h_basis == PH_H_COEFFICIENTS)
        return evaluate_coefficients(s, scalars, ph_qap_h_count(qap), point);
    return mod_div(evaluate_values(s, scalars, qap, qap->shift, point),
                   vanishing(s, qap, qap->shift), s->reference.r);
}

static big h_from_backend(subject *s, const ph_qap *qap, const rows *made, ph_mont_scalar point)
{
    ph_vector h;
    assert_ok(run_quotient(s, &h, made, qap));
    const ph_scalar *plain = h.host.data;
    ph_mont_scalar *converted = test_calloc(ph_qap_size(qap), sizeof *converted);
    for (size_t i = 0; i < ph_qap_size(qap); i++) {
        assert_true(ph_scalar_is_reduced_var(s->curve->fr, &plain[i]));
        s->curve->fr->to_montgomery(&converted[i], &plain[i]);
    }
    const big value = h_from_scalars(s, qap, converted, point);
    test_free(converted);
    s->backend->ops->vector_free(s->backend, &h);
    return value;
}

static void check_quotient(subject *s, ph_qap qap, bool has_c)
{
    const rows made = make_rows(s, ph_qap_size(&qap), has_c);
    const ph_mont_scalar point = random_scalar(s);
    const big expected = h_from_rows(s, &qap, &made, point);
    assert_big_equal(h_from_backend(s, &qap, &made, point), expected);
}

static void both_conventions_give_h(void **state)
{
    subject *s = *state;
    static const unsigned log_sizes[] = {0, 1, 2, 3, 4, 7, 12};
    for (size_t i = 0; i < 2 * PH_LENGTH(log_sizes); i++) {
        check_quotient(s, ph_qap_circom(s->curve, log_sizes[i / 2]), i % 2);
        check_quotient(s, ph_qap_bellperson(s->curve, log_sizes[i / 2]), i % 2);
    }
}

static void a_lean_job_derives_c_in_rounds(void **state)
{
    subject *s = *state;
    s->job.is_lean = true;
    for (unsigned log_size = 0; log_size <= 8; log_size++)
        check_quotient(s, ph_qap_circom(s->curve, log_size), false);
    check_quotient(s, ph_qap_bellperson(s->curve, 12), false);
}

static void fill_with_ones(subject *s, ph_buffer *buffer, size_t count)
{
    assert_ok(ph_buffer_create(buffer, count, sizeof(ph_scalar), &s->job.error));
    memset(buffer->data, 0xff, buffer->size);
}

static void what_an_earlier_proof_left_changes_nothing(void **state)
{
    enum { LOG_SIZE = 7, SIZE = 1 << LOG_SIZE };
    subject *s = *state;
    for (size_t i = 0; i < 4; i++) {
        const bool has_c = i % 2;
        fill_with_ones(s, &s->job.scratch.vector, SIZE);
        fill_with_ones(s, &s->job.scratch.buffer, has_c ? SIZE : 2 * SIZE);
        check_quotient(s, (i < 2 ? ph_qap_circom : ph_qap_bellperson)(s->curve, LOG_SIZE), has_c);
        assert_null(s->job.scratch.vector.data);
        assert_int_not_equal(*(const uint64_t *)s->job.scratch.buffer.data, UINT64_MAX);
        ph_scratch_free(&s->job.scratch);
    }
}

/* Only c can show that a row is unsatisfied. */
static void a_given_c_is_not_replaced(void **state)
{
    subject *s = *state;
    const ph_qap qap = ph_qap_circom(s->curve, 3);
    const rows made = make_rows(s, ph_qap_size(&qap), true);
    const ph_mont_scalar point = random_scalar(s);
    const big of_satisfied_rows = h_from_rows(s, &qap, &made, point);
    made.values[2][0] = random_scalar(s);
    assert_false(big_equal(h_from_backend(s, &qap, &made, point), of_satisfied_rows));
}

static void a_watcher_stops_the_work(void **state)
{
    subject *s = *state;
    const ph_qap qap = ph_qap_bellperson(s->curve, 6);
    const rows made = make_rows(s, ph_qap_size(&qap), true);
    ph_vector h;
    unsigned polls_left = 5;
    cancel_after(s, &polls_left);
    assert_int_equal(run_quotient(s, &h, &made, &qap), PH_CANCELLED);
    assert_zeroed(h);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_conventions_give_h),
        cmocka_unit_test(a_lean_job_derives_c_in_rounds),
        cmocka_unit_test(what_an_earlier_proof_left_changes_nothing),
        cmocka_unit_test(a_given_c_is_not_replaced),
        cmocka_unit_test(a_watcher_stops_the_work),
    };
    return RUN_ON(ON_EVERY_BACKEND, tests) != 0;
}

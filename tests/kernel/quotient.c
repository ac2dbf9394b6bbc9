#include "kernel/polynomial.h"

typedef struct {
    ph_vector *vectors[3];
    ph_scalar *values[3];
} rows;

static rows make_rows(subject *s, uint64_t size)
{
    rows made;
    for (size_t i = 0; i < 3; i++) {
        assert_ok(s->backend->ops->vector_create(s->backend, &made.vectors[i], size, &s->job));
        made.values[i] = s->backend->ops->vector_host(made.vectors[i]);
    }
    fill_vector(s, made.values[0], size);
    fill_vector(s, made.values[1], size);
    for (size_t i = 0; i < size; i++)
        s->curve->fr->mul(&made.values[2][i], &made.values[0][i], &made.values[1][i]);
    return made;
}

static void free_rows(const subject *s, const rows *made)
{
    for (size_t i = 0; i < 3; i++)
        s->backend->ops->vector_free(made->vectors[i]);
}

static big vanishing(const subject *s, const ph_qap *qap, ph_scalar point)
{
    const big plain = from_montgomery(s, big_from_scalar(point));
    return mod_sub(mod_pow(plain, BIG(ph_qap_size(qap)), s->reference.r), BIG(1), s->reference.r);
}

/* (ab - c)/(x^n - 1) */
static big h_from_rows(const subject *s, const ph_qap *qap, const rows *in, ph_scalar point)
{
    const big r = s->reference.r;
    big at[3];
    for (size_t i = 0; i < 3; i++)
        at[i] =
            from_montgomery(s, evaluate_values(s, in->values[i], qap, s->curve->fr->one, point));
    return mod_div(mod_sub(mod_mul(at[0], at[1], r), at[2], r), vanishing(s, qap, point), r);
}

static big h_from_scalars(const subject *s, const ph_qap *qap, const ph_scalar *scalars,
                          ph_scalar point)
{
    if (qap->h_basis == PH_H_COEFFICIENTS)
        return evaluate_coefficients(s, scalars, ph_qap_h_count(qap), point);
    return mod_div(evaluate_values(s, scalars, qap, qap->shift, point),
                   vanishing(s, qap, qap->shift), s->reference.r);
}

static void check_quotient(subject *s, ph_qap qap, bool has_c)
{
    const rows made = make_rows(s, ph_qap_size(&qap));
    const ph_scalar point = random_scalar(s);
    const big expected = h_from_rows(s, &qap, &made, point);
    if (!has_c)
        memset(made.values[2], 0, ph_qap_size(&qap) * sizeof(ph_scalar));
    assert_ok(s->backend->ops->quotient(s->backend, made.vectors, has_c, &qap, &s->job));
    assert_big_equal(h_from_scalars(s, &qap, made.values[0], point), expected);
    free_rows(s, &made);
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

/* Only c can show that a row is unsatisfied. */
static void a_given_c_is_not_replaced(void **state)
{
    subject *s = *state;
    const ph_qap qap = ph_qap_circom(s->curve, 3);
    const rows made = make_rows(s, ph_qap_size(&qap));
    const ph_scalar point = random_scalar(s);
    const big of_satisfied_rows = h_from_rows(s, &qap, &made, point);
    made.values[2][0] = random_scalar(s);
    assert_ok(s->backend->ops->quotient(s->backend, made.vectors, true, &qap, &s->job));
    assert_false(big_equal(h_from_scalars(s, &qap, made.values[0], point), of_satisfied_rows));
    free_rows(s, &made);
}

static void a_watcher_stops_the_work(void **state)
{
    subject *s = *state;
    const ph_qap qap = ph_qap_bellperson(s->curve, 6);
    const rows made = make_rows(s, ph_qap_size(&qap));
    unsigned polls_left = 5;
    cancel_after(s, &polls_left);
    assert_int_equal(s->backend->ops->quotient(s->backend, made.vectors, true, &qap, &s->job),
                     PH_CANCELLED);
    free_rows(s, &made);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_conventions_give_h),
        cmocka_unit_test(a_given_c_is_not_replaced),
        cmocka_unit_test(a_watcher_stops_the_work),
    };
    return RUN_ON(ON_EVERY_BACKEND, tests) != 0;
}

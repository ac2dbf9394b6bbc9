#include "kernel/ntt.h"
#include "kernel/polynomial.h"
#include "kernel/reversal.h"

typedef struct {
    ph_qap qap;
    size_t size;
    ph_ntt ntt;
    ph_mont_scalar *values;
} transform;

static transform start(subject *s, unsigned log_size)
{
    transform t = {.qap = ph_qap_circom(s->curve, log_size), .size = ph_power_of_two(log_size)};
    assert_ok(ph_ntt_create(&t.ntt, s->cpu, log_size, &t.qap.root, &s->job));
    t.values = test_malloc(t.size * sizeof *t.values);
    fill_vector(s, t.values, t.size);
    return t;
}

static void finish(transform *t)
{
    ph_ntt_free(&t->ntt);
    test_free(t->values);
}

static void check_against_naive_dft(subject *s, transform *t, bool is_inverse)
{
    const big r = s->reference.r;
    const big forward_root = value_of(s, t->qap.root);
    const big root = is_inverse ? mod_div(BIG(1), forward_root, r) : forward_root;
    big *inputs = test_calloc(t->size, sizeof *inputs);
    for (size_t i = 0; i < t->size; i++)
        inputs[i] = value_of(s, t->values[i]);
    big *expected = test_calloc(t->size, sizeof *expected);
    for (size_t k = 0; k < t->size; k++) {
        const big point = mod_pow(root, BIG(k), r);
        for (size_t i = t->size; i-- > 0;)
            expected[k] = big_add(mod_mul(expected[k], point, r), inputs[i]);
    }
    assert_ok(ph_ntt_to_reversed(&t->ntt, t->values, is_inverse ? &t->ntt.inverse : &t->ntt.forward,
                                 &s->job));
    for (size_t k = 0; k < t->size; k++)
        assert_big_equal(value_of(s, t->values[ph_reverse_bits(k, t->qap.log_size)]),
                         mod_reduce(expected[k], r));
    test_free(expected);
    test_free(inputs);
}

static void small_transforms_match_a_naive_dft(void **state)
{
    for (unsigned log_size = 0; log_size <= 7; log_size++) {
        transform t = start(*state, log_size);
        check_against_naive_dft(*state, &t, false);
        check_against_naive_dft(*state, &t, true);
        finish(&t);
    }
}

static void check_transform(subject *s, transform *t)
{
    const ph_mont_scalar point = random_scalar(s);
    const big expected = evaluate_coefficients(s, t->values, t->size, point);
    assert_ok(ph_ntt_to_reversed(&t->ntt, t->values, &t->ntt.forward, &s->job));
    ph_mont_scalar *in_order = test_malloc(t->size * sizeof *in_order);
    for (size_t k = 0; k < t->size; k++)
        in_order[k] = t->values[ph_reverse_bits(k, t->qap.log_size)];
    assert_big_equal(evaluate_values(s, in_order, &t->qap, s->curve->fr->one, point), expected);
    assert_ok(ph_reverse_order(t->values, t->qap.log_size, &s->job));
    assert_memory_equal(t->values, in_order, t->size * sizeof *in_order);
    test_free(in_order);
}

static void check_shift(subject *s, transform *t)
{
    const ph_mont_scalar point = random_scalar(s);
    const ph_mont_scalar shift = random_scalar(s);
    const big expected = evaluate_values(s, t->values, &t->qap, s->curve->fr->one, point);
    ph_job_expect(&s->job, 0);
    assert_ok(ph_ntt_shift(&t->ntt, t->values, &shift, &s->job));
    assert_int_equal(s->job.steps_done, ph_ntt_shift_steps(&t->ntt));
    assert_big_equal(evaluate_values(s, t->values, &t->qap, shift, point), expected);
}

static void transforms_and_shifts_keep_the_polynomial(void **state)
{
    static const unsigned threads[] = {1, 2, 37};
    for (unsigned log_size = 0; log_size <= 14; log_size++) {
        use_threads(*state, threads[log_size % PH_LENGTH(threads)]);
        transform t = start(*state, log_size);
        check_transform(*state, &t);
        check_shift(*state, &t);
        finish(&t);
    }
}

/* The smallest size with a block of the most rows, where sums grow the longest. */
static void a_pass_of_the_tallest_blocks(void **state)
{
    transform t = start(*state, 2 * PH_NTT_MOST_LOG_ROWS - 1);
    check_transform(*state, &t);
    finish(&t);
}

/* BLS12-381 has the fewest spare bits, so it takes the turn in the tallest block. BN254 takes the
 * smallest size with three passes. */
static void the_largest_shapes(void **state)
{
    subject *s = *state;
    const bool has_three_passes = s->curve->id == PH_BN254;
    transform t = start(s, 2U * PH_NTT_MOST_LOG_ROWS + has_three_passes);
    assert_int_equal(t.ntt.pass_count, 2 + has_three_passes);
    check_shift(s, &t);
    finish(&t);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_transforms_match_a_naive_dft),
        cmocka_unit_test(transforms_and_shifts_keep_the_polynomial),
        cmocka_unit_test(a_pass_of_the_tallest_blocks),
    };
    const struct CMUnitTest largest[] = {cmocka_unit_test(the_largest_shapes)};
    return RUN_ON(ON_EVERY_BACKEND, tests) + RUN_ON(ON_FASTEST, largest) != 0;
}

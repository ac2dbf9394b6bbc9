#include "kernel/repeats.h"
#include "support/big.h"
#include "support/testing.h"

enum { COUNT = 1 << 15, PERIOD = 256 };

static ph_scalar scalars[COUNT];

/* From `first` on, the scalars come again with this period. Those before are all different. */
static void fill(const subject *s, size_t first, size_t period)
{
    for (size_t i = 0; i < COUNT; i++)
        scalars[i] = i < first + period ? big_to_scalar(big_uniform_below(s->reference.r))
                                        : scalars[i - period];
}

static ph_repeats find(subject *s, size_t count)
{
    const ph_msm_input inputs[] = {
        {.scalars = ph_scalars_dense(scalars, count / 3)},
        {.scalars = ph_scalars_dense(scalars + count / 3, count - count / 3)}};
    ph_repeats repeats;
    assert_ok(ph_repeats_find(&repeats, inputs, PH_LENGTH(inputs), &s->curve->fr->modulus,
                              &s->job.error));
    assert_in_range(repeats.count, 0, ph_repeats_most(count));
    return repeats;
}

static void assert_none(subject *s, size_t count)
{
    ph_repeats repeats = find(s, count);
    assert_int_equal(repeats.count, 0);
    ph_repeats_free(&repeats);
}

/* The period is a multiple of the sample's own, so runs in fixed places would see a quarter. */
static void padding_is_found_and_nothing_else(void **state)
{
    fill(*state, COUNT / 2, PERIOD);
    ph_repeats repeats = find(*state, COUNT);
    assert_in_range(repeats.count, PERIOD * 3 / 4, PERIOD);
    for (size_t i = 0; i < COUNT; i++) {
        const int index = ph_repeats_index(&repeats, &scalars[i]);
        if (i < COUNT / 2)
            assert_int_equal(index, -1);
        else if (index >= 0)
            assert_memory_equal(&repeats.values[index], &scalars[i], sizeof scalars[i]);
    }
    for (size_t i = 0; i < repeats.count; i++)
        assert_int_equal(ph_repeats_index(&repeats, &repeats.values[i]), i);
    ph_repeats_free(&repeats);
}

static void a_few_repeats_are_not_worth_merging(void **state)
{
    fill(*state, COUNT, 0);
    assert_none(*state, COUNT);
    fill(*state, COUNT - COUNT / 32, 1);
    assert_none(*state, COUNT);
    fill(*state, 0, 1);
    assert_none(*state, 0);
    assert_none(*state, 100);
}

static void short_scalars_and_their_negatives_are_left_alone(void **state)
{
    const subject *s = *state;
    for (size_t i = 0; i < COUNT; i++)
        scalars[i] = big_to_scalar(mod_sub(BIG(random_below(20)), BIG(10), s->reference.r));
    assert_none(*state, COUNT);
}

/* Each pair of neighbours is equal, so the sample shows twice as many values as there is room for.
 */
static void the_table_stops_when_it_is_full(void **state)
{
    fill(*state, COUNT, 0);
    for (size_t i = 1; i < COUNT; i += 2)
        scalars[i] = scalars[i - 1];
    ph_repeats repeats = find(*state, COUNT);
    assert_int_equal(repeats.count, ph_repeats_most(COUNT));
    ph_repeats_free(&repeats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(padding_is_found_and_nothing_else),
        cmocka_unit_test(a_few_repeats_are_not_worth_merging),
        cmocka_unit_test(short_scalars_and_their_negatives_are_left_alone),
        cmocka_unit_test(the_table_stops_when_it_is_full),
    };
    return RUN_ON(ON_FASTEST, tests);
}

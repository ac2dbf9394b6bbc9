/* The interpreter and the tape, against each other and against known values. */
#include "field/numeral.h"
#include "rig.h"

static big modulus_of(const rig *r)
{
    return big_from_scalar(r->generator.settings.field->modulus);
}

static ph_numeral random_numeral(const rig *r)
{
    const big value = random_below(2) ? BIG(random_below(3)) : big_awkward_below(modulus_of(r));
    return ph_numeral_print(value.word, PH_SCALAR_WORDS);
}

static void compare_ways(const char *name)
{
    rig r;
    rig_open(&r, name);
    assert_ok(rig_record(&r, ENOUGH_BYTES));
    assert_true(r.generator.tape.has_calls);
    unsigned refusals = 0;
    for (unsigned i = 0; i < 200; i++) {
        ph_numeral values[4];
        for (size_t k = 0; k < PH_LENGTH(values); k++)
            values[k] = random_numeral(&r);
        char json[sizeof values + 64];
        snprintf(json, sizeof json, "{\"a\": %s, \"b\": %s, \"c\": [%s, %s]}", values[0].text,
                 values[1].text, values[2].text, values[3].text);
        const ph_status status = rig_run(&r, INTERPRETER, json);
        const rig interpreted = r;
        assert_int_equal(rig_run(&r, TAPE, json), status);
        if (status == PH_INVALID) {
            refusals++;
        } else {
            assert_ok(status);
            assert_memory_equal(r.wires, interpreted.wires, sizeof r.wires);
        }
    }
    assert_in_range(refusals, 1, 50);
    rig_close(&r);
}

static void both_ways_agree_on_random_inputs(void **state)
{
    (void)state;
    compare_ways("branches");
    compare_ways("branches-old");
}

static void both_ways_give_the_values_of_the_source(void **state)
{
    (void)state;
    static const uint64_t EXPECTED[] = {1, 32, 0, 20, 1, 4, 4, 9, 108, 118, 128};
    rig r;
    rig_open(&r, "branches");
    assert_ok(rig_record(&r, ENOUGH_BYTES));
    for (way how = 0; how < WAY_COUNT; how++) {
        assert_ok(rig_run(&r, how, "{\"a\": 12, \"b\": 8, \"c\": [4, 1]}"));
        /* Wire 0 is one, and the outputs follow. The second has a wide value. */
        for (size_t i = 0; i < PH_LENGTH(EXPECTED); i++) {
            if (i != 2)
                assert_big_equal(big_from_scalar(r.wires[i]), BIG(EXPECTED[i]));
        }
    }
    rig_close(&r);
}

static void a_failure_in_a_branch_counts_only_if_it_is_taken(void **state)
{
    (void)state;
    static const struct {
        const char *json, *message;
    } CASES[] = {
        {"{\"a\": 5, \"b\": 1, \"c\": [4, 0]}", "an assertion or a constraint fails"},
        {"{\"a\": 4, \"b\": 1, \"c\": [4, 0]}", NULL},
        {"{\"a\": 5, \"b\": 0, \"c\": [4, 0]}", NULL},
        {"{\"a\": 0, \"b\": 1, \"c\": [4, 0]}", "divides by zero"},
    };
    rig r;
    rig_open(&r, "branches");
    assert_ok(rig_record(&r, ENOUGH_BYTES));
    for (size_t i = 0; i < PH_LENGTH(CASES); i++) {
        for (way how = 0; how < WAY_COUNT; how++)
            assert_int_equal(rig_run(&r, how, CASES[i].json),
                             CASES[i].message ? PH_INVALID : PH_OK);
        if (CASES[i].message) {
            assert_mentions(r.job.error, CASES[i].message);
            assert_mentions(r.job.error, "template Main");
        }
    }
    rig_close(&r);
}

static void a_long_tape_matches_gmp(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, "chain");
    assert_ok(rig_record(&r, ENOUGH_BYTES));
    big y = BIG(3);
    for (unsigned i = 0; i < 100000; i++)
        y = mod_sub(mod_mul(y, y, modulus_of(&r)), BIG(5), modulus_of(&r));
    for (way how = 0; how < WAY_COUNT; how++) {
        assert_ok(rig_run(&r, how, "{\"x\": 3, \"step\": -5}"));
        assert_big_equal(big_from_scalar(r.wires[1]), y);
    }
    rig_close(&r);
}

static void a_template_that_indexes_on_a_signal_is_interpreted(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, "dynamic");
    assert_int_equal(rig_record(&r, ENOUGH_BYTES), PH_INVALID);
    assert_int_equal(ph_tape_bytes(&r.generator.tape), 0);
    assert_ok(rig_run(&r, INTERPRETER, "{\"list\": [7, 8, 9], \"index\": 2}"));
    assert_big_equal(big_from_scalar(r.wires[1]), BIG(9));
    rig_close(&r);
}

/* A tape of either would give another value than snarkjs does. */
static void an_old_module_that_reads_a_stale_stack_is_interpreted(void **state)
{
    (void)state;
    static const char *const NAMES[] = {"stale_call", "stale_branch"};
    for (size_t i = 0; i < PH_LENGTH(NAMES); i++) {
        rig r;
        rig_open(&r, NAMES[i]);
        assert_int_equal(rig_record(&r, ENOUGH_BYTES), PH_INVALID);
        assert_ok(rig_run(&r, INTERPRETER, "{\"x\": 20}"));
        assert_big_equal(big_from_scalar(r.wires[1]), BIG(25));
        rig_close(&r);
    }
}

/* Running such a tape would blame the module, which is sound. */
static void a_tape_may_call_only_the_circuits_functions(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, "branches");
    assert_ok(rig_record(&r, ENOUGH_BYTES));
    const ph_module *module = &r.generator.module;
    const uint32_t callees[] = {0, module->first_own - 1, module->wasm.function_count};
    ph_step *first = r.generator.tape.steps.data;
    for (size_t i = 0; i < PH_LENGTH(callees); i++) {
        *first = PH_NODE_CALL | (ph_step)callees[i] << (7 + PH_SLOT_BITS);
        assert_false(ph_tape_validate(&r.generator.tape, module));
    }
    *first = PH_NODE_CALL | (ph_step)module->first_own << (7 + PH_SLOT_BITS);
    assert_true(ph_tape_validate(&r.generator.tape, module));
    rig_close(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_ways_agree_on_random_inputs),
        cmocka_unit_test(both_ways_give_the_values_of_the_source),
        cmocka_unit_test(a_failure_in_a_branch_counts_only_if_it_is_taken),
        cmocka_unit_test(a_long_tape_matches_gmp),
        cmocka_unit_test(a_template_that_indexes_on_a_signal_is_interpreted),
        cmocka_unit_test(an_old_module_that_reads_a_stale_stack_is_interpreted),
        cmocka_unit_test(a_tape_may_call_only_the_circuits_functions),
    };
    return RUN_ONCE(tests);
}

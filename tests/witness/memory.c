/* The memory that generating and recording allocate, against what they state. The linker passes
 * every buffer through the wrappers here. */
#include "rig.h"

static uint64_t held, peak;

static void note(uint64_t added, uint64_t removed)
{
    peak = ph_max(peak, held + ph_buffer_footprint(added));
    held += ph_buffer_footprint(added) - ph_buffer_footprint(removed);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
ph_status __real_ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t size, ph_error *error);
ph_status __wrap_ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t size, ph_error *error);
ph_status __real_ph_buffer_reserve(ph_buffer *buffer, size_t size, ph_error *error);
ph_status __wrap_ph_buffer_reserve(ph_buffer *buffer, size_t size, ph_error *error);
void __real_ph_buffer_free(ph_buffer *buffer);
void __wrap_ph_buffer_free(ph_buffer *buffer);

ph_status __wrap_ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t size, ph_error *error)
{
    const ph_status status = __real_ph_buffer_create(buffer, count, size, error);
    note(buffer->size, 0);
    return status;
}

ph_status __wrap_ph_buffer_reserve(ph_buffer *buffer, size_t size, ph_error *error)
{
    const size_t before = buffer->size;
    const ph_status status = __real_ph_buffer_reserve(buffer, size, error);
    if (buffer->size != before)
        note(buffer->size, before);
    return status;
}

void __wrap_ph_buffer_free(ph_buffer *buffer)
{
    note(0, buffer->size);
    __real_ph_buffer_free(buffer);
}
// NOLINTEND(bugprone-reserved-identifier)

static uint64_t start_measuring(void)
{
    peak = held;
    return held;
}

static void assert_generates_as_stated(rig *r, way how, const char *json, ph_status expected)
{
    const uint64_t before = start_measuring();
    assert_int_equal(rig_run(r, how, json), expected);
    assert_in_range(peak - before, 1, ph_generating_bytes(&r->generator, strlen(json)));
    assert_int_equal(held, before);
}

static void generating_stays_within_what_is_stated(void **state)
{
    (void)state;
    static const struct {
        const char *name, *json;
        ph_status status;
    } CASES[] = {
        {"branches", "{\"a\": 12, \"b\": 8, \"c\": [4, 1]}", PH_OK},
        {"limits", "{\"mode\": 1, \"n\": -1}", PH_INVALID},
        {"chain", "{\"x\": 3, \"step\": 1}", PH_OK},
    };
    for (size_t i = 0; i < PH_LENGTH(CASES); i++) {
        rig r;
        rig_open(&r, CASES[i].name);
        assert_ok(rig_record(&r, ENOUGH_BYTES));
        assert_in_range(held, 1, ph_generator_bytes(&r.generator));
        for (way how = 0; how < WAY_COUNT; how++)
            assert_generates_as_stated(&r, how, CASES[i].json, CASES[i].status);
        rig_close(&r);
        assert_int_equal(held, 0);
    }
}

static void recording_stays_within_its_allowance(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, "chain");
    const uint64_t before = held;
    unsigned successes = 0, started_in_vain = 0;
    for (uint64_t most = 0; successes < 3; most += 1 << 20) {
        ph_tape_free(&r.generator.tape);
        start_measuring();
        const ph_status status = rig_record(&r, most);
        assert_in_range(peak - before, 0, most);
        assert_int_equal(held - before, ph_tape_bytes(&r.generator.tape));
        if (status != PH_OK)
            assert_int_equal(status, PH_OVER_BUDGET);
        successes += status == PH_OK;
        started_in_vain += status != PH_OK && peak > before;
    }
    assert_true(started_in_vain > 0);
    rig_close(&r);
}

static void with_too_little_memory_for_a_tape_it_interprets(void **state)
{
    (void)state;
    rig r;
    rig_open(&r, "branches");
    assert_ok(ph_generator_add_tape(&r.generator, NULL, 1 << 20, &r.job));
    assert_int_equal(ph_tape_bytes(&r.generator.tape), 0);
    assert_generates_as_stated(&r, INTERPRETER, "{\"a\": 12, \"b\": 8, \"c\": [4, 1]}", PH_OK);
    assert_int_equal(r.wires[1].word[0], 32);
    rig_close(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generating_stays_within_what_is_stated),
        cmocka_unit_test(recording_stays_within_its_allowance),
        cmocka_unit_test(with_too_little_memory_for_a_tape_it_interprets),
    };
    return RUN_ONCE(tests);
}

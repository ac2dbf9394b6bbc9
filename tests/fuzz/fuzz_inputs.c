/* On any input JSON that is accepted, the interpreter and the tape agree. */
#include "circom/witness/inputs.h"
#include "generator.h"

enum { MOST_WIRES = 64 };

static void compare_ways(const ph_input *json, const ph_element *values)
{
    const ph_wasm_generator *g = fuzz_generator();
    ph_wasm_generator untaped = {.module = g->module, .settings = g->settings};
    ph_scalar interpreted[MOST_WIRES] = {0}, taped[MOST_WIRES] = {0};
    REQUIRE(g->module.wire_count <= MOST_WIRES);
    const ph_status status = ph_generate(interpreted, &untaped, json, NULL, fuzz_job());
    const bool has_witness = fuzz_job_succeeded(status);
    REQUIRE(ph_tape_run(taped, &g->tape, &g->module, values, g->settings, fuzz_job()) == status);
    REQUIRE(!has_witness || memcmp(interpreted, taped, sizeof taped) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const ph_wasm_generator *g = fuzz_generator();
    ph_input json = fuzz_borrow(data, size);
    ph_buffer values;
    if (fuzz_job_succeeded(ph_read_inputs(&values, &json, &g->module, NULL, g->settings.field,
                                          &fuzz_job()->error)))
        compare_ways(&json, values.data);
    ph_buffer_free(&values);
    ph_input_close(&json);
    return 0;
}

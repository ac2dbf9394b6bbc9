#include "generator.h"

#include <stdlib.h>

enum { POLLS = 4 };

static ph_job job;
static unsigned polls;

static bool count_poll(void *user, double fraction)
{
    (void)user, (void)fraction;
    return ++polls <= POLLS;
}

ph_job *fuzz_job(void)
{
    polls = 0;
    job = (ph_job){.watcher.progress = count_poll};
    return &job;
}

bool fuzz_job_succeeded(ph_status status)
{
    memcpy(fuzz_error.message, job.error.message, sizeof fuzz_error.message);
    REQUIRE(status == PH_OK || status == PH_INVALID || status == PH_BAD_INPUT ||
            status == PH_BAD_KEY || status == PH_CANCELLED);
    REQUIRE(status == PH_OK || job.error.message[0] != '\0');
    for (const char *next = job.error.message; *next; next++)
        REQUIRE((unsigned char)*next >= ' ');
    return status == PH_OK;
}

ph_input fuzz_borrow(const void *data, size_t size)
{
    ph_input input;
    ph_error error;
    REQUIRE(ph_input_borrow(&input, "input", data, size, &error) == PH_OK);
    return input;
}

ph_status fuzz_open_generator(ph_wasm_generator *generator, const ph_input *wasm)
{
    ph_backend_choice backends;
    ph_error *error = &fuzz_job()->error;
    REQUIRE(ph_backend_select(&backends, "portable", error) == PH_OK);
    return ph_generator_open(generator, wasm, &backends, 1e6, error);
}

const ph_wasm_generator *fuzz_generator(void)
{
    static ph_wasm_generator generator;
    if (generator.tape.steps.size == 0) {
        ph_input wasm;
        REQUIRE(ph_input_open(&wasm, PH_SEEDS "/wasm/branches", &job.error) == PH_OK);
        REQUIRE(fuzz_open_generator(&generator, &wasm) == PH_OK);
        REQUIRE(ph_generator_add_tape(&generator, NULL, FUZZ_MOST_BYTES, fuzz_job()) == PH_OK);
        REQUIRE(generator.tape.steps.size > 0);
        ph_input_close(&wasm);
    }
    return &generator;
}

ph_status fuzz_generate(const ph_wasm_generator *generator, const char *json,
                        const ph_input *symbols)
{
    ph_input input = fuzz_borrow(json, strlen(json));
    ph_scalar *wires = calloc(generator->module.wire_count, sizeof *wires);
    REQUIRE(wires != NULL);
    const ph_status status = ph_generate(wires, generator, &input, symbols, fuzz_job());
    if (fuzz_job_succeeded(status)) {
        for (size_t i = 0; i < generator->module.wire_count; i++)
            REQUIRE(ph_scalar_is_reduced_var(generator->settings.field, &wires[i]));
    }
    free(wires);
    ph_input_close(&input);
    return status;
}

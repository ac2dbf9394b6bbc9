/* A module is loaded, interpreted, recorded and run from its tape. */
#include "generator.h"

#include <stdlib.h>

enum { DATA_SECTION = 11 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed);

static size_t below(size_t bound, unsigned *seed)
{
    return (size_t)rand_r(seed) % bound;
}

/* Gives the offset of a byte of the data, or else of the opcode or the immediate of one of the
 * circuit's own instructions. */
static size_t choose_offset(const ph_module *module, unsigned *seed)
{
    const ph_wasm *wasm = &module->wasm;
    const ph_wasm_reader *data = &wasm->sections[DATA_SECTION];
    if (below(8, seed) == 0)
        return (size_t)(data->at - wasm->bytes) + below((size_t)(data->end - data->at), seed);
    const size_t own_count = wasm->function_count - module->first_own;
    const uint32_t function =
        below(3, seed) ? module->first_own + (uint32_t)below(own_count, seed) : module->main;
    ph_wasm_reader body = ph_wasm_body(NULL, wasm, function);
    const uint8_t *wanted = body.at + below((size_t)(body.end - body.at) + 1, seed);
    while (body.at < wanted)
        ph_wasm_read_instruction(&body);
    return (size_t)(body.at - wasm->bytes) + (below(4, seed) > 0);
}

/* Most of a module is arithmetic that must keep its hash, and a change of length breaks a section.
 * So most mutations change a few bytes of the rest, in place. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    ph_module module;
    ph_error error;
    ph_input file = fuzz_borrow(data, size);
    const bool is_aimed = below(8, &seed) > 0 && ph_module_open(&module, &file, &error) == PH_OK;
    ph_input_close(&file);
    if (!is_aimed)
        return LLVMFuzzerMutate(data, size, most_size);
    const size_t offset = ph_min(choose_offset(&module, &seed), size - 1);
    const size_t length = ph_min(1 + below(2, &seed) * below(8, &seed), size - offset);
    ph_module_close(&module);
    LLVMFuzzerMutate(data + offset, length, length);
    return size;
}

static const char *input_for(const ph_module *module)
{
    ph_input_span span;
    if (ph_module_find_input(&span, module, "n", 1))
        return "{\"mode\": 1, \"n\": 3}";
    return ph_module_find_input(&span, module, "x", 1) ? "{\"x\": 3}" : FUZZ_INPUT;
}

static void exercise(ph_wasm_generator *generator)
{
    static FILE *log;
    log = log ? log : fopen("/dev/null", "w");
    const char *json = input_for(&generator->module);
    generator->settings.log = log;
    fuzz_generate(generator, json, NULL);
    generator->settings.log = NULL;
    ph_generator_add_tape(generator, NULL, FUZZ_MOST_BYTES, fuzz_job());
    if (generator->tape.steps.size > 0)
        fuzz_generate(generator, json, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ph_input file = fuzz_borrow(data, size);
    ph_wasm_generator generator;
    if (fuzz_job_succeeded(fuzz_open_generator(&generator, &file))) {
        if (ph_generating_bytes(&generator, 0) < FUZZ_MOST_BYTES)
            exercise(&generator);
        ph_generator_close(&generator);
    }
    ph_input_close(&file);
    return 0;
}

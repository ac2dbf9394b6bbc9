/* A cached tape is read as it is, and again with its length and checksum put right. One that is
 * accepted is run. It may give a wrong witness, but may not blame the module. */
#include "circom/witness/cache.h"
#include "generator.h"

#include <sodium.h>
#include <stdlib.h>

/* Places in the file's header. */
enum { CONSTANT_BYTES = 80, STEP_BYTES = 88, CHECKSUM = 96, HEADER_BYTES = 128 };

static bool read_and_run(const uint8_t *data, size_t size)
{
    static ph_module_hash hash;
    ph_wasm_generator generator = *fuzz_generator();
    if (!hash.text[0])
        hash = ph_hash_module(&generator.module);
    ph_input file = fuzz_borrow(data, size);
    const bool is_read = ph_tape_read(&generator.tape, &file, &generator.module, &hash, UINT64_MAX);
    if (is_read)
        REQUIRE(fuzz_generate(&generator, FUZZ_INPUT, NULL) != PH_BAD_KEY);
    ph_tape_free(&generator.tape);
    ph_input_close(&file);
    return is_read;
}

static void repair(uint8_t *file, size_t size)
{
    const uint64_t step_bytes = size - HEADER_BYTES - ph_load_u64(file + CONSTANT_BYTES);
    memcpy(file + STEP_BYTES, &step_bytes, sizeof step_bytes);
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, HEADER_BYTES - CHECKSUM);
    crypto_generichash_update(&state, file, CHECKSUM);
    crypto_generichash_update(&state, file + HEADER_BYTES, size - HEADER_BYTES);
    crypto_generichash_final(&state, file + CHECKSUM, HEADER_BYTES - CHECKSUM);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const bool is_whole = read_and_run(data, size);
    if (size < HEADER_BYTES)
        return 0;
    uint8_t *copy = malloc(size);
    REQUIRE(copy != NULL);
    repair(memcpy(copy, data, size), size);
    /* The seed is whole, so this fails if the places above are out of date. */
    if (is_whole)
        REQUIRE(memcmp(copy, data, size) == 0);
    else
        read_and_run(copy, size);
    free(copy);
    return 0;
}

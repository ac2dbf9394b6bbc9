/* A .sym only words a message, so it never changes the status. */
#include "circom/witness/failure.h"
#include "generator.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const ph_wasm_generator *generator = fuzz_generator();
    ph_input symbols = fuzz_borrow(data, size);
    REQUIRE(fuzz_generate(generator, "{\"b\": 1}", &symbols) == PH_BAD_INPUT);
    const ph_failure failure = {.place_count = 2, .components = 2, .first_signal = 17};
    const ph_status status =
        ph_describe_failure(&failure, &generator->module, "input", &symbols, &fuzz_job()->error);
    REQUIRE(!fuzz_job_succeeded(status) && status == PH_INVALID);
    ph_input_close(&symbols);
    return 0;
}

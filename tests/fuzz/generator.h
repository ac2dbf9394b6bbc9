/* What the fuzzers of the witness generator share. They start from the modules in tests/witness. */
#ifndef PH_TESTS_FUZZ_GENERATOR_H
#define PH_TESTS_FUZZ_GENERATOR_H

#include "circom/witness/generator.h"
#include "target.h"

/* An input that branches.wasm accepts. */
#define FUZZ_INPUT "{\"a\": 12, \"b\": 8, \"c\": [4, 1]}"

/* Sanitizers touch all the memory that is allocated, so more would only slow the fuzzers down. */
enum { FUZZ_MOST_BYTES = 48 << 20 };

/* A new job, which is cancelled after a few polls. Unlike a timeout, that is repeatable. */
ph_job *fuzz_job(void);

/* Whether a call with that job succeeded. A failure must have a message that is safe to print. */
bool fuzz_job_succeeded(ph_status status);

/* It borrows the bytes, and must be closed. */
ph_input fuzz_borrow(const void *data, size_t size);

ph_status fuzz_open_generator(ph_wasm_generator *generator, const ph_input *wasm);

/* branches.wasm, with its tape. */
const ph_wasm_generator *fuzz_generator(void);

/* Runs ph_generate. `symbols` may be null. A witness must be reduced. */
ph_status fuzz_generate(const ph_wasm_generator *generator, const char *json,
                        const ph_input *symbols);

#endif

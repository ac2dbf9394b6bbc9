#include "base/digest.h"

#include "base/integer.h"

#include <sodium.h>

enum { STEP = 256 << 10 };

ph_status ph_digest_input(char text[PH_DIGEST_TEXT_SIZE], const ph_input *input, ph_job *job)
{
    uint8_t hash[PH_DIGEST_TEXT_SIZE / 2];
    crypto_generichash_state state;
    ph_buffer block;
    if (sodium_init() < 0) /* It selects the fastest BLAKE2b for this processor. */
        return ph_fail(&job->error, PH_IO_ERROR, "cannot initialise libsodium");
    PH_TRY(ph_buffer_create(&block, ph_min(STEP, input->size), 1, &job->error));
    crypto_generichash_init(&state, NULL, 0, sizeof hash);
    ph_job_expect(job, ph_divide_up(input->size, STEP));
    ph_status status = PH_OK;
    for (uint64_t done = 0; done < input->size && status == PH_OK; done += STEP) {
        const size_t size = ph_min(STEP, input->size - done);
        status = ph_input_read(input, block.data, done, size, &job->error);
        crypto_generichash_update(&state, block.data, size);
        if (status == PH_OK)
            status = ph_job_advance(job, 1);
    }
    ph_buffer_free(&block);
    PH_TRY(status);
    crypto_generichash_final(&state, hash, sizeof hash);
    sodium_bin2hex(text, PH_DIGEST_TEXT_SIZE, hash, sizeof hash);
    return PH_OK;
}

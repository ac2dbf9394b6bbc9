/* Any JSON proving key becomes a well-formed .zkey, or is refused with a message. */
#include "target.h"

#include "api/call.h"
#include "circom/import/json_key.h"
#include "circom/zkey_file.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static void import(ph_call *call)
{
    ph_job *job = &call->job;
    const int descriptor = memfd_create("key", MFD_CLOEXEC);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    ph_output output;
    REQUIRE(ph_output_open(&output, path, true, &job->error) == PH_OK);
    if (fuzz_accepted(
            ph_import_json_key(&output, &call->inputs[0], &call->inputs[1], call->backends, job),
            &job->error)) {
        ph_input input;
        ph_zkey_file file;
        lseek(descriptor, 0, SEEK_SET);
        REQUIRE(ph_input_open(&input, path, &job->error) == PH_OK);
        REQUIRE(ph_zkey_file_open(&file, &input, &job->error) == PH_OK);
        ph_input_close(&input);
    }
    ph_output_close(&output);
    close(descriptor);
}

static void exercise(const fuzz_sample *sample, proofhouse_input given)
{
    ph_call call;
    REQUIRE(ph_call_begin(&call, sample->context, NULL, (proofhouse_input[]){given, sample->vk},
                          2) == PH_OK);
    import(&call);
    ph_call_end(&call, PH_OK, &fuzz_error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_with_samples(exercise, data, size);
}

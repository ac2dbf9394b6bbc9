/* Any .ptau is read, verified and used for a key without a crash, or is refused with a message. */
#include "target.h"

#include "circom/ceremony/setup.h"
#include "circom/ceremony/verify_key.h"
#include "circom/ceremony/verify_ptau.h"

#include "api/call.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* These would be valid, but slow. */
static bool takes_long(const ph_ptau *ptau)
{
    bool is_slow = ptau->ceremony_power > 8;
    for (size_t i = 0; i < ptau->history.count; i++)
        is_slow |= ptau->history.records[i].origin.exponent > 12;
    return is_slow;
}

static void verify_new_key(const char *path, const ph_r1cs *r1cs, const ph_ptau *ptau,
                           const ph_cpu *cpu, ph_job *job)
{
    ph_input input;
    ph_ceremony_key key;
    REQUIRE(ph_input_open(&input, path, &job->error) == PH_OK);
    REQUIRE(ph_zkey_file_open(&key.file, &input, &job->error) == PH_OK);
    REQUIRE(ph_key_history_read(&key.history, &key.file, &job->error) == PH_OK);
    fuzz_accepted(ph_verify_key_from_circuit(&key, r1cs, ptau, cpu, job), &job->error);
    ph_key_history_free(&key.history);
    ph_input_close(&input);
}

static void use(const ph_ptau *ptau, const ph_r1cs *r1cs, const ph_cpu *cpu, ph_job *job)
{
    if (!takes_long(ptau))
        fuzz_accepted(ph_verify_ptau(ptau, cpu, job), &job->error);
    const int descriptor = memfd_create("key", MFD_CLOEXEC);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    ph_output output;
    ph_ceremony_hash hash;
    REQUIRE(ph_output_open(&output, path, true, &job->error) == PH_OK);
    if (fuzz_accepted(ph_ceremony_setup(&output, &hash, r1cs, ptau, cpu, job), &job->error)) {
        lseek(descriptor, 0, SEEK_SET);
        verify_new_key(path, r1cs, ptau, cpu, job);
    }
    ph_output_close(&output);
    close(descriptor);
}

static void exercise(const fuzz_sample *sample, proofhouse_input given)
{
    ph_call call;
    ph_r1cs r1cs;
    ph_ptau ptau;
    REQUIRE(ph_call_begin(&call, sample->context, NULL, (proofhouse_input[]){given, sample->r1cs},
                          2) == PH_OK);
    ph_job *job = &call.job;
    job->is_lean = true;
    REQUIRE(ph_r1cs_open(&r1cs, &call.inputs[1], &job->error) == PH_OK);
    if (fuzz_accepted(ph_ptau_open(&ptau, call.inputs, &job->error), &job->error) &&
        ptau.curve == r1cs.curve)
        use(&ptau, &r1cs, ph_cpu_beside(call.backends->on_curve[ptau.curve]), job);
    ph_ptau_close(&ptau);
    ph_call_end(&call, PH_OK, &fuzz_error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_with_samples(exercise, data, size);
}

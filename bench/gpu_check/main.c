/* Checks every driver that has a device against the CPU, and then times whole proofs on it.
 * Usage: gpu-check [BACKEND...]. Exit status: 0 all agree, 1 a failure, 2 no device. */
#include "chain.h"
#include "filecoin.h"
#include "totals.h"

#include "backend/select.h"
#include "base/clock.h"
#include "base/cores.h"
#include "base/text.h"

#include <stdio.h>

enum { TIMED_RUNS = 5, MOST_SUBJECTS = 8, SMALL_BUDGET = 1 << 20 };
/* No further trial starts after this many seconds. */
#define PATIENCE 150.0
/* The seconds that the subjects then share for each kind of Filecoin proof. */
#define FILECOIN_SECONDS 150.0

typedef struct {
    ph_curve_id curve;
    ph_h_basis convention;
    unsigned log_size;
    uint32_t budget;
    bool is_timed;
    bool suits_a_cpu;
} trial;

static const trial TRIALS[] = {
    {PH_BN254, PH_H_COSET_VALUES, 9, 0, false, true},
    {PH_BLS12_381, PH_H_COEFFICIENTS, 9, SMALL_BUDGET, false, true},
    {PH_BN254, PH_H_COEFFICIENTS, 17, 0, false, false},
    {PH_BLS12_381, PH_H_COSET_VALUES, 17, 0, false, false},
    {PH_BN254, PH_H_COSET_VALUES, 17, 8 * SMALL_BUDGET, false, false},
    {PH_BLS12_381, PH_H_COEFFICIENTS, 17, 8 * SMALL_BUDGET, false, false},
    {PH_BN254, PH_H_COSET_VALUES, 8, 0, true, true},
    {PH_BN254, PH_H_COSET_VALUES, 16, 0, true, false},
    {PH_BN254, PH_H_COSET_VALUES, 22, 0, true, false},
    {PH_BN254, PH_H_COSET_VALUES, 20, 0, true, false},
    {PH_BLS12_381, PH_H_COEFFICIENTS, 20, 0, true, false},
};

typedef struct {
    const char *subjects[MOST_SUBJECTS];
    bool is_gpu[MOST_SUBJECTS];
    size_t subject_count;
    bool has_gpu;
    ph_backend_choice cpu;
    ph_job job;
    chain chain;
    ph_proof expected[CHAIN_WITNESS_KINDS];
    totals totals;
} checker;

static ph_status compare(checker *c, const ph_proving_key *key, chain_witness kind)
{
    ph_proof proof;
    chain_set_witness(&c->chain, kind);
    PH_TRY(chain_prove(&proof, &c->chain, key, false, &c->job));
    if (memcmp(&proof, &c->expected[kind], sizeof proof) != 0)
        return ph_fail(&c->job.error, PH_INVALID, "its proof differs from the CPU's (%s)",
                       CHAIN_WITNESS_NAMES[kind]);
    return PH_OK;
}

static ph_status time_proofs(checker *c, const ph_proving_key *key)
{
    c->totals = (totals){0};
    printf("; verified proofs with the key resident, in ms:");
    for (size_t run = 0; run < TIMED_RUNS; run++) {
        ph_proof proof;
        const double start = ph_monotonic_seconds();
        PH_TRY(chain_prove(&proof, &c->chain, key, true, &c->job));
        printf(" %.1f", 1e3 * (ph_monotonic_seconds() - start));
    }
    totals_print(&c->totals, TIMED_RUNS);
    return PH_OK;
}

static chain_witness witness_kinds(const trial *t)
{
    return t->is_timed ? CHAIN_DENSE + 1 : CHAIN_WITNESS_KINDS;
}

static ph_status examine(checker *c, const trial *t, const ph_proving_key *key)
{
    for (chain_witness kind = 0; kind < witness_kinds(t); kind++)
        PH_TRY(compare(c, key, kind));
    printf("equal to the CPU");
    return t->is_timed ? time_proofs(c, key) : PH_OK;
}

static bool try_subject(checker *c, const trial *t, const char *name)
{
    ph_backend_choice choice;
    ph_proving_key key = {0};
    printf("  %s: ", name);
    ph_status status = ph_backend_open(
        &choice, &(ph_backend_request){.name = name, .device_budget = t->budget}, &c->job.error);
    if (status == PH_OK)
        status = chain_open_key(&key, &c->chain, choice.on_curve[t->curve], &c->job);
    if (status == PH_OK)
        status = examine(c, t, &key);
    printf("%s%s\n",
           status == PH_OK ? "" : " FAILED: ", status == PH_OK ? "" : c->job.error.message);
    ph_proving_key_free(&key);
    ph_backend_close(&choice);
    return status == PH_OK;
}

static ph_status prove_on_cpu(checker *c, const trial *t, ph_proving_key *key)
{
    const ph_backend *cpu = c->cpu.on_curve[t->curve];
    PH_TRY(chain_create(&c->chain, cpu, t->log_size, t->convention, &c->job));
    PH_TRY(chain_open_key(key, &c->chain, cpu, &c->job));
    for (chain_witness kind = 0; kind < witness_kinds(t); kind++) {
        chain_set_witness(&c->chain, kind);
        const double start = ph_monotonic_seconds();
        PH_TRY(chain_prove(&c->expected[kind], &c->chain, key, false, &c->job));
        if (t->is_timed)
            printf("  %s, %u threads: %.1f ms, once\n", c->cpu.name, ph_job_threads(&c->job),
                   1e3 * (ph_monotonic_seconds() - start));
    }
    return PH_OK;
}

static bool run_trial(checker *c, const trial *t)
{
    ph_proving_key key = {0};
    printf("%s, 2^%u rows, %s's convention%s%s\n", ph_curves_portable[t->curve].name, t->log_size,
           t->convention == PH_H_COSET_VALUES ? "circom" : "bellperson",
           t->budget ? ", within " : "", t->budget ? ph_format_bytes(t->budget).text : "");
    const bool is_ready = prove_on_cpu(c, t, &key) == PH_OK;
    bool has_passed = is_ready;
    if (!is_ready)
        printf("  FAILED on the CPU: %s\n", c->job.error.message);
    for (size_t i = 0; is_ready && i < c->subject_count; i++)
        has_passed &= try_subject(c, t, c->subjects[i]);
    ph_proving_key_free(&key);
    chain_free(&c->chain);
    return has_passed;
}

static void add_subject(checker *c, const char *name)
{
    ph_device_list list;
    ph_error error = {"that is not cuda or opencl"};
    if (c->subject_count == MOST_SUBJECTS || !ph_driver_named(name) ||
        ph_find_named_devices(&list, name, &error) != PH_OK) {
        printf("%s is left out: %s\n", name, error.message);
        return;
    }
    const bool is_gpu = list.items[0].type != PH_NOT_A_GPU;
    printf("%s is %s%s\n", name, list.items[0].name,
           is_gpu ? "" : ", which is no GPU: its times are a CPU's");
    c->is_gpu[c->subject_count] = is_gpu;
    c->subjects[c->subject_count++] = name;
    c->has_gpu |= is_gpu;
}

int main(int argc, char **argv)
{
    static checker c;
    const double start = ph_monotonic_seconds();
    setvbuf(stdout, NULL, _IONBF, 0);
    for (int i = 1; i < argc; i++)
        add_subject(&c, argv[i]);
    for (size_t i = 0; argc < 2 && i < PH_DRIVER_COUNT; i++)
        add_subject(&c, PH_DRIVERS[i]->name);
    c.job.watcher = totals_watcher(&c.totals);
    if (c.subject_count == 0 || ph_backend_select(&c.cpu, "auto", &c.job.error) != PH_OK ||
        ph_pool_create(&c.job.pool, ph_usable_cores(), &c.job.error) != PH_OK) {
        printf("Nothing was checked. %s\n", c.job.error.message);
        return 2;
    }
    unsigned failures = 0;
    unsigned skipped = 0;
    for (const trial *t = TRIALS; t < TRIALS + PH_LENGTH(TRIALS); t++) {
        if ((c.has_gpu || t->suits_a_cpu) && ph_monotonic_seconds() - start < PATIENCE)
            failures += !run_trial(&c, t);
        else
            skipped++;
    }
    for (size_t i = 0; i < c.subject_count; i++)
        failures += time_filecoin(&(filecoin_subject){c.subjects[i], c.is_gpu[i],
                                                      c.cpu.on_curve[PH_BLS12_381], c.job.pool,
                                                      FILECOIN_SECONDS / (double)c.subject_count});
    printf("%u failed, and %u were too large for the time or the device, in %.0f s.\n", failures,
           skipped, ph_monotonic_seconds() - start);
    ph_pool_destroy(c.job.pool);
    return failures > 0;
}

#include "base/json.h"
#include "base/limit.h"
#include "cli/filecoin.h"
#include "engine/engine.h"

#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

enum { PROOF, PUBLIC };

typedef struct {
    cli_filecoin *f;
    ph_engine *engine;
    ph_key *key;
    unsigned count;
    atomic_uint proved;
    uint8_t proofs[PH_MOST_PARTITIONS][PH_FILECOIN_PROOF_BYTES];
    json_t *inputs[PH_MOST_PARTITIONS];
    ph_status status;
    sem_t has_ended;
} sector_proof;

static ph_status open_outputs(cli_filecoin *f)
{
    ph_error *error = &f->job->error;
    const char *public_path = f->run->options[CLI_PUBLIC];
    PH_TRY(cli_open_result(&f->outputs[PROOF], f->run->files[1], false, error));
    if (isatty(f->outputs[PROOF].descriptor))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "%s is a terminal, and a proof is binary. Name a file, or redirect it.",
                       f->run->files[1]);
    return public_path ? cli_open_json_output(&f->outputs[PUBLIC], public_path, error) : PH_OK;
}

/* Synthesis is brief beside a proof, so a fault in a later partition need not wait for the rest. */
static ph_status check_partitions(cli_filecoin *f, const ph_sector_key *key)
{
    ph_job_phase(f->job, "check input");
    ph_job_expect(f->job, f->end_partition - f->first_partition);
    for (unsigned k = f->first_partition; k < f->end_partition; k++) {
        const ph_status status =
            ph_partition_synthesize(&f->assignment, key, &f->phase1, k, f->job);
        ph_assignment_free(&f->assignment);
        PH_TRY(cli_blame_phase1(f, status));
        PH_TRY(ph_job_advance(f->job, 1));
    }
    return PH_OK;
}

static void keep_proof(void *user, unsigned partition, const ph_proved *proved,
                       const ph_times *times)
{
    (void)times;
    sector_proof *s = user;
    const unsigned index = partition - s->f->first_partition;
    memcpy(s->proofs[index], proved->proof, sizeof *s->proofs);
    s->inputs[index] = json_loads(proved->public_json, 0, NULL);
    s->proved++;
}

static void note_end(void *user, ph_status status, const char *message, const ph_times *times)
{
    (void)times;
    sector_proof *s = user;
    s->status = ph_fail(&s->f->job->error, status, "%s", message);
    sem_post(&s->has_ended);
}

/* The engine shows one partition's phases at a time. */
static void show_phase(void *user, const char *name, bool is_starting)
{
    const sector_proof *s = user;
    cli_observer_phase(s->f->run->observer, is_starting ? name : NULL);
}

static bool show_progress(void *user, double fraction)
{
    const sector_proof *s = user;
    const ph_watcher *watcher = &s->f->job->watcher;
    cli_observer_part(s->f->run->observer, s->proved + 1, s->count);
    return !watcher->progress || watcher->progress(watcher->user, fraction);
}

static void note_activity(void *user, const ph_activity *activity)
{
    ph_job_report(((const sector_proof *)user)->f->job, activity);
}

static ph_status prove_partitions(sector_proof *s)
{
    cli_filecoin *f = s->f;
    ph_job_phase(f->job, "open key");
    PH_TRY(
        ph_key_open(&s->key, s->engine, &ph_porep_scheme, &f->key_file, f->phase1.sector, f->job));
    const ph_statement statement = {.kind = PH_PHASE1_INPUT, .parsed = &f->phase1};
    const uint64_t needed = ph_engine_least_budget(s->key, &statement);
    if (needed > f->job->memory_limit)
        return ph_refuse_limit(f->job, needed);
    if (s->count > 1)
        PH_TRY(check_partitions(f, ph_key_describe(s->key)->opened));
    ph_job_phase(f->job, NULL);
    ph_order order = {.name = "sector",
                      .key = s->key,
                      .statement = statement,
                      .partitions = (uint32_t)(ph_power_of_two(s->count) - 1) << f->first_partition,
                      .watcher = {show_phase, show_progress, s, note_activity},
                      .proved = keep_proof,
                      .finished = note_end,
                      .user = s};
    PH_TRY(ph_engine_submit(s->engine, NULL, &order, &f->job->error));
    while (sem_wait(&s->has_ended) != 0) {
    }
    return cli_blame_phase1(f, s->status);
}

static ph_status write_public_inputs(const sector_proof *s)
{
    cli_filecoin *f = s->f;
    json_t *partitions = json_array();
    for (unsigned i = 0; i < s->count; i++)
        partitions = ph_json_append(partitions, json_incref(s->inputs[i]));
    char *text = NULL;
    PH_TRY(ph_json_print(&text, partitions, &f->job->error));
    const ph_status status =
        ph_output_write(&f->outputs[PUBLIC], text, strlen(text), &f->job->error);
    cli_observer_count(f->run->observer, "public-bytes", strlen(text));
    free(text);
    return status;
}

static ph_status write_outputs(const sector_proof *s)
{
    cli_filecoin *f = s->f;
    const size_t size = s->count * sizeof *s->proofs;
    ph_job_phase(f->job, "write");
    cli_observer_erase(f->run->observer);
    PH_TRY(ph_output_write(&f->outputs[PROOF], s->proofs, size, &f->job->error));
    cli_observer_count(f->run->observer, "proof-bytes", size);
    const bool has_public = f->run->options[CLI_PUBLIC];
    if (has_public)
        PH_TRY(write_public_inputs(s));
    return ph_output_commit(f->outputs, 1U + has_public, &f->job->error);
}

/* The key is used once, so it stays in its file. */
static ph_status prove(cli_filecoin *f)
{
    PH_TRY(cli_read_phase1(f));
    PH_TRY(cli_open_key_file(f, "params"));
    PH_TRY(open_outputs(f));
    const ph_engine_settings settings = {.pool = f->job->pool,
                                         .backends = f->backends,
                                         .budget = f->job->memory_limit,
                                         .overhead = ph_own_bytes(ph_job_threads(f->job)),
                                         .lookahead = 1};
    sector_proof s = {.f = f, .count = f->end_partition - f->first_partition};
    PH_TRY(ph_engine_create(&s.engine, &settings, &f->job->error));
    sem_init(&s.has_ended, 0, 0);
    ph_status status = prove_partitions(&s);
    ph_key_release(s.key);
    ph_engine_destroy(s.engine);
    sem_destroy(&s.has_ended);
    if (status == PH_OK)
        status = write_outputs(&s);
    for (unsigned i = 0; i < s.count; i++)
        json_decref(s.inputs[i]);
    return status;
}

const cli_command cli_filecoin_prove = {
    .name = "filecoin prove",
    .files = "C1.json PROOF.bin",
    .summary = "Seal commit phase 2, for interactive and synthetic PoRep.",
    .details =
        "C1.json is lotus-bench's wrapper or the bare output of phase 1. Each partition gives\n"
        "192 bytes, and is verified before anything is written. That check trusts the input's\n"
        "challenge indices, so it is weaker than Filecoin's verify_seal.",
    .example = "c1.json proof.bin --params /var/tmp/filecoin-proof-parameters",
    .input_count = 1,
    .output_count = 1,
    .takes = {[CLI_PARAMS] = true,
              [CLI_PARTITION] = true,
              [CLI_PUBLIC] = true,
              [CLI_MEMORY_LIMIT] = true,
              [CLI_DEVICE_MEMORY] = true},
    .run = cli_run_filecoin,
    .run_filecoin = prove,
};

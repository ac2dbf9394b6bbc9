#include "circom/ceremony/key_checks.h"

#include "circom/ceremony/draws.h"
#include "circom/ceremony/knowledge.h"

ph_status ph_check_key_points(const ph_zkey_file *key, const ph_cpu *cpu, ph_job *job)
{
    ph_job_phase(job, "check points");
    for (size_t i = 0; i < PH_LENGTH(PH_ZKEY_CONSTANTS); i++)
        PH_TRY(ph_admit_point(cpu->backend.curve->group[PH_ZKEY_CONSTANTS[i].group],
                              ph_zkey_constant(&key->constants, i), PH_ZKEY_CONSTANTS[i].name,
                              &job->error));
    for (ph_key_part part = 0; part < PH_PART_COUNT; part++)
        PH_TRY(ph_point_section_check(&key->parts[part], cpu, PH_IN_SUBGROUP, job));
    return PH_OK;
}

typedef struct {
    const ph_key_history *history;
    const ph_curve *curve;
    ph_ratio *claims; /* Two for each record, and then one for the key's deltas. */
} chain;

static ph_point delta_before(const chain *c, size_t index)
{
    return index > 0 ? c->history->records[index - 1].delta : ph_generator(c->curve->group[PH_G1]);
}

static ph_status claim_record(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    const chain *c = context;
    const ph_key_record *record = &c->history->records[index];
    const ph_point r = ph_hash_to_g2(&record->transcript, c->curve);
    const ph_point before = delta_before(c, index);
    const ph_status status = ph_claim_knowledge(c->claims + 2 * index, &record->proof, &r, &before,
                                                &record->delta, c->curve, error);
    return ph_blame_contribution(status, index, &record->origin, error);
}

static ph_status refuse_record(const chain *c, size_t index, const char *cause, ph_error *error)
{
    ph_error_set(error, "%s", cause);
    return ph_blame_contribution(PH_INVALID, index, &c->history->records[index].origin, error);
}

static ph_status check_transcripts(const chain *c, ph_error *error)
{
    ph_point_hasher hasher;
    ph_hash_start(&hasher);
    ph_hash_bytes(&hasher, &c->history->circuit_hash, sizeof c->history->circuit_hash);
    for (size_t i = 0; i < c->history->count; i++) {
        const ph_key_record *record = &c->history->records[i];
        const ph_ceremony_hash expected = ph_next_transcript(&hasher, &record->proof, c->curve);
        if (!ph_hashes_equal(&expected, &record->transcript))
            return refuse_record(
                c, i, "the transcript does not match the circuit hash and the records so far",
                error);
        ph_hash_key_record(&hasher, record, c->curve);
    }
    return PH_OK;
}

static ph_status check_chain(chain *c, const ph_key_constants *constants, ph_job *job)
{
    const size_t count = c->history->count;
    ph_job_phase(job, "records");
    ph_job_expect(job, count);
    PH_TRY(ph_job_run(job, count, claim_record, c));
    PH_TRY(check_transcripts(c, &job->error));
    c->claims[2 * count] = (ph_ratio){{delta_before(c, 0), constants->delta_g1},
                                      {ph_generator(c->curve->group[PH_G2]), constants->delta_g2}};
    size_t failed = 0;
    PH_TRY(ph_find_false_ratio(&failed, c->claims, 2 * count + 1, c->curve, job));
    if (failed < 2 * count)
        return refuse_record(c, failed / 2,
                             failed % 2 == 0 ? "the proof of knowledge of the secret is false"
                                             : "delta is not the previous one times the secret",
                             &job->error);
    const ph_point last = delta_before(c, count);
    if (memcmp(&last, &constants->delta_g1, sizeof last) != 0)
        return ph_fail(&job->error, PH_INVALID, "delta in G1 is not what the contributions give");
    if (failed == 2 * count)
        return ph_fail(&job->error, PH_INVALID, "delta in G2 does not match delta in G1");
    for (size_t i = 0; i < count; i++) {
        const ph_key_record *record = &c->history->records[i];
        const ph_status status =
            ph_replay_beacon(&record->origin, &record->proof, 1, c->curve, job);
        PH_TRY(ph_blame_contribution(status, i, &record->origin, &job->error));
    }
    return PH_OK;
}

ph_status ph_check_key_history(const ph_zkey_file *key, const ph_key_history *history,
                               const ph_cpu *cpu, ph_job *job)
{
    PH_TRY(ph_check_key_points(key, cpu, job));
    ph_buffer claims;
    PH_TRY(ph_buffer_create(&claims, 2 * history->count + 1, sizeof(ph_ratio), &job->error));
    const ph_status status =
        check_chain(&(chain){history, cpu->backend.curve, claims.data}, &key->constants, job);
    ph_buffer_free(&claims);
    return status;
}

uint64_t ph_key_checks_bytes(const ph_key_history *history, const ph_cpu *cpu, const ph_job *job)
{
    return ph_max(ph_buffer_footprint(ph_check_points_bytes(cpu, PH_G2, job)),
                  ph_ratios_bytes(2 * history->count + 1, job));
}

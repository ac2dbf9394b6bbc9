#include "circom/ceremony/contribute.h"

#include "base/declassify.h"
#include "base/limit.h"
#include "circom/ceremony/draws.h"
#include "circom/ceremony/key_checks.h"
#include "circom/key_trust.h"
#include "circom/zkey_write.h"
#include "kernel/scale.h"

enum { COPY_BYTES = 256 << 10 };

typedef struct {
    const ph_contribution *given;
    const ph_cpu *cpu;
    ph_zkey_writer writer;
    ph_buffer block; /* For copying. */
    ph_key_record record;
    ph_key_constants constants;
    struct {
        ph_draws draws;
        ph_mont_scalar drawn;
        ph_scalar factor;
        ph_scalar inverse;
    } secrets;
} contributor;

static void multiply(const contributor *c, ph_group_id group, ph_point *point)
{
    c->cpu->backend.curve->group[group]->combine(point, point, &c->secrets.factor, 1);
    ph_declassify(point, sizeof *point); /* It goes into the new key. */
}

/* Kept out of line, so that ph_wipe_stack reaches its variables. */
static __attribute__((noinline)) ph_status make_record(contributor *c, ph_job *job)
{
    const ph_contribution *given = c->given;
    const ph_curve *curve = c->cpu->backend.curve;
    ph_draws *draws = &c->secrets.draws;
    PH_TRY(given->origin.is_beacon
               ? ph_draws_from_beacon(draws, &given->origin, job)
               : ph_draws_from_system(draws, given->entropy, given->entropy_size, &job->error));
    ph_draw_scalar(draws, &c->secrets.drawn, curve->fr);
    curve->fr->from_montgomery(&c->secrets.factor, &c->secrets.drawn);
    curve->fr->invert(&c->secrets.drawn, &c->secrets.drawn);
    curve->fr->from_montgomery(&c->secrets.inverse, &c->secrets.drawn);

    ph_key_record *record = &c->record;
    ph_point_hasher hasher;
    ph_hash_start(&hasher);
    ph_hash_bytes(&hasher, &given->history->circuit_hash, sizeof given->history->circuit_hash);
    for (size_t i = 0; i < given->history->count; i++)
        ph_hash_key_record(&hasher, &given->history->records[i], curve);
    ph_start_knowledge_proof(&record->proof, draws, &c->secrets.factor, curve);
    record->transcript = ph_next_transcript(&hasher, &record->proof, curve);
    record->proof.xr = ph_hash_to_g2(&record->transcript, curve);
    multiply(c, PH_G2, &record->proof.xr);
    multiply(c, PH_G1, &c->constants.delta_g1);
    multiply(c, PH_G2, &c->constants.delta_g2);
    record->delta = c->constants.delta_g1;
    return PH_OK;
}

static ph_status copy_section(contributor *c, ph_section section, ph_job *job)
{
    ph_job_expect(job, section.size);
    while (section.size > 0) {
        const size_t size = ph_min(section.size, COPY_BYTES);
        PH_TRY(ph_section_take(&section, c->block.data, size, &job->error));
        PH_TRY(ph_write(&c->writer.out, c->block.data, size, &job->error));
        PH_TRY(ph_job_advance(job, size));
    }
    return PH_OK;
}

static ph_status write_part(contributor *c, ph_key_part part, ph_job *job)
{
    const ph_point_section *points = &c->given->key->parts[part];
    PH_TRY(ph_zkey_start_part(&c->writer, part, &job->error));
    if (part != PH_PART_C && part != PH_PART_H)
        return copy_section(c, points->section, job);
    ph_job_phase(job, part == PH_PART_C ? "C points" : "H points");
    const ph_point_source source = ph_point_section_source(points);
    const ph_point_sink sink = {ph_zkey_write_points, &c->writer, NULL};
    return ph_scale_points(c->cpu, &sink, PH_G1, &source, &c->secrets.inverse, job);
}

static ph_status write_history(contributor *c, const uint8_t *record, size_t size, ph_job *job)
{
    const ph_key_history *history = c->given->history;
    ph_section earlier = c->given->key->history;
    earlier.offset += PH_ZKEY_EMPTY_HISTORY_BYTES;
    earlier.size -= PH_ZKEY_EMPTY_HISTORY_BYTES;
    ph_writer *out = &c->writer.out;
    PH_TRY(ph_zkey_start_section(&c->writer, PH_ZKEY_CONTRIBUTIONS, &job->error));
    PH_TRY(ph_write(out, &history->circuit_hash, sizeof history->circuit_hash, &job->error));
    PH_TRY(ph_write_u32(out, history->count + 1, &job->error));
    PH_TRY(copy_section(c, earlier, job));
    return ph_write(out, record, size, &job->error);
}

static ph_status write_key(contributor *c, ph_job *job)
{
    const ph_zkey_file *key = c->given->key;
    const ph_curve *curve = c->cpu->backend.curve;
    uint8_t record[PH_MOST_KEY_RECORD_BYTES];
    const size_t record_size = ph_encode_key_record(record, &c->record, curve);
    c->writer.history_bytes = key->history.size + record_size;
    PH_TRY(ph_zkey_reserve(&c->writer, &job->error));
    PH_TRY(ph_check_key_points(key, c->cpu, job));
    const ph_status status = make_record(c, job);
    ph_wipe_stack();
    PH_TRY(status);
    ph_encode_key_record(record, &c->record, curve);

    ph_job_phase(job, "copy");
    PH_TRY(ph_zkey_write_header(&c->writer, &c->constants, &job->error));
    PH_TRY(write_part(c, PH_PART_INPUTS, job));
    PH_TRY(ph_zkey_start_section(&c->writer, PH_ZKEY_COEFFICIENTS, &job->error));
    PH_TRY(copy_section(c, key->coefficients, job));
    for (ph_key_part part = PH_PART_A; part < PH_PART_COUNT; part++)
        PH_TRY(write_part(c, part, job));
    return write_history(c, record, record_size, job);
}

/* Gives the warning for the new key. That depends on whether any record is of a secret
 * contribution, so a new secret one can stand for them all, and a new beacon can be left out. */
static const char *judge_new_key(const contributor *c)
{
    ph_zkey_file key = *c->given->key;
    ph_key_history history = *c->given->history;
    key.constants = c->constants;
    if (!c->record.origin.is_beacon) {
        history.records = &c->record;
        history.count = 1;
    }
    return ph_judge_key(&key, &history).warning;
}

static uint64_t needed_bytes(const void *data, const ph_job *job)
{
    const contributor *c = data;
    return PH_ZKEY_WRITER_BYTES + COPY_BYTES +
           ph_buffer_footprint(ph_check_points_bytes(c->cpu, PH_G2, job)) +
           ph_buffers_footprint(ph_scale_points_bytes(c->cpu, PH_G1, job), 2);
}

ph_status ph_contribute(ph_output *output, ph_receipt *receipt, const ph_contribution *contribution,
                        const ph_cpu *cpu, ph_job *job)
{
    const ph_zkey_file *key = contribution->key;
    if (contribution->history->count == PH_MOST_CONTRIBUTIONS)
        return ph_fail(&job->error, PH_BAD_INPUT, "%s has %s contributions, which is the limit",
                       key->input->name, PH_COUNT(PH_MOST_CONTRIBUTIONS));
    contributor c = {.given = contribution,
                     .cpu = cpu,
                     .writer = {.out.output = output, .shape = key->shape},
                     .record.origin = contribution->origin,
                     .constants = key->constants};
    PH_TRY(ph_fit_memory(job, needed_bytes, &c));
    PH_TRY(ph_buffer_create(&c.block, COPY_BYTES, 1, &job->error));
    const ph_status status = write_key(&c, job);
    explicit_bzero(&c.secrets, sizeof c.secrets);
    ph_buffer_free(&c.block);
    *receipt = (ph_receipt){ph_contribution_hash(&c.record, cpu->backend.curve), judge_new_key(&c)};
    return ph_writer_end(&c.writer.out, status, &job->error);
}

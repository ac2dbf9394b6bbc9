#include "circom/ceremony/setup.h"

#include "base/ordered.h"
#include "circom/ceremony/initial_key.h"
#include "circom/zkey_write.h"

enum { BLOCK = 1024 };

typedef struct {
    ph_zkey_writer writer; /* It is first, so that it can be the context of ph_zkey_write_points. */
    const ph_point_source *points;
} key_sink;

static ph_status read_block(void *context, void *block, size_t *count, uint64_t index,
                            unsigned worker, ph_error *error)
{
    (void)worker;
    const ph_point_source *points = ((const key_sink *)context)->points;
    *count = ph_min(BLOCK, points->count - index * BLOCK);
    return points->read(points->data, block, index * BLOCK, *count, error);
}

static ph_status write_run(void *data, ph_key_part part, uint64_t first,
                           const ph_point_source *points, ph_job *job)
{
    key_sink *sink = data;
    if (first == 0)
        PH_TRY(ph_zkey_start_part(&sink->writer, part, &job->error));
    sink->points = points;
    const ph_ordered_work blocks = {ph_divide_up(points->count, BLOCK),
                                    BLOCK * sink->writer.point_bytes, read_block,
                                    ph_zkey_write_points, sink};
    ph_job_expect(job, blocks.count);
    return ph_run_ordered(&blocks, job);
}

static uint64_t writing_bytes(const void *data, const ph_job *job)
{
    (void)data;
    return PH_ZKEY_WRITER_BYTES +
           ph_buffer_footprint(ph_ordered_bytes(UINT64_MAX, BLOCK * sizeof(ph_point), job));
}

static ph_status write_key(ph_zkey_writer *w, ph_ceremony_hash *circuit_hash,
                           const ph_initial_key *key, ph_job *job)
{
    ph_error *error = &job->error;
    w->shape = key->circuit.shape;
    w->history_bytes = PH_ZKEY_EMPTY_HISTORY_BYTES;
    PH_TRY(ph_zkey_reserve(w, error));
    PH_TRY(ph_zkey_write_header(w, &key->constants, error));
    PH_TRY(ph_zkey_start_section(w, PH_ZKEY_COEFFICIENTS, error));
    PH_TRY(ph_zkey_coefficients(&key->circuit, ph_zkey_write_bytes, w, job));
    PH_TRY(ph_initial_key_derive(key, circuit_hash, NULL, job));
    PH_TRY(ph_zkey_start_section(w, PH_ZKEY_CONTRIBUTIONS, error));
    PH_TRY(ph_write(&w->out, circuit_hash, sizeof *circuit_hash, error));
    return ph_write_u32(&w->out, 0, error);
}

ph_status ph_ceremony_setup(ph_output *output, ph_ceremony_hash *circuit_hash, const ph_r1cs *r1cs,
                            const ph_ptau *ptau, const ph_cpu *cpu, ph_job *job)
{
    key_sink sink = {.writer.out.output = output};
    ph_initial_key key;
    PH_TRY(ph_initial_key_open(&key, r1cs, ptau, cpu,
                               (ph_part_taker){write_run, writing_bytes, &sink}, job));
    const ph_status status = write_key(&sink.writer, circuit_hash, &key, job);
    ph_initial_key_close(&key);
    return ph_writer_end(&sink.writer.out, status, &job->error);
}

#include "circom/zkey_setup.h"

#include "base/limit.h"
#include "circom/zkey_circuit.h"
#include "circom/zkey_write.h"

typedef struct {
    ph_zkey_writer writer; /* It is first, so that it can be the context of every callback. */
    const ph_backend *backend;
    const ph_r1cs *r1cs;
    ph_zkey_circuit circuit;
    ph_constraint_source constraints;
} setup;

static ph_status write_constants(void *data, const ph_key_constants *constants, ph_job *job)
{
    return ph_zkey_write_header(data, constants, &job->error);
}

static ph_status start_part(void *data, ph_key_part part, ph_job *job)
{
    setup *s = data;
    if (part == PH_PART_A) {
        PH_TRY(ph_zkey_start_section(&s->writer, PH_ZKEY_COEFFICIENTS, &job->error));
        PH_TRY(ph_zkey_coefficients(&s->circuit, ph_zkey_write_bytes, &s->writer, job));
    }
    return ph_zkey_start_part(&s->writer, part, &job->error);
}

static ph_status write_key(setup *s, ph_job *job)
{
    /* With no ceremony to tie the key to, the hash and the count of contributions are zero. */
    static const uint8_t no_history[PH_ZKEY_EMPTY_HISTORY_BYTES];
    const ph_qap qap = ph_qap_circom(s->backend->curve, ph_constraints_log_domain(&s->constraints));
    const ph_key_sink sink = {write_constants, start_part, {ph_zkey_write_points, s, NULL}, NULL};
    s->writer.shape = s->circuit.shape;
    s->writer.history_bytes = sizeof no_history;
    s->constraints.pieces = ph_r1cs_as_pieces(&s->circuit.pieces);
    PH_TRY(ph_zkey_reserve(&s->writer, &job->error));
    PH_TRY(ph_groth16_setup(&sink, s->backend, &qap, &s->constraints, job));
    PH_TRY(ph_zkey_start_section(&s->writer, PH_ZKEY_CONTRIBUTIONS, &job->error));
    return ph_write(&s->writer.out, no_history, sizeof no_history, &job->error);
}

static uint64_t setup_bytes(const void *data, const ph_job *job)
{
    const setup *s = data;
    return PH_ZKEY_WRITER_BYTES + ph_zkey_circuit_bytes(s->r1cs, job) +
           ph_groth16_setup_bytes(s->backend, &s->constraints, job);
}

ph_status ph_zkey_setup(ph_output *output, const ph_r1cs *r1cs, const ph_backend_choice *backends,
                        ph_job *job)
{
    setup s = {.writer.out.output = output,
               .backend = backends->on_curve[r1cs->curve],
               .r1cs = r1cs,
               .constraints = ph_r1cs_constraints(r1cs)};
    PH_TRY(ph_fit_memory(job, setup_bytes, &s));
    PH_TRY(ph_zkey_circuit_open(&s.circuit, r1cs, job));
    const ph_status status = ph_writer_end(&s.writer.out, write_key(&s, job), &job->error);
    ph_zkey_circuit_close(&s.circuit);
    return status;
}

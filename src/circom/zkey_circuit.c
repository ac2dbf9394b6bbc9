#include "circom/zkey_circuit.h"

#include "base/ordered.h"

enum { PIECE_RECORD_BYTES = PH_R1CS_PIECE_TERMS * PH_ZKEY_RECORD_BYTES };

ph_status ph_zkey_log_domain(unsigned *log_size, const ph_r1cs *r1cs, ph_error *error)
{
    const ph_constraint_source source = ph_r1cs_constraints(r1cs);
    *log_size = ph_constraints_log_domain(&source);
    if (*log_size <= ph_zkey_most_log_domain(r1cs->curve))
        return PH_OK;
    return ph_fail(error, PH_BAD_INPUT,
                   "%s needs a domain of 2^%u rows, and a %s key can have at most 2^%u",
                   r1cs->constraints.input->name, *log_size, ph_curves_portable[r1cs->curve].name,
                   ph_zkey_most_log_domain(r1cs->curve));
}

ph_status ph_zkey_circuit_open(ph_zkey_circuit *circuit, const ph_r1cs *r1cs, ph_job *job)
{
    unsigned log_size = 0;
    PH_TRY(ph_zkey_log_domain(&log_size, r1cs, &job->error));
    PH_TRY(ph_r1cs_pieces_find(&circuit->pieces, r1cs, job));
    const uint32_t public_count = r1cs->output_count + r1cs->public_input_count;
    const uint64_t terms =
        circuit->pieces.term_counts[0] + circuit->pieces.term_counts[1] + public_count + 1;
    if (terms > UINT32_MAX) {
        ph_zkey_circuit_close(circuit);
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s has %s terms in A and B, and a key can have at most %s",
                       r1cs->constraints.input->name, PH_COUNT(terms), PH_COUNT(UINT32_MAX));
    }
    circuit->shape = (ph_zkey_shape){r1cs->curve, r1cs->wire_count, public_count,
                                     (uint32_t)ph_power_of_two(log_size), (uint32_t)terms};
    return PH_OK;
}

void ph_zkey_circuit_close(ph_zkey_circuit *circuit)
{
    ph_r1cs_pieces_free(&circuit->pieces);
}

uint64_t ph_zkey_circuit_bytes(const ph_r1cs *r1cs, const ph_job *job)
{
    return ph_r1cs_pieces_bytes(r1cs, job) +
           ph_buffer_footprint(ph_ordered_bytes(UINT64_MAX, PIECE_RECORD_BYTES, job));
}

ph_zkey_encoder ph_zkey_start_encoder(ph_curve_id curve, void *records)
{
    const ph_scalar_field *field = ph_curves_portable[curve].fr;
    ph_zkey_encoder e = {.field = field, .factor = field->one, .next = records};
    for (int i = 0; i < 2; i++) {
        const ph_scalar plain = ph_mont_times_radix(&e.factor);
        e.field->to_montgomery(&e.factor, &plain);
    }
    return e;
}

void ph_zkey_encode(ph_zkey_encoder *e, uint32_t matrix, uint64_t row, uint32_t wire,
                    ph_scalar coefficient)
{
    const uint32_t place[] = {matrix, (uint32_t)row, wire};
    e->field->mixed_mul(&coefficient, &coefficient, &e->factor);
    memcpy(e->next, place, sizeof place);
    memcpy(e->next + sizeof place, &coefficient, sizeof coefficient);
    e->next += PH_ZKEY_RECORD_BYTES;
}

static ph_status encode_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)error;
    for (uint32_t matrix = 0; matrix < 2; matrix++) {
        for (size_t i = 0; i < sides[matrix].count; i++)
            ph_zkey_encode(context, matrix, row, ph_term_wire(&sides[matrix], i),
                           ph_term_coefficient(&sides[matrix], i));
    }
    return PH_OK;
}

typedef struct {
    const ph_zkey_circuit *circuit;
    ph_byte_taker *take;
    void *context;
} stream;

static ph_status encode_piece(void *context, void *records, size_t *size, uint64_t index,
                              unsigned worker, ph_error *error)
{
    (void)worker;
    const stream *s = context;
    ph_zkey_encoder e = ph_zkey_start_encoder(s->circuit->shape.curve, records);
    PH_TRY(ph_r1cs_visit_piece(&s->circuit->pieces, index, encode_row, &e, error));
    *size = (size_t)(e.next - (uint8_t *)records);
    return PH_OK;
}

static ph_status take_records(void *context, const void *records, size_t size, ph_error *error)
{
    const stream *s = context;
    return s->take(s->context, records, size, error);
}

ph_status ph_zkey_coefficients(const ph_zkey_circuit *circuit, ph_byte_taker *take, void *context,
                               ph_job *job)
{
    const ph_ordered_work pieces = {circuit->pieces.count, PIECE_RECORD_BYTES, encode_piece,
                                    take_records, &(stream){circuit, take, context}};
    ph_job_phase(job, "coefficients");
    ph_job_expect(job, pieces.count);
    PH_TRY(ph_run_ordered(&pieces, job));
    const uint64_t first_row = circuit->pieces.r1cs->constraint_count;
    uint8_t record[PH_ZKEY_RECORD_BYTES];
    ph_zkey_encoder e = ph_zkey_start_encoder(circuit->shape.curve, record);
    for (uint32_t wire = 0; wire <= circuit->shape.public_count; wire++, e.next = record) {
        ph_zkey_encode(&e, 0, first_row + wire, wire, (ph_scalar){{1}});
        PH_TRY(take(context, record, sizeof record, &job->error));
    }
    return PH_OK;
}

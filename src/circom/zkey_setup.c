#include "circom/zkey_setup.h"

#include "base/limit.h"
#include "base/ordered.h"
#include "base/writer.h"
#include "circom/r1cs_pieces.h"
#include "circom/zkey_layout.h"

/* The first is for gathering writes. */
enum { WRITER_BYTES = 256 << 10, PIECE_RECORD_BYTES = PH_R1CS_PIECE_TERMS * PH_ZKEY_RECORD_BYTES };

typedef struct {
    ph_writer out;
    const ph_backend *backend;
    const ph_curve *curve;
    const ph_r1cs *r1cs;
    ph_r1cs_pieces pieces;
    ph_constraint_source constraints;
    ph_zkey_shape shape;
    size_t point_bytes; /* Of the part being written. */
} writer;

static uint64_t section_size(const writer *w, uint32_t id)
{
    for (ph_key_part part = 0; part < PH_PART_COUNT; part++) {
        if (ph_zkey_part_section(part) == id)
            return ph_zkey_part_count(&w->shape, part) *
                   ph_zkey_point_bytes(&w->shape, ph_key_part_group(part));
    }
    uint64_t size = sizeof(uint32_t);
    if (id == PH_ZKEY_HEADER) {
        size += 4 * sizeof(uint32_t) + w->curve->base_words * sizeof(uint64_t) + sizeof(ph_scalar);
        for (size_t i = 0; i < PH_LENGTH(PH_ZKEY_CONSTANTS); i++)
            size += ph_zkey_point_bytes(&w->shape, PH_ZKEY_CONSTANTS[i].group);
    } else if (id == PH_ZKEY_COEFFICIENTS) {
        size += (uint64_t)w->shape.coefficient_count * PH_ZKEY_RECORD_BYTES;
    } else if (id == PH_ZKEY_CONTRIBUTIONS) {
        size += PH_ZKEY_CIRCUIT_HASH_BYTES;
    }
    return size;
}

static uint64_t file_size(const writer *w)
{
    uint64_t size = PH_FILE_HEADER_BYTES;
    for (uint32_t id = PH_ZKEY_PROTOCOL; id <= PH_ZKEY_CONTRIBUTIONS; id++)
        size += PH_SECTION_HEADER_BYTES + section_size(w, id);
    return size;
}

static ph_status start_section(writer *w, uint32_t id, ph_error *error)
{
    const uint64_t size = section_size(w, id);
    PH_TRY(ph_write_u32(&w->out, id, error));
    return ph_write(&w->out, &size, sizeof size, error);
}

static ph_status put_prime(writer *w, const uint64_t *words, size_t count, ph_error *error)
{
    PH_TRY(ph_write_u32(&w->out, count * sizeof *words, error));
    return ph_write(&w->out, words, count * sizeof *words, error);
}

static ph_status write_constants(void *data, const ph_key_constants *constants, ph_job *job)
{
    writer *w = data;
    ph_error *error = &job->error;
    const uint32_t counts[] = {w->shape.wire_count, w->shape.public_count, w->shape.domain_size};
    PH_TRY(ph_write(&w->out, "zkey", 4, error));
    PH_TRY(ph_write_u32(&w->out, PH_ZKEY_VERSION, error));
    PH_TRY(ph_write_u32(&w->out, PH_ZKEY_CONTRIBUTIONS, error)); /* The number of sections. */
    PH_TRY(start_section(w, PH_ZKEY_PROTOCOL, error));
    PH_TRY(ph_write_u32(&w->out, PH_ZKEY_GROTH16, error));
    PH_TRY(start_section(w, PH_ZKEY_HEADER, error));
    PH_TRY(put_prime(w, w->curve->group[PH_G1]->modulus, w->curve->base_words, error));
    PH_TRY(put_prime(w, w->curve->fr->modulus.word, PH_SCALAR_WORDS, error));
    PH_TRY(ph_write(&w->out, counts, sizeof counts, error));
    for (size_t i = 0; i < PH_LENGTH(PH_ZKEY_CONSTANTS); i++)
        PH_TRY(ph_write(&w->out, (const uint8_t *)constants + PH_ZKEY_CONSTANTS[i].offset,
                        ph_zkey_point_bytes(&w->shape, PH_ZKEY_CONSTANTS[i].group), error));
    return PH_OK;
}

/* Coefficients on their way into the file's records. */
typedef struct {
    const ph_scalar_field *field;
    ph_mont_scalar factor; /* The file holds each coefficient times R^2. */
    uint8_t *next;
} encoder;

static encoder start_encoder(const writer *w, void *records)
{
    encoder e = {.field = w->curve->fr, .factor = w->curve->fr->one, .next = records};
    for (int i = 0; i < 2; i++) {
        const ph_scalar plain = ph_mont_times_radix(&e.factor);
        e.field->to_montgomery(&e.factor, &plain);
    }
    return e;
}

static void encode_record(encoder *e, uint32_t matrix, uint64_t row, uint32_t wire,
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
            encode_record(context, matrix, row, ph_term_wire(&sides[matrix], i),
                          ph_term_coefficient(&sides[matrix], i));
    }
    return PH_OK;
}

static ph_status encode_piece(void *context, void *records, size_t *size, uint64_t index,
                              unsigned worker, ph_error *error)
{
    (void)worker;
    const writer *w = context;
    encoder e = start_encoder(w, records);
    PH_TRY(ph_r1cs_visit_piece(&w->pieces, index, encode_row, &e, error));
    *size = (size_t)(e.next - (uint8_t *)records);
    return PH_OK;
}

static ph_status write_records(void *context, const void *records, size_t size, ph_error *error)
{
    writer *w = context;
    return ph_write(&w->out, records, size, error);
}

static ph_status write_coefficients(writer *w, ph_job *job)
{
    const ph_constraint_source *source = &w->constraints;
    const ph_ordered_work pieces = {w->pieces.count, PIECE_RECORD_BYTES, encode_piece,
                                    write_records, w};
    ph_job_phase(job, "coefficients");
    ph_job_expect(job, pieces.count);
    PH_TRY(start_section(w, PH_ZKEY_COEFFICIENTS, &job->error));
    PH_TRY(ph_write_u32(&w->out, w->shape.coefficient_count, &job->error));
    PH_TRY(ph_run_ordered(&pieces, job));
    uint8_t record[PH_ZKEY_RECORD_BYTES];
    encoder e = start_encoder(w, record);
    for (uint32_t wire = 0; wire <= source->public_count; wire++, e.next = record) {
        encode_record(&e, 0, source->constraint_count + wire, wire, (ph_scalar){{1}});
        PH_TRY(ph_write(&w->out, record, sizeof record, &job->error));
    }
    return PH_OK;
}

static ph_status start_part(void *data, ph_key_part part, ph_job *job)
{
    writer *w = data;
    if (part == PH_PART_A)
        PH_TRY(write_coefficients(w, job));
    w->point_bytes = ph_zkey_point_bytes(&w->shape, ph_key_part_group(part));
    return start_section(w, ph_zkey_part_section(part), &job->error);
}

static ph_status write_points(void *data, const void *points, size_t count, ph_error *error)
{
    writer *w = data;
    return ph_write(&w->out, points, count * w->point_bytes, error);
}

static ph_status measure(writer *w, ph_job *job)
{
    const char *name = w->r1cs->constraints.input->name;
    const ph_constraint_source *source = &w->constraints;
    const unsigned log_size = ph_constraints_log_domain(source);
    if (log_size > ph_zkey_most_log_domain(w->curve->id))
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s needs a domain of 2^%u rows, and a %s key can have at most 2^%u", name,
                       log_size, w->curve->name, ph_zkey_most_log_domain(w->curve->id));
    PH_TRY(ph_r1cs_pieces_find(&w->pieces, w->r1cs, job));
    w->constraints.pieces = ph_r1cs_as_pieces(&w->pieces);
    const uint64_t terms =
        source->public_count + 1 + w->pieces.term_counts[0] + w->pieces.term_counts[1];
    if (terms > UINT32_MAX)
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s has %s terms in A and B, and a key can have at most %s", name,
                       PH_COUNT(terms), PH_COUNT(UINT32_MAX));
    w->shape =
        (ph_zkey_shape){w->curve->id, (uint32_t)source->wire_count, (uint32_t)source->public_count,
                        (uint32_t)ph_power_of_two(log_size), (uint32_t)terms};
    return PH_OK;
}

static ph_status write_key(writer *w, ph_job *job)
{
    /* With no ceremony to tie the key to, the hash and the count of contributions are zero. */
    static const uint8_t no_contributions[PH_ZKEY_CIRCUIT_HASH_BYTES + sizeof(uint32_t)];
    const ph_qap qap = ph_qap_circom(w->curve, ph_constraints_log_domain(&w->constraints));
    const ph_key_sink sink = {write_constants, start_part, {write_points, w, NULL}, NULL};
    PH_TRY(ph_output_reserve(w->out.output, file_size(w), &job->error));
    PH_TRY(ph_groth16_setup(&sink, w->backend, &qap, &w->constraints, job));
    PH_TRY(start_section(w, PH_ZKEY_CONTRIBUTIONS, &job->error));
    return ph_write(&w->out, no_contributions, sizeof no_contributions, &job->error);
}

static uint64_t setup_bytes(const void *data, const ph_job *job)
{
    const writer *w = data;
    const uint64_t records = ph_ordered_bytes(UINT64_MAX, PIECE_RECORD_BYTES, job);
    return WRITER_BYTES + ph_r1cs_pieces_bytes(w->r1cs, job) + ph_buffer_footprint(records) +
           ph_groth16_setup_bytes(w->backend, &w->constraints, job);
}

ph_status ph_zkey_setup(ph_output *output, const ph_r1cs *r1cs, const ph_backend_choice *backends,
                        ph_job *job)
{
    const ph_backend *backend = backends->on_curve[r1cs->curve];
    writer w = {.out.output = output,
                .backend = backend,
                .curve = backend->curve,
                .r1cs = r1cs,
                .constraints = ph_r1cs_constraints(r1cs)};
    PH_TRY(ph_fit_memory(job, setup_bytes, &w));
    ph_status status = measure(&w, job);
    if (status == PH_OK)
        status = ph_writer_end(&w.out, write_key(&w, job), &job->error);
    ph_r1cs_pieces_free(&w.pieces);
    return status;
}

#include "circom/export.h"

#include "base/writer.h"
#include "circom/wtns.h"

enum { HEADER_SECTION = 1, BODY_SECTION, LABEL_SECTION };

static ph_status start_section(ph_writer *out, uint32_t id, uint64_t size, ph_error *error)
{
    PH_TRY(ph_write_u32(out, id, error));
    return ph_write_u64(out, size, error);
}

/* Writes the header as far as the number of wires. `more_bytes` of it follow. */
static ph_status start_file(ph_writer *out, size_t more_bytes, const ph_scalar_field *field,
                            uint64_t wires, ph_error *error)
{
    PH_TRY(ph_write(out, "r1cs", 4, error));
    PH_TRY(ph_write_u32(out, 1, error));
    PH_TRY(ph_write_u32(out, LABEL_SECTION, error));
    PH_TRY(start_section(out, HEADER_SECTION, 2 * sizeof(uint32_t) + sizeof(ph_scalar) + more_bytes,
                         error));
    PH_TRY(ph_write_u32(out, sizeof(ph_scalar), error));
    PH_TRY(ph_write(out, &field->modulus, sizeof(ph_scalar), error));
    return ph_write_u32(out, wires, error);
}

static ph_status measure_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)row, (void)error;
    for (size_t side = 0; side < 3; side++)
        *(uint64_t *)context += sizeof(uint32_t) + sides[side].count * PH_TERM_BYTES;
    return PH_OK;
}

static ph_status write_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)row;
    for (const ph_terms *side = sides; side < sides + 3; side++) {
        PH_TRY(ph_write_u32(context, side->count, error));
        for (size_t i = 0; i < side->count; i++)
            PH_TRY(ph_write(context, side->records + i * side->stride, PH_TERM_BYTES, error));
    }
    return PH_OK;
}

static ph_status write_circuit(ph_writer *out, const ph_constraint_source *source,
                               const ph_scalar_field *field, ph_job *job)
{
    ph_error *error = &job->error;
    const uint32_t outputs_and_inputs[3] = {(uint32_t)source->public_count, 0, 0};
    const size_t more_bytes = sizeof outputs_and_inputs + sizeof(uint64_t) + sizeof(uint32_t);
    PH_TRY(start_file(out, more_bytes, field, source->wire_count, error));
    PH_TRY(ph_write(out, outputs_and_inputs, sizeof outputs_and_inputs, error));
    PH_TRY(ph_write_u64(out, source->wire_count, error));
    PH_TRY(ph_write_u32(out, source->constraint_count, error));

    uint64_t size = 0;
    PH_TRY(source->visit(source->data, measure_row, &size, job));
    PH_TRY(start_section(out, BODY_SECTION, size, error));
    PH_TRY(source->visit(source->data, write_row, out, job));

    PH_TRY(start_section(out, LABEL_SECTION, source->wire_count * sizeof(uint64_t), error));
    for (uint64_t wire = 0; wire < source->wire_count; wire++)
        PH_TRY(ph_write_u64(out, wire, error));
    return PH_OK;
}

ph_status ph_r1cs_write(ph_output *output, const ph_constraint_source *source,
                        const ph_scalar_field *field, ph_job *job)
{
    ph_writer out = {.output = output};
    return ph_writer_end(&out, write_circuit(&out, source, field, job), &job->error);
}

static ph_status write_witness(ph_writer *out, ph_scalar_source witness,
                               const ph_scalar_field *field, ph_error *error)
{
    uint8_t header[PH_WTNS_HEADER_BYTES];
    ph_wtns_make_header(header, field, (uint32_t)witness.count);
    PH_TRY(ph_write(out, header, sizeof header, error));
    ph_scalar block[64];
    ph_status status = PH_OK;
    for (uint64_t first = 0; first < witness.count && status == PH_OK; first += PH_LENGTH(block)) {
        const size_t count = ph_min(PH_LENGTH(block), witness.count - first);
        ph_scalars_read(&witness, block, first, count);
        status = ph_write(out, block, count * sizeof *block, error);
    }
    explicit_bzero(block, sizeof block);
    return status;
}

ph_status ph_wtns_write(ph_output *output, ph_scalar_source witness, const ph_scalar_field *field,
                        ph_error *error)
{
    ph_writer out = {.output = output};
    return ph_writer_end(&out, write_witness(&out, witness, field, error), error);
}

#include "circom/zkey_write.h"

#include "circom/container.h"

static uint64_t section_size(const ph_zkey_writer *w, uint32_t id)
{
    for (ph_key_part part = 0; part < PH_PART_COUNT; part++) {
        if (ph_zkey_part_section(part) == id)
            return ph_zkey_part_count(&w->shape, part) *
                   ph_zkey_point_bytes(&w->shape, ph_key_part_group(part));
    }
    uint64_t size = sizeof(uint32_t);
    if (id == PH_ZKEY_HEADER) {
        size += 4 * sizeof(uint32_t) +
                ph_curves_portable[w->shape.curve].base_words * sizeof(uint64_t) +
                sizeof(ph_scalar);
        for (size_t i = 0; i < PH_LENGTH(PH_ZKEY_CONSTANTS); i++)
            size += ph_zkey_point_bytes(&w->shape, PH_ZKEY_CONSTANTS[i].group);
    } else if (id == PH_ZKEY_COEFFICIENTS) {
        size += (uint64_t)w->shape.coefficient_count * PH_ZKEY_RECORD_BYTES;
    } else if (id == PH_ZKEY_CONTRIBUTIONS) {
        size = w->history_bytes;
    }
    return size;
}

ph_status ph_zkey_reserve(const ph_zkey_writer *w, ph_error *error)
{
    uint64_t size = PH_FILE_HEADER_BYTES;
    for (uint32_t id = PH_ZKEY_PROTOCOL; id <= PH_ZKEY_CONTRIBUTIONS; id++)
        size += PH_SECTION_HEADER_BYTES + section_size(w, id);
    return ph_output_reserve(w->out.output, size, error);
}

ph_status ph_zkey_start_section(ph_zkey_writer *w, uint32_t id, ph_error *error)
{
    PH_TRY(ph_write_u32(&w->out, id, error));
    PH_TRY(ph_write_u64(&w->out, section_size(w, id), error));
    return id == PH_ZKEY_COEFFICIENTS ? ph_write_u32(&w->out, w->shape.coefficient_count, error)
                                      : PH_OK;
}

ph_status ph_zkey_start_part(ph_zkey_writer *w, ph_key_part part, ph_error *error)
{
    w->point_bytes = ph_zkey_point_bytes(&w->shape, ph_key_part_group(part));
    return ph_zkey_start_section(w, ph_zkey_part_section(part), error);
}

static ph_status put_prime(ph_zkey_writer *w, const uint64_t *words, size_t count, ph_error *error)
{
    PH_TRY(ph_write_u32(&w->out, count * sizeof *words, error));
    return ph_write(&w->out, words, count * sizeof *words, error);
}

ph_status ph_zkey_write_header(ph_zkey_writer *w, const ph_key_constants *constants,
                               ph_error *error)
{
    const ph_curve *curve = &ph_curves_portable[w->shape.curve];
    const uint32_t counts[] = {w->shape.wire_count, w->shape.public_count, w->shape.domain_size};
    PH_TRY(ph_write(&w->out, "zkey", 4, error));
    PH_TRY(ph_write_u32(&w->out, PH_ZKEY_VERSION, error));
    PH_TRY(ph_write_u32(&w->out, PH_ZKEY_CONTRIBUTIONS, error)); /* The number of sections. */
    PH_TRY(ph_zkey_start_section(w, PH_ZKEY_PROTOCOL, error));
    PH_TRY(ph_write_u32(&w->out, PH_ZKEY_GROTH16, error));
    PH_TRY(ph_zkey_start_section(w, PH_ZKEY_HEADER, error));
    PH_TRY(put_prime(w, curve->group[PH_G1]->modulus, curve->base_words, error));
    PH_TRY(put_prime(w, curve->fr->modulus.word, PH_SCALAR_WORDS, error));
    PH_TRY(ph_write(&w->out, counts, sizeof counts, error));
    for (size_t i = 0; i < PH_LENGTH(PH_ZKEY_CONSTANTS); i++)
        PH_TRY(ph_write(&w->out, ph_zkey_constant(constants, i),
                        ph_zkey_point_bytes(&w->shape, PH_ZKEY_CONSTANTS[i].group), error));
    return PH_OK;
}

ph_status ph_zkey_write_bytes(void *writer, const void *bytes, size_t size, ph_error *error)
{
    ph_zkey_writer *w = writer;
    return ph_write(&w->out, bytes, size, error);
}

ph_status ph_zkey_write_points(void *writer, const void *points, size_t count, ph_error *error)
{
    ph_zkey_writer *w = writer;
    return ph_write(&w->out, points, count * w->point_bytes, error);
}

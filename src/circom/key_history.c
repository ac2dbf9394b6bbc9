#include "circom/key_history.h"

/* A record's points, in the order of the file and of its hash. */
static const struct {
    size_t offset;
    ph_group_id group;
} POINTS[] = {
    {offsetof(ph_key_record, delta), PH_G1},
    {offsetof(ph_key_record, proof.s), PH_G1},
    {offsetof(ph_key_record, proof.xs), PH_G1},
    {offsetof(ph_key_record, proof.xr), PH_G2},
};

static const ph_point *point_of(const ph_key_record *record, size_t index)
{
    return (const ph_point *)((const uint8_t *)record + POINTS[index].offset);
}

static ph_status read_records(ph_key_history *history, const ph_zkey_file *key, ph_error *error)
{
    ph_section section = key->history;
    if (!section.input)
        return ph_fail(error, PH_BAD_INPUT, "%s has no section of contributions", key->input->name);
    PH_TRY(ph_section_take(&section, &history->circuit_hash, sizeof(ph_ceremony_hash), error));
    PH_TRY(ph_take_record_count(&section, &history->memory, &history->count, sizeof(ph_key_record),
                                5 * ph_zkey_point_bytes(&key->shape, PH_G1), error));
    ph_key_record *records = history->memory.data;
    history->records = records;
    for (size_t i = 0; i < history->count; i++) {
        for (size_t k = 0; k < PH_LENGTH(POINTS); k++)
            PH_TRY(ph_section_take(&section, (uint8_t *)&records[i] + POINTS[k].offset,
                                   ph_zkey_point_bytes(&key->shape, POINTS[k].group), error));
        PH_TRY(ph_section_take(&section, &records[i].transcript, sizeof(ph_ceremony_hash), error));
        PH_TRY(ph_take_origin(&section, &records[i].origin, i, error));
    }
    return ph_expect_last_record(&section, error);
}

ph_status ph_key_history_read(ph_key_history *history, const ph_zkey_file *key, ph_error *error)
{
    *history = (ph_key_history){0};
    const ph_status status = read_records(history, key, error);
    if (status != PH_OK)
        ph_key_history_free(history);
    return status;
}

void ph_key_history_free(ph_key_history *history)
{
    ph_buffer_free(&history->memory);
    *history = (ph_key_history){0};
}

size_t ph_encode_key_record(uint8_t out[PH_MOST_KEY_RECORD_BYTES], const ph_key_record *record,
                            const ph_curve *curve)
{
    uint8_t *next = out;
    for (size_t k = 0; k < PH_LENGTH(POINTS); k++)
        next = mempcpy(next, point_of(record, k), curve->group[POINTS[k].group]->point_bytes);
    next = mempcpy(next, &record->transcript, sizeof record->transcript);
    return (size_t)(next - out) + ph_encode_origin(next, &record->origin);
}

void ph_hash_key_record(ph_point_hasher *hasher, const ph_key_record *record, const ph_curve *curve)
{
    for (size_t k = 0; k < PH_LENGTH(POINTS); k++)
        ph_hash_point(hasher, curve->group[POINTS[k].group], point_of(record, k));
    ph_hash_bytes(hasher, &record->transcript, sizeof record->transcript);
}

ph_ceremony_hash ph_contribution_hash(const ph_key_record *record, const ph_curve *curve)
{
    ph_point_hasher hasher;
    ph_hash_start(&hasher);
    ph_hash_key_record(&hasher, record, curve);
    return ph_hash_so_far(&hasher);
}

ph_ceremony_hash ph_next_transcript(const ph_point_hasher *earlier, const ph_knowledge_proof *proof,
                                    const ph_curve *curve)
{
    ph_point_hasher hasher = *earlier;
    ph_hash_point(&hasher, curve->group[PH_G1], &proof->s);
    ph_hash_point(&hasher, curve->group[PH_G1], &proof->xs);
    return ph_hash_so_far(&hasher);
}

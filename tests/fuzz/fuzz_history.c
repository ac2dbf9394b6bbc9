/* The input is the section of a key that records its contributions. */
#include "target.h"

#include "circom/key_trust.h"

static void exercise(const ph_input *input, ph_curve_id curve)
{
    const ph_zkey_file key = {input, .shape.curve = curve,
                              .history = {input, {"section 10"}, 0, input->size}};
    ph_key_history history;
    ph_error error;
    if (!fuzz_accepted(ph_key_history_read(&history, &key, &error), &error))
        return;
    size_t size = PH_ZKEY_EMPTY_HISTORY_BYTES;
    for (size_t i = 0; i < history.count; i++) {
        uint8_t bytes[PH_MOST_KEY_RECORD_BYTES];
        size += ph_encode_key_record(bytes, &history.records[i], &ph_curves_portable[curve]);
        ph_contribution_hash(&history.records[i], &ph_curves_portable[curve]);
        const ph_tag_text name = ph_printable_name(&history.records[i].origin);
        for (const char *next = name.text; *next; next++)
            REQUIRE((unsigned char)*next >= ' ');
    }
    REQUIRE(size <= input->size); /* A name ends at its first zero byte. */
    ph_judge_key(&key, &history);
    ph_key_history_free(&history);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ph_input input;
    REQUIRE(ph_input_borrow(&input, "input", size ? data : (const void *)"", size,
                            &(ph_error){0}) == PH_OK);
    for (ph_curve_id curve = 0; curve < PH_CURVE_COUNT; curve++)
        exercise(&input, curve);
    ph_input_close(&input);
    return 0;
}

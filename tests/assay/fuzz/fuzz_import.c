/* Imports any bytes, as a file with both arms and as the file of each arm, and judges the result.
 */
#include "assay/import/import.h"
#include "assay/judge/verdict.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static ph_status import(as_record *record, as_side *sides, const ph_input *input, ph_error *error)
{
    PH_TRY(as_import_file(&sides[AS_BASELINE], input, error));
    if (!sides->has_both_arms)
        PH_TRY(as_import_file(&sides[AS_CANDIDATE], input, error));
    json_t *options = json_object();
    const ph_status status = as_import_cases(record, sides, options, error);
    json_decref(options);
    return status;
}

/* The outcome must be either cases to judge, or a message. */
static void check(const ph_input *input, bool has_both_arms)
{
    const as_plan plan = {.rows = AS_ROWS_UNSTATED};
    as_side sides[AS_ARM_COUNT] = {{.plan = &plan, .has_both_arms = has_both_arms},
                                   {.plan = &plan}};
    as_record record = {0};
    ph_error error = {""};
    const ph_status status = import(&record, sides, input, &error);
    if (status == PH_OK ? record.case_count == 0 : !*error.message)
        abort();
    if (status == PH_OK)
        free(as_judge_record(&record).verdicts);
    as_record_free(&record);
    as_side_free(&sides[AS_BASELINE]);
    as_side_free(&sides[AS_CANDIDATE]);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    ph_input input;
    ph_error error;
    if (ph_input_borrow(&input, "input", bytes, size, &error) == PH_OK) {
        check(&input, true);
        check(&input, false);
    }
    ph_input_close(&input);
    return 0;
}

/* criterion's samples, as its folder and cargo-criterion's messages have them. */
#include "assay/import/quantity.h"
#include "assay/import/readers.h"
#include "assay/support/units.h"

#include <string.h>

as_batch *as_add_criterion_run(as_side *side, const char *id, const json_t *iterations,
                               const json_t *totals, const char *unit_name)
{
    const size_t count = json_array_size(totals);
    if (count == 0 || count != json_array_size(iterations))
        return NULL;
    const as_unit unit = as_find_unit(unit_name);
    const bool is_time = unit.base && strcmp(unit.base, AS_SECONDS) == 0;
    const char *metric = is_time ? AS_TIME_PER_OPERATION : unit_name;
    as_batch *batch = as_side_benchmark(side, AS_CRITERION, id, NULL);
    as_keep_first(&batch->name_in_harness, id);
    as_keep_first(&batch->metric, metric);
    side->process++;
    for (size_t i = 0; i < count; i++) {
        const double each = as_number_at(totals, i) / as_number_at(iterations, i);
        if (!isfinite(each) || each < 0)
            return NULL;
        as_batch_begin_repetition(batch, side, as_run_from_status(0));
        as_batch_set(batch, metric, unit.base ? unit.base : "", each * unit.scale);
    }
    return batch;
}

ph_status as_read_criterion_message(as_source *source, const json_t *document)
{
    if (json_is_false(json_object_get(document, "success")))
        return ph_fail(source->error, PH_BAD_INPUT, "%s says that the build failed",
                       source->text.name);
    if (strcmp(as_text_in(document, "reason"), "benchmark-complete") != 0)
        return PH_OK;
    const char *id = as_json_member(document, "id");
    const char *unit = as_json_member(document, "unit");
    if (!id || !unit ||
        !as_add_criterion_run(source->side, id, json_object_get(document, "iteration_count"),
                              json_object_get(document, "measured_values"), unit))
        return ph_fail(source->error, PH_BAD_INPUT,
                       "%s: one of cargo-criterion's messages lacks its id, unit or samples",
                       source->text.name);
    return PH_OK;
}

/* What a reader must know about the figures for device memory. */
#include "assay/judge/pool.h"
#include "assay/report/compose.h"
#include "assay/support/fields.h"
#include "assay/support/units.h"

#include <string.h>

static void add_absence(as_document *document, const as_case *c)
{
    const char *devices = as_text_in(c->conditions, AS_DEVICES);
    const bool has_reason = strncmp(devices, AS_NO_DEVICES, strlen(AS_NO_DEVICES)) == 0;
    as_add_block(document, AS_TEXT, "Device memory was not measured%s%s.", has_reason ? ": " : "",
                 has_reason ? devices + strlen(AS_NO_DEVICES) : "")
        ->has_code = true;
}

static void add_budget(as_document *document, const as_case *c)
{
    const as_pool pool = as_device_pool(c);
    if (as_has_unified_memory(c))
        as_add_block(document, AS_TEXT,
                     "Memory is unified, so the host and the device have one budget, and `memory` "
                     "is the one figure that is judged. It is the sum of their peaks, and so "
                     "estimated: they may not coincide, and a page that both map counts twice.");
    else if (pool.budget > 0 && !as_is_single_arm(c))
        as_add_block(document, AS_TEXT,
                     "Headroom on the fullest device, its own budget of %s minus the worst peak, "
                     "goes from %s to %s.",
                     as_show(pool.budget, AS_BYTES).text,
                     as_show(pool.headroom[AS_BASELINE], AS_BYTES).text,
                     as_show(pool.headroom[AS_CANDIDATE], AS_BYTES).text);
}

void as_add_device_notes(as_document *document, const as_case *c)
{
    if (!json_object_get(c->conditions, AS_DEVICES))
        return;
    if (!as_device_was_watched(c)) {
        if (c->plan.unified_memory || as_plan_is_about_device(&c->plan))
            add_absence(document, c);
        return;
    }
    const size_t metric = as_case_find_metric(c, AS_DEVICE_MEMORY);
    if (!(as_case_spread(c, AS_BASELINE, metric).most > 0) &&
        !(as_case_spread(c, AS_CANDIDATE, metric).most > 0))
        return;
    add_budget(document, c);
    if (c->metrics[metric].is_estimated)
        as_add_block(document, AS_TEXT,
                     "Device memory is estimated: NVML did not name the command's processes, as "
                     "happens in a container, so this is the rise of the whole device, with "
                     "whatever else ran there.");
    as_add_block(document, AS_TEXT,
                 "NVML sees what allocators reserve in their pools, and not what is in use. It is "
                 "sampled 10 ms or more apart, so a brief spike can be missed.");
}

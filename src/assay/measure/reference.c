#include "assay/measure/reference.h"

#include "assay/judge/evidence.h"
#include "assay/measure/machine.h"
#include "assay/support/units.h"

/* A limit stays in force, so that a baseline which never stops growing cannot exhaust the machine.
 */
#define SHARE_OF_AVAILABLE 0.8

ph_status as_take_reference(const as_sampler *sampler, bool *is_taken, ph_error *error)
{
    as_case *c = sampler->c;
    uint64_t *references = c->arms[AS_BASELINE].references;
    const size_t slot = references[0] != 0;
    as_sampler roomy = *sampler;
    roomy.terms.memory_limit = SHARE_OF_AVAILABLE * as_available_memory();
    *is_taken = false;
    if (references[slot] || roomy.terms.memory_limit <= c->plan.memory_limit ||
        as_plan_is_service(&c->plan))
        return PH_OK;
    as_sample sample;
    PH_TRY(as_take_sample(&roomy, &sample, AS_BASELINE, "", 0, error));
    const as_shown room =
        as_round_value(roomy.terms.memory_limit, AS_BYTES, roomy.terms.memory_limit);
    *is_taken = sample.run.outcome == AS_COMPLETED && !sample.run.signs;
    if (*is_taken) {
        references[slot] = sample.run.output;
        as_case_note_condition(c, "reference output", "from the baseline under a limit of %s",
                               room.text);
    } else {
        as_case_note_deviation(c, "Even under a limit of %s, the baseline %s.", room.text,
                               as_describe_run(sample.run).text);
    }
    return PH_OK;
}

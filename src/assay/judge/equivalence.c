/* Were the arms measured alike, and does anything vouch for the candidate's work? */
#include "assay/judge/rules.h"

#include <string.h>

/* Work that goes on in the background is killed, and is in no timing. */
static bool may_hide_work(const as_case *c)
{
    return c->arms[AS_CANDIDATE].untidy_runs > 0 && c->arms[AS_BASELINE].untidy_runs == 0 &&
           !c->plan.check && !c->plan.output_files;
}

as_finding as_judge_equivalence(const as_case *c)
{
    const char *before = c->arms[AS_BASELINE].hardware;
    const char *after = c->arms[AS_CANDIDATE].hardware;
    if (before && after && strcmp(before, after) != 0)
        return as_find(AS_UNPROVEN, AS_SETTLED, "the arms ran on different machines (%s, and %s)",
                       before, after);
    if (!c->is_paired && !c->plan.same_conditions)
        return as_find(AS_UNPROVEN, AS_SETTLED,
                       "the arms were measured apart, so drift could explain any change. Run them "
                       "together, or attest equal conditions and results with --same-conditions");
    if (as_baseline_output_varies(c) && !c->plan.check && !c->plan.ignore_output)
        return as_with_option(
            as_find(AS_UNPROVEN, AS_SETTLED,
                    "the baseline's own output varies, so nothing shows that the "
                    "candidate's is right. Add --check or --ignore-lines, or waive "
                    "that with --ignore-output"),
            "check", "CMD");
    if (may_hide_work(c))
        return as_with_option(
            as_find(
                AS_UNPROVEN, AS_SETTLED,
                "only the candidate leaves processes running, so it may exit before its work is "
                "done. Make it wait for them, or show otherwise with --check or --output-file"),
            "check", "CMD");
    return as_judge_required(c);
}

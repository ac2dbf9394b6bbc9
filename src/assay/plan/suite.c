#include "assay/plan/suite.h"

#include "assay/plan/options.h"
#include "base/integer.h"

ph_status as_check_suite(const as_plan *plan, const json_t *options, ph_error *error)
{
    static const char *const of_results[] = {"rows", "unit", "pool", "exclude"};
    /* These measure a whole process, which says nothing about any one of its benchmarks. */
    static const char *const of_process[] = {
        "url",         "extract",      "events",    "work",    "phase",    "operation", "objective",
        "output-file", "min-headroom", "lifecycle", "profile", "resident", "frequency", "name"};
    if (!plan->suite)
        return as_refuse_options(options, of_results, PH_LENGTH(of_results),
                                 "a comparison without --suite", error);
    if (plan->claim == AS_CLAIM_MEMORY)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "a suite takes no --claim memory. Judge a figure that it reports, such as "
                       "--metric B/op.");
    return as_refuse_options(options, of_process, PH_LENGTH(of_process), "a suite", error);
}

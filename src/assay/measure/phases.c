#include "assay/measure/phases.h"

#include "assay/support/units.h"
#include "assay/trace/spans.h"
#include "base/integer.h"
#include "base/timeline.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* Programs round their times, and a whole-run span may end just after the first process does. */
#define CLOCK_SLACK 0.005

ph_status as_declare_phases(as_case *c, ph_error *error)
{
    size_t last = 0;
    if (c->plan.operation) {
        as_case_add_metric(c, AS_OPERATION, AS_SECONDS);
        as_case_add_metric(c, AS_OPERATION_COUNT, "");
        last = as_case_add_metric(c, AS_OPERATION_TOTAL, AS_SECONDS);
    }
    if (c->plan.phase)
        last = as_case_add_metric(c, AS_PHASE, AS_SECONDS);
    return last == AS_NO_METRIC ? ph_fail(error, PH_BAD_INPUT, "there are too many metrics")
                                : PH_OK;
}

/* What the trace's clock read when the run started: it is the monotonic clock, the real-time one,
 * or one that starts with the program. NaN if the spans fit none of them. */
static double find_origin(const as_trace *trace, const as_observation *seen)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const double epoch = (double)now.tv_sec + (double)now.tv_nsec * 1e-9 - ph_monotonic_seconds();
    const double origins[] = {seen->started_at, seen->started_at + epoch, 0};
    for (size_t i = 0; trace->count > 0 && i < PH_LENGTH(origins); i++) {
        if (trace->spans[0].start >= origins[i] - CLOCK_SLACK &&
            trace->spans[trace->count - 1].start <= origins[i] + seen->wall + CLOCK_SLACK)
            return origins[i];
    }
    return NAN;
}

static void take_totals(const as_case *c, double *values, const as_trace *trace)
{
    if (c->plan.operation) {
        const as_span_total total = as_total_spans(trace, c->plan.operation);
        values[as_case_find_metric(c, AS_OPERATION)] = total.mean;
        values[as_case_find_metric(c, AS_OPERATION_COUNT)] = (double)total.count;
        values[as_case_find_metric(c, AS_OPERATION_TOTAL)] = total.covered;
    }
    if (c->plan.phase)
        values[as_case_find_metric(c, AS_PHASE)] = as_total_spans(trace, c->plan.phase).covered;
}

as_phase_name as_read_phases(as_case *c, as_arm_id arm, double *values, const as_observation *seen,
                             const char *path)
{
    (void)arm;
    as_phase_name at_peak = {""};
    if (access(path, F_OK) != 0)
        return at_peak;
    as_trace trace;
    ph_error fault;
    if (as_trace_read(&trace, path, &fault) == PH_OK) {
        take_totals(c, values, &trace);
        const double origin = find_origin(&trace, seen);
        const as_span *span = as_innermost_span(&trace, origin + seen->peak_seconds);
        if (span)
            snprintf(at_peak.text, sizeof at_peak.text, "%.60s%s", span->name,
                     origin == 0 ? " (estimated)" : "");
    } else {
        as_case_note_deviation(c, "A run's ASSAY_TRACE could not be read: %s.", fault.message);
    }
    as_trace_free(&trace);
    unlink(path);
    return at_peak;
}

#include "assay/measure/server.h"

#include "assay/support/interrupts.h"
#include "assay/support/units.h"
#include "base/timeline.h"

#include <math.h>

#define DEFAULT_READY_TIMEOUT 60.0
#define SHORTEST_PROBE_INTERVAL 0.002

ph_status as_declare_service(as_case *c, ph_error *error)
{
    PH_TRY(as_declare_round_metrics(c, error));
    as_case_add_metric(c, AS_CPU_PER_REPLY, AS_SECONDS);
    return as_case_add_metric(c, AS_START_UP, AS_SECONDS) == AS_NO_METRIC
               ? ph_fail(error, PH_BAD_INPUT, "there are too many metrics")
               : PH_OK;
}

/* `ready_at` stays NaN if the server stops, or takes too long. */
static ph_status await_readiness(double *ready_at, const as_round_terms *terms, ph_error *error)
{
    const as_service_plan *plan = &terms->c->plan.service;
    const double patience = plan->ready_timeout > 0 ? plan->ready_timeout : DEFAULT_READY_TIMEOUT;
    const double start = ph_monotonic_seconds();
    while (ph_monotonic_seconds() - start < patience) {
        const double waited = ph_monotonic_seconds() - start;
        bool is_up = false;
        if (as_launcher_await(&terms->bench->measured,
                              fmax(SHORTEST_PROBE_INTERVAL, waited / 100)) ||
            as_is_interrupted())
            break;
        PH_TRY(as_target_probe(terms->target, &is_up, plan->ready[terms->arm], error));
        if (is_up) {
            *ready_at = ph_monotonic_seconds();
            break;
        }
    }
    return PH_OK;
}

static ph_status serve(as_served *served, as_observation *seen, const as_launch *launch,
                       const as_round_terms *terms, ph_error *error)
{
    bool is_taken = false;
    PH_TRY(as_target_probe(terms->target, &is_taken, NULL, error));
    if (is_taken)
        return ph_fail(error, PH_IO_ERROR,
                       "something already listens at %s, so it would be measured in place of the "
                       "%s's server",
                       terms->target->url, AS_ARM_ROLES[terms->arm]);
    PH_TRY(as_launcher_begin(&terms->bench->measured, launch, error));
    double ready_at = NAN;
    ph_status status = await_readiness(&ready_at, terms, error);
    if (status == PH_OK && !isnan(ready_at))
        status = as_play_round(&served->round, terms, error);
    ph_error ending;
    const ph_status ended = as_launcher_end(&terms->bench->measured, seen, &ending);
    if (status == PH_OK && ended != PH_OK) {
        *error = ending;
        status = ended;
    }
    served->start_up = ready_at - seen->started_at;
    /* One that had to be killed after SIGTERM has served its round all the same. */
    seen->timed_out = isnan(ready_at) && seen->was_cancelled;
    return status;
}

ph_status as_serve(as_served *served, as_observation *seen, as_launch launch, as_round_terms terms,
                   ph_error *error)
{
    *served = (as_served){.start_up = NAN};
    launch.terms.is_server = true;
    launch.terms.timeout = 0; /* That one is for each request. */
    as_target target;
    terms.target = &target;
    PH_TRY(as_target_open(&target, &terms.c->plan.service, terms.arm, error));
    const ph_status status = serve(served, seen, &launch, &terms, error);
    as_target_close(&target);
    return status;
}

void as_take_service_values(const as_case *c, double *values, const as_served *served)
{
    as_take_round_values(c, values, &served->round);
    values[as_case_find_metric(c, AS_START_UP)] = served->start_up;
    values[as_case_find_metric(c, AS_CPU_PER_REPLY)] =
        values[as_case_find_metric(c, AS_CPU)] / served->round.useful_replies;
}

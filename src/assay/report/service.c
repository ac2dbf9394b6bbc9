/* What became of a service's requests: in one run of `assay load`, or over the rounds of two arms.
 */
#include "assay/judge/service.h"
#include "assay/report/compose.h"
#include "assay/stats/percentile.h"
#include "assay/support/fields.h"
#include "assay/support/units.h"
#include "base/integer.h"

static void add_workload(as_document *document, const as_service_plan *plan)
{
    const char *arrivals = plan->is_poisson ? "Poisson" : "constant";
    if (plan->preloaded)
        as_add_block(
            document, AS_TEXT,
            "Workload: a finite preloaded batch of %zu requests, %zu at a time, which shows "
            "nothing of sustained service. Latency runs from the start of the batch.",
            (size_t)plan->preloaded, (size_t)as_batch_concurrency(plan));
    else if (plan->target.seconds > 0)
        as_add_block(document, AS_TEXT,
                     "Workload: a search for the highest rate with p%g within %s, in steps of %s "
                     "with %s arrivals. The other figures are of the highest step that passed.",
                     100 * plan->target.fraction, as_show(plan->target.seconds, AS_SECONDS).text,
                     as_show(plan->duration, AS_SECONDS).text, arrivals);
    else
        as_add_block(document, AS_TEXT,
                     "Workload: an open loop of %g requests a second for %s, with %s arrivals. "
                     "Latency runs from when each was due, and covers useful replies only.",
                     plan->rate, as_show(plan->duration, AS_SECONDS).text, arrivals);
    if (plan->preheat > 0)
        as_add_block(document, AS_TEXT, "The figures rely on %s of unmeasured load beforehand.",
                     as_show(plan->preheat, AS_SECONDS).text);
}

static void add_policies(as_document *document, const as_case *c, bool shows_gaps)
{
    as_add_stated(document, "Admission and queue policy", c->plan.service.admission, shows_gaps);
    as_add_stated(document, "Batch policy", c->plan.service.batching, shows_gaps);
}

static as_shown show_rounds(const as_case *c, as_arm_id arm, const char *flag)
{
    const as_spread spread = as_case_spread(c, arm, as_case_find_metric(c, flag));
    as_shown shown = {"not measured"};
    if (spread.count > 0)
        snprintf(shown.text, sizeof shown.text, "%.0f of %zu", spread.mean * (double)spread.count,
                 spread.count);
    return shown;
}

static void add_round_table(as_document *document, const as_case *c)
{
    static const struct {
        const char *title;
        const char *metric;
        const char *unit; /* Null for a count of rounds. */
    } rows[] = {
        {"Requests that succeeded", AS_SUCCEEDED_COUNT, ""},
        {"Rejected", AS_REJECTED_COUNT, ""},
        {"Timed out", AS_TIMED_OUT_COUNT, ""},
        {"Failed", AS_FAILED_COUNT, ""},
        {"Start-up, until ready", AS_START_UP, AS_SECONDS},
        {"Fill, until the first useful reply", AS_FILL, AS_SECONDS},
        {"Drain, after the last arrival", AS_DRAIN, AS_SECONDS},
        {"Pauses, such as refills", AS_PAUSED, AS_SECONDS},
        {"Backlog growth", AS_BACKLOG_GROWTH, AS_PER_SECOND},
        {"Rounds with a growing backlog", AS_OVERLOADED, NULL},
        {"The generator's lag", AS_GENERATOR_LAG, AS_SECONDS},
        {"Rounds with the generator behind", AS_GENERATOR_BEHIND, NULL},
    };
    const size_t columns = as_is_single_arm(c) ? 2 : 3;
    as_add_cells(document, (const char *[]){"Mean of a round", "Baseline", "Candidate"}, columns);
    for (size_t i = 0; i < PH_LENGTH(rows); i++) {
        as_shown shown[AS_ARM_COUNT];
        for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
            shown[arm] = rows[i].unit ? as_show(as_case_mean(c, arm, rows[i].metric), rows[i].unit)
                                      : show_rounds(c, arm, rows[i].metric);
        as_add_cells(document, (const char *[]){rows[i].title, shown[0].text, shown[1].text},
                     columns);
    }
}

void as_add_service_summary(as_document *document, const as_case *c)
{
    if (!as_plan_is_service(&c->plan))
        return;
    add_workload(document, &c->plan.service);
    add_round_table(document, c);
    add_policies(document, c, false);
    if (as_throughput_is_offered_rate(c))
        as_add_block(document, AS_TEXT,
                     "Both arms keep up, so their throughput is only the offered rate. "
                     "--latency-target finds the most that each sustains.");
    if (c->plan.service.target.seconds > 0 &&
        as_case_mean(c, AS_CANDIDATE, AS_GENERATOR_BEHIND) > 0)
        as_add_block(document, AS_TEXT,
                     "The candidate outran the generator, so its rate is only a lower bound.");
    if (as_case_mean(c, AS_BASELINE, AS_OVERLOADED) > 0 &&
        as_case_mean(c, AS_BASELINE, AS_GENERATOR_BEHIND) == 0)
        as_add_block(
            document, AS_TEXT,
            "The baseline's backlog grows, so a longer run would raise its latency further.");
}

static as_shown show_in(const json_t *object, const char *key, const char *unit)
{
    return as_show(as_number_in(object, key), unit);
}

static void add_requests(as_document *document, const json_t *view)
{
    const json_t *requests = json_object_get(view, "requests");
    const json_t *latency = json_object_get(view, "latency_seconds");
    AS_ROW(document, "Succeeded", "Rejected", "Timed out", "Failed");
    AS_ROW(document, show_in(requests, "succeeded", "").text,
           show_in(requests, "rejected", "").text, show_in(requests, "timed_out", "").text,
           show_in(requests, "failed", "").text);
    as_add_block(document, AS_TEXT, "Useful replies a second: %s, or %s without fill and drain.",
                 show_in(view, "throughput", "").text, show_in(view, "steady_throughput", "").text);
    AS_ROW(document, "Mean latency", "p50", "p90", "p99", "Most");
    AS_ROW(document, show_in(view, "mean_latency_seconds", AS_SECONDS).text,
           show_in(latency, "p50", AS_SECONDS).text, show_in(latency, "p90", AS_SECONDS).text,
           show_in(latency, "p99", AS_SECONDS).text,
           show_in(view, "most_latency_seconds", AS_SECONDS).text);
    if (isnan(as_number_in(latency, "p99")))
        as_add_block(document, AS_TEXT, "p50 needs %zu useful replies, p90 %zu and p99 %zu.",
                     as_values_needed(0.5), as_values_needed(0.9), as_values_needed(0.99));
}

static void add_losses(as_document *document, const json_t *view)
{
    const char *status = NULL;
    const json_t *count = NULL;
    json_object_foreach (json_object_get(view, "statuses"), status, count) {
        if (status[0] != '2')
            as_add_block(document, AS_TEXT, "Replies with status %s: %.0f.", status,
                         as_number_of(count));
    }
    if (as_number_in(view, "wrong_replies") > 0)
        as_add_block(document, AS_TEXT,
                     "Replies that failed their check, and count as failed: %.0f.",
                     as_number_in(view, "wrong_replies"));
    if (*as_text_in(view, "transport_error"))
        as_add_block(document, AS_TEXT, "The first request to get no reply met this: %s.",
                     as_text_in(view, "transport_error"));
    if (as_number_in(view, "lost_share") > 0 && as_number_in(view, "lost_share") < 1)
        as_add_block(document, AS_TEXT,
                     "The latencies leave out the %.3g%% of requests that were lost.",
                     100 * as_number_in(view, "lost_share"));
}

static void add_flow(as_document *document, const json_t *view)
{
    const json_t *backlog = json_object_get(view, "backlog");
    const json_t *growing = json_object_get(backlog, "growing");
    const json_t *pauses = json_object_get(view, "pauses");
    const json_t *generator = json_object_get(view, "generator");
    if (json_is_true(growing))
        as_add_block(
            document, AS_TEXT,
            "Not sustained: the backlog grows by %.4g requests a second, and was %.0f when "
            "arrivals stopped. %s",
            as_number_in(backlog, "growth_per_second"), as_number_in(backlog, "at_end"),
            as_number_in(json_object_get(view, "requests"), "timed_out") > 0
                ? "Only the timeout holds it down."
                : "A longer run would give worse latencies.");
    else if (json_is_false(growing))
        as_add_block(document, AS_TEXT, "The backlog is not growing, and its peak was %.0f.",
                     as_number_in(backlog, "peak"));
    as_add_block(document, AS_TEXT,
                 "Fill: %s. Drain: %s. Start-up: not measured, as the server was up.",
                 show_in(view, "fill_seconds", AS_SECONDS).text,
                 show_in(view, "drain_seconds", AS_SECONDS).text);
    if (as_number_in(pauses, "count") > 0)
        as_add_block(
            document, AS_TEXT,
            "Pauses with requests waiting, such as refills: %.0f, which took %s. Their period: %s.",
            as_number_in(pauses, "count"), show_in(pauses, "seconds", AS_SECONDS).text,
            show_in(pauses, "period_seconds", AS_SECONDS).text);
    if (!isnan(as_number_in(generator, "mean_lag_seconds")))
        as_add_block(
            document, AS_TEXT,
            "The generator's lag, which is part of the latency: %s on average, and at most %s.",
            show_in(generator, "mean_lag_seconds", AS_SECONDS).text,
            show_in(generator, "most_lag_seconds", AS_SECONDS).text);
    if (json_is_true(json_object_get(generator, "behind")))
        as_add_block(document, AS_TEXT, "Unproven: the generator fell behind, so %s.",
                     json_object_get(view, "search")
                         ? "the rate found is only a lower bound"
                         : "the server did not get the declared load. Lower the rate, or give the "
                           "generator cores of its own");
}

static void add_search(as_document *document, const json_t *search)
{
    const json_t *steps = json_object_get(search, "steps");
    if (as_number_in(search, "sustained_rate") > 0)
        as_add_block(document, AS_TEXT, "The highest sustained rate is %.5g requests a second.",
                     as_number_in(search, "sustained_rate"));
    else
        as_add_block(document, AS_TEXT,
                     "No rate was sustained, and the figures are of the last one tried.");
    AS_ROW(document, "Rate", "Useful replies", "Latency at the percentile", "Result");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        const char *shortfall = as_text_in(step, "shortfall");
        AS_ROW(document, show_in(step, "rate", AS_PER_SECOND).text,
               show_in(step, "throughput", AS_PER_SECOND).text,
               show_in(step, "latency_seconds", AS_SECONDS).text,
               *shortfall ? shortfall : "sustained");
    }
    as_add_block(document, AS_TEXT,
                 "A step with too few replies for the percentile is held to its maximum.");
}

void as_add_load(as_document *document, const as_case *c)
{
    const json_t *view = c->arms[AS_BASELINE].views[AS_LOAD_VIEW];
    add_workload(document, &c->plan.service);
    if (json_object_get(view, "search"))
        add_search(document, json_object_get(view, "search"));
    add_requests(document, view);
    add_losses(document, view);
    add_flow(document, view);
    add_policies(document, c, false);
}

void as_add_service_details(as_document *document, const as_case *c)
{
    if (!as_plan_is_service(&c->plan))
        return;
    if (!as_is_lone_load(c) &&
        (!c->plan.service.admission[AS_BASELINE] || !c->plan.service.batching[AS_BASELINE])) {
        as_add_block(document, AS_HEADING, "Policies");
        add_policies(document, c, true);
    }
    as_add_block(document, AS_HEADING, as_is_lone_load(c) ? "Latency" : "The last round");
    as_add_plots(document, as_draw_load, c, NULL);
    AS_ROW(document, "Arm", "Percentile", "Latency", "95% interval from", "To");
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        const json_t *list =
            json_object_get(c->arms[arm].views[AS_LOAD_VIEW], "latency_distribution");
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *point = json_array_get(list, i);
            const json_t *interval = json_object_get(point, "interval");
            AS_ROW(document, AS_ARM_ROLES[arm], show_in(point, "percentile", "").text,
                   show_in(point, "seconds", AS_SECONDS).text,
                   as_show(as_number_at(interval, 0), AS_SECONDS).text,
                   as_show(as_number_at(interval, 1), AS_SECONDS).text);
        }
    }
    as_add_block(document, AS_TEXT,
                 "These intervals take the requests to be independent, which queueing makes too "
                 "narrow. Decisions rest on whole rounds.");
}

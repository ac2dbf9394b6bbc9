#include "assay/measure/round.h"

#include "assay/load/generator.h"
#include "assay/load/search.h"
#include "assay/measure/replies.h"
#include "assay/record/encode.h"
#include "assay/support/fields.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <stdlib.h>

#define DEFAULT_TIMEOUT 30.0

enum { MOST_SETTLING_REQUESTS = 10 };

/* Each metric, and where the view has it. */
static const struct {
    const char *name;
    const char *unit;
    bool is_higher_better;
    const char *object;
    const char *key;
} METRICS[] = {
    {AS_LATENCY, AS_SECONDS, false, NULL, "mean_latency_seconds"},
    {AS_LATENCY "-p50", AS_SECONDS, false, "latency_seconds", "p50"},
    {AS_LATENCY "-p90", AS_SECONDS, false, "latency_seconds", "p90"},
    {AS_LATENCY "-p99", AS_SECONDS, false, "latency_seconds", "p99"},
    {AS_SLOWEST_REPLY, AS_SECONDS, false, NULL, "most_latency_seconds"},
    {AS_THROUGHPUT, AS_PER_SECOND, true, NULL, "throughput"},
    {AS_SUSTAINED_RATE, AS_PER_SECOND, true, "search", "sustained_rate"},
    {AS_SUCCEEDED_COUNT, "", true, "requests", "succeeded"},
    {AS_REJECTED_COUNT, "", false, "requests", "rejected"},
    {AS_TIMED_OUT_COUNT, "", false, "requests", "timed_out"},
    {AS_FAILED_COUNT, "", false, "requests", "failed"},
    {AS_LOST_SHARE, "", false, NULL, "lost_share"},
    {AS_BACKLOG_GROWTH, AS_PER_SECOND, false, "backlog", "growth_per_second"},
    {AS_OVERLOADED, "", false, "backlog", "growing"},
    {AS_FILL, AS_SECONDS, false, NULL, "fill_seconds"},
    {AS_DRAIN, AS_SECONDS, false, NULL, "drain_seconds"},
    {AS_PAUSED, AS_SECONDS, false, "pauses", "seconds"},
    {AS_GENERATOR_LAG, AS_SECONDS, false, "generator", "mean_lag_seconds"},
    {AS_GENERATOR_BEHIND, "", false, "generator", "behind"},
};

typedef struct {
    as_round *round;
    const as_round_terms *terms;
    const as_service_plan *plan;
    as_replies *replies;
    as_schedule schedule; /* The last one played, and what it showed. */
    as_load_summary summary;
} player;

ph_status as_declare_round_metrics(as_case *c, ph_error *error)
{
    for (size_t i = 0; i < PH_LENGTH(METRICS); i++) {
        const size_t metric = as_case_add_metric(c, METRICS[i].name, METRICS[i].unit);
        if (metric == AS_NO_METRIC)
            return ph_fail(error, PH_BAD_INPUT, "there are too many metrics");
        if (METRICS[i].is_higher_better)
            as_case_set_sense(c, metric, AS_HIGHER_IS_BETTER);
    }
    return PH_OK;
}

void as_take_round_values(const as_case *c, double *values, const as_round *round)
{
    for (size_t i = 0; i < PH_LENGTH(METRICS); i++) {
        const json_t *object =
            METRICS[i].object ? json_object_get(round->view, METRICS[i].object) : round->view;
        const json_t *value = json_object_get(object, METRICS[i].key);
        values[as_case_find_metric(c, METRICS[i].name)] =
            json_is_boolean(value) ? json_is_true(value) : as_number_of(value);
    }
}

static double request_timeout(const player *p)
{
    const double given = p->terms->c->plan.timeout;
    return given > 0 ? given : DEFAULT_TIMEOUT;
}

static void forget_last(player *p)
{
    free(p->schedule.requests);
    free(p->summary.latencies);
}

/* Takes over the schedule, and summarises whatever part of it was answered. */
static ph_status play(player *p, as_schedule schedule, double timeout, ph_error *error)
{
    const size_t at_once = as_batch_concurrency(p->plan);
    const as_generator_terms terms = {p->terms->target, timeout, p->plan->preloaded ? at_once : 0,
                                      as_inspect_reply, p->replies};
    forget_last(p);
    p->schedule = schedule;
    ph_status status = as_generate_load(&p->schedule, &terms, error);
    if (status == PH_OK)
        status = as_check_replies(p->replies, &p->schedule, &p->round->complaint, error);
    if (status != PH_OK && p->terms->c->plan.check)
        p->schedule.count = 0; /* Nothing vouches for those replies. */
    as_schedule_keep_answered(&p->schedule);
    p->summary = as_summarise_load(&p->schedule);
    p->round->useful_replies += (double)p->summary.with_fate[AS_SUCCEEDED];
    p->round->has_wrong_reply |= p->summary.with_fate[AS_WRONG_REPLY] > 0;
    return status;
}

static as_schedule arrivals(const player *p, double rate, double duration)
{
    return as_schedule_arrivals(rate, duration, p->plan->is_poisson, p->terms->seed);
}

static void keep_view(player *p)
{
    json_decref(p->round->view);
    p->round->view = p->schedule.count ? as_encode_load(&p->schedule, &p->summary) : NULL;
}

/* A server may go on with requests that were given up, which would count against the next step. */
static ph_status let_settle(player *p, ph_error *error)
{
    for (size_t i = 0; i < MOST_SETTLING_REQUESTS; i++) {
        PH_TRY(play(p, as_schedule_batch(1), request_timeout(p), error));
        if (p->summary.mean_latency <= p->plan->target.seconds ||
            p->summary.with_fate[AS_REQUEST_TIMED_OUT] > 0)
            break;
    }
    return PH_OK;
}

static json_t *encode_step(const player *p, const char *shortfall)
{
    return json_pack("{sf so sf ss?}", "rate", p->schedule.rate, "latency_seconds",
                     as_encode_number(as_target_latency(&p->summary, p->plan->target)),
                     "throughput", p->summary.throughput, "shortfall", shortfall);
}

/* The view is of the highest step that passed, or else of the last. */
static ph_status try_rates(player *p, as_search *search, json_t *steps, ph_error *error)
{
    const double timeout = fmin(request_timeout(p), fmax(1, 10 * p->plan->target.seconds));
    double rate = as_is_lone_load(p->terms->c)
                      ? p->plan->rate
                      : as_draw_first_rate(p->plan->rate, p->terms->seed, p->terms->arm);
    while (rate > 0) {
        PH_TRY(play(p, arrivals(p, rate, p->plan->duration), timeout, error));
        const char *shortfall = as_find_shortfall(&p->schedule, &p->summary, p->plan);
        json_array_append_new(steps, encode_step(p, shortfall));
        rate = as_search_next(search, &p->schedule, &p->summary, p->plan);
        if (!shortfall || search->highest_passed == 0)
            keep_view(p);
        if (shortfall && rate > 0)
            PH_TRY(let_settle(p, error));
    }
    return PH_OK;
}

static ph_status search_rate(player *p, ph_error *error)
{
    as_search search = {0};
    json_t *steps = json_array();
    const ph_status status = try_rates(p, &search, steps, error);
    json_object_set_new(
        p->round->view, "search",
        json_pack("{sf so so}", "sustained_rate", search.highest_passed, "lowest_failed_rate",
                  as_encode_number(search.lowest_failed > 0 ? search.lowest_failed : NAN), "steps",
                  steps));
    json_object_set_new(json_object_get(p->round->view, "generator"), "behind",
                        json_boolean(search.is_limited_by_generator));
    return status;
}

static ph_status play_round(player *p, ph_error *error)
{
    const as_service_plan *plan = p->plan;
    if (plan->preheat > 0)
        PH_TRY(play(p, arrivals(p, plan->rate, plan->preheat), request_timeout(p), error));
    if (plan->target.seconds > 0)
        return search_rate(p, error);
    const ph_status status = play(p,
                                  plan->preloaded ? as_schedule_batch(plan->preloaded)
                                                  : arrivals(p, plan->rate, plan->duration),
                                  request_timeout(p), error);
    keep_view(p);
    return status;
}

ph_status as_play_round(as_round *round, const as_round_terms *terms, ph_error *error)
{
    *round = (as_round){0};
    ph_error_set(&round->complaint, "a reply did not match --expect");
    player p = {.round = round,
                .terms = terms,
                .plan = &terms->c->plan.service,
                .replies =
                    as_replies_create(terms->bench, &terms->c->plan, terms->arm, terms->reader)};
    const ph_status status = play_round(&p, error);
    round->output = as_replies_output(p.replies);
    round->mean_reply_bytes = as_mean_reply_bytes(p.replies);
    as_replies_free(p.replies);
    forget_last(&p);
    if (status != PH_OK && status != PH_CANCELLED) {
        json_decref(round->view);
        round->view = NULL;
    }
    return status;
}

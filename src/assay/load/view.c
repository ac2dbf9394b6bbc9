/* A run of load as JSON, for the record. */
#include "assay/load/summary.h"
#include "assay/record/encode.h"
#include "assay/support/alloc.h"
#include "base/integer.h"
#include "base/json.h"

#include <math.h>
#include <stdio.h>

static json_t *count_of(size_t count)
{
    return json_integer((json_int_t)count);
}

static json_t *encode_statuses(const as_schedule *schedule)
{
    enum { STATUSES = 1000 };
    size_t counts[STATUSES] = {0};
    for (size_t i = 0; i < schedule->count; i++)
        counts[schedule->requests[i].status % STATUSES]++;
    json_t *statuses = json_object();
    for (int status = 1; status < STATUSES; status++) {
        char name[16];
        snprintf(name, sizeof name, "%d", status);
        if (counts[status] > 0)
            json_object_set_new(statuses, name, count_of(counts[status]));
    }
    return statuses;
}

static json_t *encode_distribution(const as_load_summary *summary)
{
    static const double percentiles[] = {50, 75, 90, 95, 99, 99.9, 99.99};
    json_t *list = json_array();
    for (size_t i = 0; i < PH_LENGTH(percentiles); i++) {
        const as_percentile p = as_latency_percentile(summary, percentiles[i] / 100);
        if (!isnan(p.value))
            json_array_append_new(
                list, json_pack("{so sf s[ff]}", "percentile", as_encode_number(percentiles[i]),
                                "seconds", p.value, "interval", p.interval.low, p.interval.high));
    }
    return list;
}

/* For each slice of the run: its end, the backlog then, and the worst useful latency of the
 * requests that were due in it. */
static json_t *encode_timeline(const as_schedule *schedule)
{
    const size_t slices = ph_min(AS_LOAD_TIMELINE_POINTS, schedule->count);
    const as_request *const end = schedule->requests + schedule->count;
    double changes[AS_LOAD_TIMELINE_POINTS] = {0};
    double worst[AS_LOAD_TIMELINE_POINTS] = {0};
    double length = schedule->duration;
    for (const as_request *r = schedule->requests; r < end; r++)
        length = fmax(length, r->ended);
    const double width = length * (1 + 1e-9) / (double)ph_max(slices, 1);
    for (const as_request *r = schedule->requests; r < end; r++) {
        const size_t due = (size_t)(r->due / width);
        changes[due]++;
        changes[(size_t)(r->ended / width)]--;
        if (r->fate == AS_SUCCEEDED)
            worst[due] = fmax(worst[due], r->ended - r->due);
    }
    json_t *timeline = json_array();
    double backlog = 0;
    for (size_t i = 0; i < slices; i++) {
        backlog += changes[i];
        json_array_append_new(timeline,
                              json_pack("[foo]", (double)(i + 1) * width, as_encode_number(backlog),
                                        as_encode_number(worst[i] > 0 ? worst[i] : NAN)));
    }
    return timeline;
}

static void set_number(json_t *view, const char *key, double value)
{
    json_object_set_new(view, key, as_encode_number(value));
}

static void add_requests(json_t *view, const as_schedule *schedule, const as_load_summary *s)
{
    json_object_set_new(view, "requests",
                        json_pack("{so so so so}", "succeeded",
                                  count_of(s->with_fate[AS_SUCCEEDED]), "rejected",
                                  count_of(s->with_fate[AS_REJECTED]), "timed_out",
                                  count_of(s->with_fate[AS_REQUEST_TIMED_OUT]), "failed",
                                  count_of(as_failed_requests(s))));
    set_number(view, "lost_share",
               1 - (double)s->with_fate[AS_SUCCEEDED] / (double)schedule->count);
    json_object_set_new(view, "wrong_replies", count_of(s->with_fate[AS_WRONG_REPLY]));
    json_object_set_new(view, "statuses", encode_statuses(schedule));
    json_object_set_new(view, "transport_error",
                        *schedule->transport_error ? ph_json_text(schedule->transport_error)
                                                   : json_null());
}

static void add_latency(json_t *view, const as_load_summary *s)
{
    const size_t useful = s->with_fate[AS_SUCCEEDED];
    json_t *usual = json_object();
    set_number(usual, "p50", as_latency_percentile(s, 0.5).value);
    set_number(usual, "p90", as_latency_percentile(s, 0.9).value);
    set_number(usual, "p99", as_latency_percentile(s, 0.99).value);
    json_object_set_new(view, "latency_seconds", usual);
    set_number(view, "mean_latency_seconds", s->mean_latency);
    set_number(view, "most_latency_seconds", useful ? s->latencies[useful - 1] : NAN);
    json_object_set_new(view, "latency_distribution", encode_distribution(s));
}

json_t *as_encode_load(const as_schedule *schedule, const as_load_summary *s)
{
    const bool is_batch = schedule->rate == 0;
    json_t *view = json_pack("{ss}", "arrivals",
                             is_batch               ? "preloaded"
                             : schedule->is_poisson ? "poisson"
                                                    : "constant");
    set_number(view, "rate", is_batch ? NAN : schedule->rate);
    set_number(view, "duration_seconds", is_batch ? NAN : schedule->duration);
    add_requests(view, schedule, s);
    add_latency(view, s);
    set_number(view, "throughput", s->throughput);
    set_number(view, "steady_throughput", s->steady_throughput);
    set_number(view, "fill_seconds", s->fill);
    set_number(view, "drain_seconds", s->drain);
    json_object_set_new(
        view, "backlog",
        json_pack("{so so so so}", "growth_per_second", as_encode_number(s->backlog.growth),
                  "growing",
                  isnan(s->backlog.growth) ? json_null() : json_boolean(s->backlog.is_growing),
                  "peak", count_of(s->backlog.peak), "at_end", count_of(s->backlog.at_end)));
    json_object_set_new(view, "pauses",
                        json_pack("{so sf so}", "count", count_of(s->pauses.count), "seconds",
                                  s->pauses.seconds, "period_seconds",
                                  as_encode_number(s->pauses.period)));
    json_object_set_new(
        view, "generator",
        json_pack("{so so so sb}", "mean_lag_seconds", as_encode_number(s->mean_lag),
                  "most_lag_seconds", as_encode_number(s->most_lag), "unsent",
                  count_of(s->with_fate[AS_GENERATOR_FAILED]), "behind", s->is_generator_behind));
    json_object_set_new(view, "timeline", encode_timeline(schedule));
    return view;
}

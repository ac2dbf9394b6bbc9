/* Speed and cost against the count of workers. */
#include "assay/judge/scaling.h"
#include "assay/record/encode.h"
#include "assay/report/compose.h"
#include "assay/report/data.h"
#include "assay/report/plot.h"
#include "assay/report/wording.h"
#include "base/integer.h"

#include <math.h>
#include <string.h>

enum { MOST_PHASE_COLUMNS = 8 };

static const char *const OVERHEADS[] = {AS_STAGE_TIME "coordinator", AS_STAGE_TIME "partitioning",
                                        AS_STAGE_TIME "communication", AS_STAGE_TIME "collection"};
#define IMBALANCE AS_OF_WORKERS "imbalance"

static double mean_of(as_configuration own, const char *metric)
{
    return as_case_mean(own.c, own.arm, metric);
}

static as_shown show_mean(as_configuration own, const char *metric)
{
    const size_t index = as_case_find_metric(own.c, metric);
    return as_show(mean_of(own, metric), index == AS_NO_METRIC ? "" : own.c->metrics[index].unit);
}

static as_phrase show_speed_up(const as_scaling_point *p, bool is_baseline)
{
    const as_interval range = p->speed_up_interval;
    if (!p->is_comparable)
        return (as_phrase){"not comparable"};
    as_phrase phrase = {"not measured"};
    if (!is_baseline && isfinite(range.low + range.high))
        snprintf(phrase.text, sizeof phrase.text, "%.3gx (%.3g to %.3g)", p->speed_up, range.low,
                 range.high);
    else if (isfinite(p->speed_up))
        snprintf(phrase.text, sizeof phrase.text, "%.3gx%s", p->speed_up,
                 is_baseline ? "" : " (unbounded)");
    return phrase;
}

static as_shown show_share(double fraction)
{
    return isnan(fraction) ? (as_shown){"not measured"} : as_show_percent(fraction);
}

static void add_speeds(as_document *document, const as_case *c)
{
    const char *metric = as_speed_metric(c);
    const bool is_service = as_plan_is_service(&c->plan);
    AS_ROW(document, "Workers", metric, "Speed-up", "Efficiency",
           is_service ? "CPU a reply" : "CPU time", "Core-seconds", "Peak memory");
    for (size_t i = 0; i < as_configuration_count(c); i++) {
        const as_scaling_point p = as_scaling_at(c, i);
        AS_ROW(document, as_configuration_name(p.configuration),
               show_mean(p.configuration, metric).text, show_speed_up(&p, i == 0).text,
               p.is_comparable ? show_share(p.speed_up / p.ideal).text : "",
               show_mean(p.configuration, is_service ? AS_CPU_PER_REPLY : AS_CPU).text,
               as_show(p.reserved_core_seconds, "").text,
               show_mean(p.configuration, AS_MEMORY).text);
    }
    as_add_block(document, AS_TEXT,
                 "Core-seconds are wall time times one core for each worker. CPU time and memory "
                 "cover only this machine's processes.");
}

static void add_linear_model(as_document *document, const as_case *c)
{
    const as_scaling_point last = as_scaling_at(c, as_configuration_count(c) - 1);
    const size_t index = as_case_find_metric(c, as_speed_metric(c));
    if (index == AS_NO_METRIC || isnan(last.speed_up))
        return;
    const as_metric *metric = &c->metrics[index];
    const double first = as_case_mean(c, AS_BASELINE, metric->name);
    as_add_block(
        document, AS_TEXT,
        "Multiplying the first rate by the workers would put %s at %s with %.0f "
        "(estimated, not a run). The run gave %s.",
        metric->name,
        as_show(as_is_higher_better(metric) ? first * last.ideal : first / last.ideal, metric->unit)
            .text,
        last.workers, show_mean(last.configuration, metric->name).text);
}

static bool has_overheads(const as_case *c)
{
    bool has_any = false;
    for (size_t i = 0; i < as_configuration_count(c); i++) {
        has_any |= !isnan(mean_of(as_configuration_at(c, i), IMBALANCE));
        for (size_t j = 0; j < PH_LENGTH(OVERHEADS); j++)
            has_any |= !isnan(mean_of(as_configuration_at(c, i), OVERHEADS[j]));
    }
    return has_any;
}

static void add_overheads(as_document *document, const as_case *c)
{
    if (!has_overheads(c)) {
        as_add_block(
            document, AS_TEXT,
            "Coordinator time, partitioning, communication, final collection and imbalance "
            "are not measured: they come from spans with those stages.");
        return;
    }
    AS_ROW(document, "Workers", "Coordinator", "Partitioning", "Communication", "Collection",
           "Imbalance");
    for (size_t i = 0; i < as_configuration_count(c); i++) {
        const as_configuration own = as_configuration_at(c, i);
        AS_ROW(document, as_configuration_name(own), show_mean(own, OVERHEADS[0]).text,
               show_mean(own, OVERHEADS[1]).text, show_mean(own, OVERHEADS[2]).text,
               show_mean(own, OVERHEADS[3]).text, show_share(mean_of(own, IMBALANCE)).text);
    }
    as_add_block(document, AS_TEXT,
                 "Imbalance is how much longer the busiest worker works than the mean one.");
}

void as_add_scaling_summary(as_document *document, const as_case *c)
{
    if (!as_plan_scales(&c->plan))
        return;
    as_add_block(document, AS_TEXT, "%s The intervals are corrected for their number.",
                 !c->plan.workload_grows ? "Scaling with a fixed total workload."
                 : c->plan.work
                     ? "Scaling with a growing workload, so the speed-up is in work a second."
                     : "Scaling with a workload that is declared to grow in step with the "
                       "workers, so the speed-up is in work a second.");
    add_speeds(document, c);
    as_add_incomparable(document, c);
    add_linear_model(document, c);
    add_overheads(document, c);
}

static void draw_scaling(FILE *out, const as_case *c, const as_verdict *verdict)
{
    (void)verdict;
    as_plot speed = {
        .title = "Speed-up",
        .how_to_read =
            "The gap between the two lines is the speed-up that the extra workers do not deliver.",
        .x = as_empty_axis("workers", ""),
        .y = {"", "", {0, 0}},
        .has_lines = true,
        .names = {"linear (estimate)", "observed"}};
    as_plot cost = speed;
    cost.title = "Core-seconds";
    cost.how_to_read =
        "A rising line means that the same job costs more in all as workers are added.";
    cost.names[0] = "reserved";
    cost.names[1] = "CPU time here";
    for (size_t i = 0; i < as_configuration_count(c); i++) {
        const as_scaling_point p = as_scaling_at(c, i);
        as_add_point(&speed, 0, p.workers, p.ideal);
        as_add_point(&speed, 1, p.workers, p.speed_up);
        as_add_point(&cost, 0, p.workers, p.reserved_core_seconds);
        as_add_point(&cost, 1, p.workers, mean_of(p.configuration, AS_CPU));
    }
    as_print_plot(out, &speed);
    as_print_plot(out, &cost);
}

/* The phases that stay long as workers are added are the serial part. */
static void add_phases(as_document *document, const as_case *c)
{
    const size_t count = as_configuration_count(c);
    const size_t columns = ph_min(count, MOST_PHASE_COLUMNS);
    const char *cells[1 + MOST_PHASE_COLUMNS] = {"Phase, by workers"};
    as_configuration shown[MOST_PHASE_COLUMNS];
    as_shown times[MOST_PHASE_COLUMNS];
    for (size_t j = 0; j < columns; j++) {
        shown[j] = as_configuration_at(c, j * (count - 1) / ph_max(columns - 1, 1));
        cells[1 + j] = as_configuration_name(shown[j]);
    }
    bool has_header = false;
    for (const as_metric *m = c->metrics; m < c->metrics + c->metric_count; m++) {
        if (strncmp(m->name, AS_SPAN_TIME, strlen(AS_SPAN_TIME)) != 0)
            continue;
        if (!has_header)
            as_add_cells(document, cells, 1 + columns);
        has_header = true;
        cells[0] = m->name + strlen(AS_SPAN_TIME);
        for (size_t j = 0; j < columns; j++) {
            times[j] = show_mean(shown[j], m->name);
            cells[1 + j] = times[j].text;
        }
        as_add_cells(document, cells, 1 + columns);
    }
}

void as_add_scaling_details(as_document *document, const as_case *c)
{
    if (!as_plan_scales(&c->plan))
        return;
    as_add_block(document, AS_HEADING, "Scaling");
    as_add_plots(document, draw_scaling, c, NULL);
    add_phases(document, c);
}

static json_t *encode_point(const as_case *c, const as_scaling_point *p)
{
    json_t *means = json_object();
    const as_case *own = p->configuration.c;
    for (const as_metric *m = own->metrics; m < own->metrics + own->metric_count; m++)
        json_object_set_new(means, m->name, as_encode_number(mean_of(p->configuration, m->name)));
    return json_pack("{so ss so so so so so so}", "workers", as_encode_number(p->workers), "metric",
                     as_speed_metric(c), "speed_up", as_encode_number(p->speed_up),
                     "speed_up_interval", as_encode_interval(p->speed_up_interval),
                     "estimated_linear_speed_up", as_encode_number(p->ideal), "efficiency",
                     as_encode_number(p->speed_up / p->ideal), "core_seconds",
                     as_encode_number(p->reserved_core_seconds), "means", means);
}

json_t *as_encode_scaling(const as_case *c)
{
    json_t *list = as_plan_scales(&c->plan) ? json_array() : NULL;
    for (size_t i = 0; list && i < as_configuration_count(c); i++) {
        const as_scaling_point p = as_scaling_at(c, i);
        json_array_append_new(list, encode_point(c, &p));
    }
    return list;
}

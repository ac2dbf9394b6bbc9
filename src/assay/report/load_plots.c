/* Plots of each arm's last round of load. */
#include "assay/report/compose.h"
#include "assay/report/plot.h"
#include "assay/support/fields.h"
#include "assay/support/units.h"

static as_plot new_plot(const as_case *c, const char *title, as_axis x, const char *unit)
{
    const bool is_single = as_is_single_arm(c);
    return (as_plot){
        .title = title,
        .x = x,
        .y = {"", unit, {0, 0}},
        .has_lines = true,
        .names = {is_single ? NULL : AS_ARM_ROLES[0], is_single ? NULL : AS_ARM_ROLES[1]}};
}

static const json_t *part_of_view(const as_case *c, as_arm_id arm, const char *key)
{
    return json_object_get(c->arms[arm].views[AS_LOAD_VIEW], key);
}

static void draw_percentiles(FILE *out, const as_case *c)
{
    as_plot p =
        new_plot(c, "Latency by percentile",
                 (as_axis){"nines: 1 is p90, 2 is p99, 3 is p99.9", "", {0, 0}}, AS_SECONDS);
    p.how_to_read =
        "Lower is better. The right end shows the slowest few requests of the last round.";
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        const json_t *list = part_of_view(c, arm, "latency_distribution");
        for (size_t i = 0; i < json_array_size(list); i++) {
            const json_t *point = json_array_get(list, i);
            as_add_point(&p, arm, -log10(1 - as_number_in(point, "percentile") / 100),
                         as_number_in(point, "seconds"));
        }
    }
    as_print_plot(out, &p);
}

static void draw_timeline(FILE *out, const as_case *c, const char *title, size_t column,
                          const char *unit)
{
    as_plot p = new_plot(c, title, (as_axis){"time", AS_SECONDS, {0, 0}}, unit);
    p.how_to_read =
        "A line that keeps rising means that the server does not keep up. A spike is a stall.";
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        const json_t *list = part_of_view(c, arm, "timeline");
        for (size_t i = 0; i < json_array_size(list); i++)
            as_add_point(&p, arm, as_number_at(json_array_get(list, i), 0),
                         as_number_at(json_array_get(list, i), column));
    }
    as_print_plot(out, &p);
}

static void draw_search(FILE *out, const as_case *c)
{
    as_plot p = new_plot(c, "Latency at each rate tried", (as_axis){"rate", AS_PER_SECOND, {0, 0}},
                         AS_SECONDS);
    p.how_to_read = "Each dot is one load test. The rightmost one under the dashed line is the "
                    "highest rate that met the target.";
    p.has_lines = false;
    p.guide_label = "target";
    p.guide = c->plan.service.target.seconds;
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        const json_t *steps = json_object_get(part_of_view(c, arm, "search"), "steps");
        for (size_t i = 0; i < json_array_size(steps); i++)
            as_add_point(&p, arm, as_number_in(json_array_get(steps, i), "rate"),
                         as_number_in(json_array_get(steps, i), "latency_seconds"));
    }
    as_print_plot(out, &p);
}

void as_draw_load(FILE *out, const as_case *c, const as_verdict *verdict)
{
    (void)verdict;
    draw_percentiles(out, c);
    draw_timeline(out, c, "Worst latency, by when requests were due", 2, AS_SECONDS);
    draw_timeline(out, c, "Backlog", 1, "");
    draw_search(out, c);
}

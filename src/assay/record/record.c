#include "assay/record/record.h"

#include "assay/support/alloc.h"
#include "base/json.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const AS_OUTCOME_NAMES[AS_OUTCOME_COUNT] = {
    "completed", "failed", "crashed", "timed out", "out of memory", "failed check"};
const char *const AS_ERRORS_NAMES[AS_ERRORS_KIND_COUNT] = {"none", "text", "failure"};
const char *const AS_LIMIT_NAMES[AS_LIMIT_KIND_COUNT] = {"none", "cgroup v1", "cgroup v2",
                                                         "watchdog"};
const char *const AS_VIEW_NAMES[AS_VIEW_COUNT] = {"trace", "profile", "load"};

static ph_status append_case(as_case **cases, size_t *count, as_case **added, json_t *options,
                             ph_error *error)
{
    *added = NULL;
    as_plan plan;
    const ph_status status = as_plan_read(&plan, options, error);
    if (status != PH_OK) {
        json_decref(options);
        return status;
    }
    *cases = as_resize(*cases, *count + 1, sizeof **cases);
    *added = &(*cases)[(*count)++];
    **added = (as_case){.options = options,
                        .amendments = json_object(),
                        .plan = plan,
                        .conditions = json_object(),
                        .deviations = json_array(),
                        .doubts = json_array()};
    return PH_OK;
}

ph_status as_record_add_case(as_record *record, as_case **added, json_t *options, ph_error *error)
{
    PH_TRY(append_case(&record->cases, &record->case_count, added, options, error));
    for (as_case *c = record->cases; c < record->cases + record->case_count; c++) {
        c->record_size = record->case_count;
        for (size_t i = 0; i < c->step_count; i++)
            c->steps[i].record_size = record->case_count;
    }
    return PH_OK;
}

ph_status as_case_add_step(as_case *sweep, as_case **added, json_t *options, ph_error *error)
{
    PH_TRY(append_case(&sweep->steps, &sweep->step_count, added, options, error));
    (*added)->record_size = sweep->record_size;
    return PH_OK;
}

ph_status as_case_add_variant(as_case *c, as_case **added, json_t *options, ph_error *error)
{
    return append_case(&c->variants, &c->variant_count, added, options, error);
}

static void free_step(as_case *c)
{
    for (as_arm *arm = c->arms; arm < c->arms + AS_ARM_COUNT; arm++) {
        for (size_t i = 0; i < c->metric_count; i++)
            free(arm->values[i]);
        free(arm->runs);
        free(arm->hardware);
        free(arm->peak_phase);
        json_decref(arm->memory_timeline);
        for (size_t i = 0; i < AS_VIEW_COUNT; i++)
            json_decref(arm->views[i]);
    }
    for (size_t i = 0; i < c->metric_count; i++) {
        free(c->metrics[i].name);
        free(c->metrics[i].unit);
    }
    free(c->error);
    json_decref(c->options);
    json_decref(c->amendments);
    json_decref(c->conditions);
    json_decref(c->deviations);
    json_decref(c->doubts);
}

void as_record_free(as_record *record)
{
    for (as_case *c = record->cases; c && c < record->cases + record->case_count; c++) {
        for (size_t i = 0; i < c->step_count; i++)
            free_step(&c->steps[i]);
        for (size_t i = 0; i < c->variant_count; i++)
            free_step(&c->variants[i]);
        free(c->steps);
        free(c->variants);
        free_step(c);
    }
    free(record->cases);
    *record = (as_record){0};
}

/* The plan borrows values that the options and the amendments own, so the merged object can go. */
static ph_status amend_step(as_case *c, const json_t *amendments, ph_error *error)
{
    json_object_update(c->amendments, (json_t *)amendments);
    json_t *merged = json_copy(c->options);
    json_object_update(merged, c->amendments);
    const ph_status status = as_plan_read(&c->plan, merged, error);
    json_decref(merged);
    for (size_t i = 0; status == PH_OK && i < c->metric_count; i++)
        as_case_set_sense(c, i, AS_UNKNOWN_SENSE);
    return status;
}

ph_status as_case_amend(as_case *c, const json_t *amendments, ph_error *error)
{
    for (size_t i = 0; i < c->step_count; i++)
        PH_TRY(amend_step(&c->steps[i], amendments, error));
    for (size_t i = 0; i < c->variant_count; i++)
        PH_TRY(amend_step(&c->variants[i], amendments, error));
    return amend_step(c, amendments, error);
}

size_t as_case_find_metric(const as_case *c, const char *name)
{
    for (size_t i = 0; i < c->metric_count; i++) {
        if (strcmp(c->metrics[i].name, name) == 0)
            return i;
    }
    return AS_NO_METRIC;
}

void as_case_set_sense(as_case *c, size_t metric, as_sense sense)
{
    as_metric *m = &c->metrics[metric];
    if (as_list_has(c->plan.higher_is_better, m->name))
        m->sense = AS_HIGHER_IS_BETTER;
    else if (as_list_has(c->plan.lower_is_better, m->name))
        m->sense = AS_LOWER_IS_BETTER;
    else if (sense != AS_UNKNOWN_SENSE)
        m->sense = sense;
}

/* What assay measures by itself has rules of its own, and is better when lower unless the code that
 * measures it says otherwise. */
static as_meaning find_meaning(const as_case *c, const char *name, const char *unit)
{
    const char *pattern = as_plan_extract_pattern(&c->plan, name);
    if (!pattern && !as_is_imported(c) && !c->plan.suite)
        return (as_meaning){AS_LOWER_IS_BETTER, AS_NO_COST};
    return as_meaning_of(name, unit, pattern);
}

size_t as_case_add_metric(as_case *c, const char *name, const char *unit)
{
    const size_t known = as_case_find_metric(c, name);
    if (known != AS_NO_METRIC || c->metric_count == AS_MOST_METRICS)
        return known;
    const size_t index = c->metric_count++;
    const as_meaning meaning = find_meaning(c, name, unit);
    c->metrics[index] =
        (as_metric){.name = as_copy(name), .unit = as_copy(unit), .cost = meaning.cost};
    as_case_set_sense(c, index, meaning.sense);
    for (as_arm *arm = c->arms; arm < c->arms + AS_ARM_COUNT; arm++) {
        arm->values[index] = as_allocate(arm->capacity, sizeof(double));
        for (size_t i = 0; i < arm->count; i++)
            arm->values[index][i] = NAN;
    }
    return index;
}

void as_case_add_sample(as_case *c, as_arm_id id, as_run run, const double *values)
{
    as_arm *arm = &c->arms[id];
    if (arm->count == arm->capacity) {
        arm->capacity = 2 * arm->capacity + 8;
        arm->runs = as_resize(arm->runs, arm->capacity, sizeof *arm->runs);
        for (size_t i = 0; i < c->metric_count; i++)
            arm->values[i] = as_resize(arm->values[i], arm->capacity, sizeof(double));
    }
    for (size_t i = 0; i < c->metric_count; i++)
        arm->values[i][arm->count] = isfinite(values[i]) ? values[i] : NAN;
    arm->runs[arm->count++] = run;
}

void as_arm_set_view(as_arm *arm, as_view which, json_t *view)
{
    json_decref(arm->views[which]);
    arm->views[which] = view;
}

static PH_PRINTF(1, 0) json_t *format_text(const char *format, va_list arguments)
{
    char text[1024];
    vsnprintf(text, sizeof text, format, arguments);
    return ph_json_text(text);
}

void as_case_note_condition(as_case *c, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_object_set_new(c->conditions, name, format_text(format, arguments));
    va_end(arguments);
}

/* Consumes `text`. */
static void append_once(json_t *list, json_t *text)
{
    if (!as_list_has(list, json_string_value(text)))
        json_array_append(list, text);
    json_decref(text);
}

void as_case_note_deviation(as_case *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_once(c->deviations, format_text(format, arguments));
    va_end(arguments);
}

void as_case_note_doubt(as_case *c, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append_once(c->doubts, format_text(format, arguments));
    va_end(arguments);
}

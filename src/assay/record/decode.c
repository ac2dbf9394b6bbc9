#include "assay/record/decode.h"

#include "assay/record/encode.h"
#include "assay/support/alloc.h"
#include "assay/support/hash.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static ph_status unpack(ph_error *error, json_t *value, const char *format, ...)
{
    json_error_t fault;
    va_list arguments;
    va_start(arguments, format);
    const int result = json_vunpack_ex(value, &fault, 0, format, arguments);
    va_end(arguments);
    return result == 0 ? PH_OK : ph_fail(error, PH_BAD_INPUT, "%s", fault.text);
}

static ph_status find_name(size_t *index, const char *const *names, size_t count, const char *name,
                           ph_error *error)
{
    for (*index = 0; name && *index < count; ++*index) {
        if (strcmp(names[*index], name) == 0)
            return PH_OK;
    }
    return ph_fail(error, PH_BAD_INPUT, "\"%.40s\" is not a known value", name ? name : "null");
}

static void replace_text(char **text, const json_t *value)
{
    free(*text);
    *text = json_is_string(value) ? as_copy(json_string_value(value)) : NULL;
}

static void replace_json(json_t **held, json_t *value)
{
    json_decref(*held);
    *held = json_incref(value);
}

static uint64_t decode_hash(const json_t *list, size_t index)
{
    return as_list_text(list, index) ? strtoull(as_list_text(list, index), NULL, 16) : 0;
}

static ph_status decode_run(as_run *run, json_t *samples, size_t index, ph_error *error)
{
    size_t outcome = 0;
    PH_TRY(find_name(&outcome, AS_OUTCOME_NAMES, AS_OUTCOME_COUNT,
                     as_list_text(json_object_get(samples, "outcome"), index), error));
    const json_t *column = json_object_get(samples, "errors");
    size_t errors = AS_NO_ERRORS;
    if (column)
        PH_TRY(find_name(&errors, AS_ERRORS_NAMES, AS_ERRORS_KIND_COUNT,
                         as_list_text(column, index), error));
    *run = (as_run){
        .outcome = (as_outcome)outcome,
        .code = (int)json_integer_value(json_array_get(json_object_get(samples, "code"), index)),
        .signs =
            (unsigned)json_integer_value(json_array_get(json_object_get(samples, "signs"), index)),
        .output = decode_hash(json_object_get(samples, "output"), index),
        .errors = (as_errors_kind)errors,
    };
    return PH_OK;
}

/* A short column would hide a sign or a wrong output. */
static ph_status check_run_columns(const json_t *samples, as_arm_id arm, size_t count,
                                   ph_error *error)
{
    static const char *const names[] = {"code", "signs", "output"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const size_t size = json_array_size(json_object_get(samples, names[i]));
        if (size != count)
            return ph_fail(error, PH_BAD_INPUT, "the %s has %zu outcomes but %zu entries in \"%s\"",
                           AS_ARM_ROLES[arm], count, size, names[i]);
    }
    return PH_OK;
}

ph_status as_decode_samples(as_case *c, as_arm_id arm, json_t *samples, ph_error *error)
{
    const size_t count = json_array_size(json_object_get(samples, "outcome"));
    const size_t metric_count = c->metric_count;
    const json_t *columns[AS_MOST_METRICS];
    PH_TRY(check_run_columns(samples, arm, count, error));
    for (size_t metric = 0; metric < metric_count; metric++) {
        const char *name = c->metrics[metric].name;
        columns[metric] = json_object_get(json_object_get(samples, "values"), name);
        if (json_array_size(columns[metric]) != count)
            return ph_fail(error, PH_BAD_INPUT, "the %s has %zu outcomes but %zu values of %s",
                           AS_ARM_ROLES[arm], count, json_array_size(columns[metric]), name);
    }
    for (size_t i = 0; i < count; i++) {
        as_run run;
        double values[AS_MOST_METRICS];
        PH_TRY(decode_run(&run, samples, i, error));
        for (size_t metric = 0; metric < metric_count; metric++) {
            const json_t *value = json_array_get(columns[metric], i);
            if (!json_is_number(value) && !json_is_null(value))
                return ph_fail(error, PH_BAD_INPUT, "value %zu of the %s's %s is not a number",
                               i + 1, AS_ARM_ROLES[arm], c->metrics[metric].name);
            values[metric] = json_is_null(value) ? NAN : json_number_value(value);
        }
        as_case_add_sample(c, arm, run, values);
    }
    return PH_OK;
}

static ph_status decode_lifecycle(as_lifecycle *life, json_t *value, ph_error *error)
{
    int fields[5];
    if (json_is_null(value))
        return PH_OK;
    PH_TRY(unpack(error, value, "{sb sb si si sb}", "cancelled", &fields[0], "stopped", &fields[1],
                  "leftover_processes", &fields[2], "leftover_files", &fields[3], "next_job_ran",
                  &fields[4]));
    *life = (as_lifecycle){true,     fields[0], fields[1], (unsigned)fields[2], (unsigned)fields[3],
                           fields[4]};
    return PH_OK;
}

static ph_status decode_arm(as_arm *arm, json_t *value, ph_error *error)
{
    json_t *hardware = NULL;
    json_t *lifecycle = NULL;
    json_t *timeline = NULL;
    PH_TRY(unpack(error, value, "{s?i s?i s?i so sF so so}", "hidden_failure", &arm->hidden_failure,
                  "failed_warmups", &arm->failed_warmups, "untidy_runs", &arm->untidy_runs,
                  "hardware", &hardware, "measured_at", &arm->measured_at, "lifecycle", &lifecycle,
                  "memory_timeline", &timeline));
    replace_text(&arm->hardware, hardware);
    replace_text(&arm->peak_phase, json_object_get(value, "peak_phase"));
    replace_json(&arm->memory_timeline, json_is_array(timeline) ? timeline : NULL);
    arm->setup_seconds = json_number_value(json_object_get(value, "setup_seconds"));
    for (size_t i = 0; i < AS_MOST_REFERENCES; i++)
        arm->references[i] = decode_hash(json_object_get(value, "reference_outputs"), i);
    for (size_t i = 0; i < AS_VIEW_COUNT; i++) {
        json_t *view = json_object_get(value, AS_VIEW_NAMES[i]);
        replace_json(&arm->views[i], json_is_object(view) ? view : NULL);
    }
    return decode_lifecycle(&arm->lifecycle, lifecycle, error);
}

static ph_status decode_metrics(as_case *c, json_t *metrics, ph_error *error)
{
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        const char *name = NULL;
        const char *unit = NULL;
        int is_higher_better = 0;
        int is_lower_better = 0;
        int is_estimated = 0;
        int is_stated = 0;
        PH_TRY(unpack(error, json_array_get(metrics, i), "{ss ss sb s?b sb s?b}", "name", &name,
                      "unit", &unit, "higher_is_better", &is_higher_better, "lower_is_better",
                      &is_lower_better, "estimated", &is_estimated, "stated", &is_stated));
        const size_t index = as_case_add_metric(c, name, unit);
        if (index == AS_NO_METRIC)
            return ph_fail(error, PH_BAD_INPUT, "it has more than %d metrics", AS_MOST_METRICS);
        if (is_higher_better || is_lower_better)
            as_case_set_sense(c, index,
                              is_higher_better ? AS_HIGHER_IS_BETTER : AS_LOWER_IS_BETTER);
        c->metrics[index].is_stated = is_stated;
        c->metrics[index].is_estimated = is_estimated;
    }
    return PH_OK;
}

ph_status as_decode_state(as_case *c, json_t *state, ph_error *error)
{
    const char *digest = NULL;
    const char *limit_name = NULL;
    int is_paired = 0;
    int is_finished = 0;
    size_t limit = 0;
    PH_TRY(unpack(error, state, "{ss s{} sb sb ss sF s{} s[] s[]}", "options_sha256", &digest,
                  "amendments", "paired", &is_paired, "finished", &is_finished, "limit",
                  &limit_name, "memory_budget", &c->memory_budget, "conditions", "deviations",
                  "metrics"));
    PH_TRY(find_name(&limit, AS_LIMIT_NAMES, AS_LIMIT_KIND_COUNT, limit_name, error));
    c->limit = (as_limit_kind)limit;
    c->is_paired = is_paired;
    c->is_finished = is_finished;
    c->is_edited = strcmp(digest, as_hash_json(c->options).text) != 0;
    replace_text(&c->error, json_object_get(state, "error"));
    replace_json(&c->conditions, json_object_get(state, "conditions"));
    replace_json(&c->deviations, json_object_get(state, "deviations"));
    if (json_is_array(json_object_get(state, "doubts")))
        replace_json(&c->doubts, json_object_get(state, "doubts"));
    c->has_first_defaults = json_integer_value(json_object_get(state, "defaults")) < 2;
    PH_TRY(as_case_amend(c, json_object_get(state, "amendments"), error));
    PH_TRY(decode_metrics(c, json_object_get(state, "metrics"), error));
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++)
        PH_TRY(decode_arm(&c->arms[arm], json_object_get(state, AS_ARM_ROLES[arm]), error));
    return PH_OK;
}

static ph_status take_options(json_t **options, json_t *value, ph_error *error)
{
    PH_TRY(unpack(error, value, "{s{}}", "options"));
    *options = json_incref(json_object_get(value, "options"));
    return PH_OK;
}

static ph_status decode_evidence(as_case *c, json_t *value, ph_error *error)
{
    PH_TRY(as_decode_state(c, value, error));
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        json_t *samples = NULL;
        PH_TRY(unpack(error, value, "{s{so}}", AS_ARM_ROLES[arm], "samples", &samples));
        PH_TRY(as_decode_samples(c, arm, samples, error));
    }
    return PH_OK;
}

/* Reads the steps of a sweep, or else the variants. */
static ph_status decode_parts(as_case *c, const json_t *list, bool are_steps, ph_error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        as_case *part = NULL;
        json_t *options = NULL;
        PH_TRY(take_options(&options, json_array_get(list, i), error));
        PH_TRY((are_steps ? as_case_add_step : as_case_add_variant)(c, &part, options, error));
        PH_TRY(decode_evidence(part, json_array_get(list, i), error));
        if (!(are_steps ? part->plan.name : part->plan.variant[AS_CANDIDATE]))
            return ph_fail(error, PH_BAD_INPUT, "%s has no name",
                           are_steps ? "a step of its sweep" : "one of its variants");
    }
    return PH_OK;
}

static ph_status decode_case(as_record *record, json_t *value, ph_error *error)
{
    as_case *c = NULL;
    json_t *options = NULL;
    PH_TRY(take_options(&options, value, error));
    PH_TRY(as_record_add_case(record, &c, options, error));
    PH_TRY(decode_evidence(c, value, error));
    if (json_array_size(json_object_get(value, "variants")) > AS_MOST_CONFIGURATIONS - AS_ARM_COUNT)
        return ph_fail(error, PH_BAD_INPUT, "it has too many variants");
    PH_TRY(decode_parts(c, json_object_get(value, "steps"), true, error));
    return decode_parts(c, json_object_get(value, "variants"), false, error);
}

ph_status as_decode_record(as_record *record, json_t *document, ph_error *error)
{
    *record = (as_record){0};
    const char *format = json_string_value(json_object_get(document, "format"));
    const json_int_t version = json_integer_value(json_object_get(document, "version"));
    const json_t *cases = json_object_get(document, "cases");
    if (!format || strcmp(format, AS_RECORD_FORMAT) != 0)
        return ph_fail(error, PH_BAD_INPUT, "it is not an assay record");
    if (version < 1 || version > AS_RECORD_VERSION)
        return ph_fail(error, PH_BAD_INPUT,
                       "it has record version %lld, and this assay reads up to %d", version,
                       AS_RECORD_VERSION);
    if (json_array_size(cases) == 0)
        return ph_fail(error, PH_BAD_INPUT, "it has no cases");
    for (size_t i = 0; i < json_array_size(cases); i++) {
        if (decode_case(record, json_array_get(cases, i), error) != PH_OK) {
            ph_error_prefix(error, "case %zu is damaged: ", i + 1);
            as_record_free(record);
            return PH_BAD_INPUT;
        }
    }
    return PH_OK;
}

#include "assay/record/encode.h"

#include "assay/support/alloc.h"
#include "assay/support/hash.h"
#include "base/json.h"

#include <inttypes.h>
#include <math.h>

json_t *as_encode_number(double value)
{
    if (!isfinite(value))
        return json_null();
    const bool is_whole = fabs(value) < 0x1p53 && value == floor(value);
    return is_whole ? json_integer((json_int_t)value) : json_real(value);
}

json_t *as_encode_interval(as_interval interval)
{
    return json_pack("[oo]", as_encode_number(interval.low), as_encode_number(interval.high));
}

static json_t *text_or_null(const char *text)
{
    return text ? ph_json_text(text) : json_null();
}

static json_t *encode_hash(uint64_t hash)
{
    return hash ? json_sprintf("%016" PRIx64, hash) : json_null();
}

static json_t *encode_runs(const as_arm *arm, size_t first)
{
    json_t *outcomes = json_array();
    json_t *codes = json_array();
    json_t *signs = json_array();
    json_t *outputs = json_array();
    json_t *errors = json_array();
    for (size_t i = first; i < arm->count; i++) {
        const as_run *run = &arm->runs[i];
        json_array_append_new(outcomes, json_string(AS_OUTCOME_NAMES[run->outcome]));
        json_array_append_new(codes, json_integer(run->code));
        json_array_append_new(signs, json_integer(run->signs));
        json_array_append_new(outputs, encode_hash(run->output));
        json_array_append_new(errors, json_string(AS_ERRORS_NAMES[run->errors]));
    }
    return json_pack("{so so so so so}", "outcome", outcomes, "code", codes, "signs", signs,
                     "output", outputs, "errors", errors);
}

json_t *as_encode_samples(const as_case *c, as_arm_id id, size_t first)
{
    const as_arm *arm = &c->arms[id];
    json_t *values = json_object();
    for (size_t metric = 0; metric < c->metric_count; metric++) {
        json_t *column = json_array();
        for (size_t i = first; i < arm->count; i++)
            json_array_append_new(column, as_encode_number(arm->values[metric][i]));
        json_object_set_new(values, c->metrics[metric].name, column);
    }
    json_t *samples = encode_runs(arm, first);
    json_object_set_new(samples, "values", values);
    return samples;
}

static json_t *encode_arm(const as_arm *arm)
{
    const as_lifecycle *life = &arm->lifecycle;
    json_t *lifecycle =
        life->is_checked
            ? json_pack("{sb sb si si sb}", "cancelled", life->was_cancelled, "stopped",
                        life->has_stopped, "leftover_processes", life->leftover_processes,
                        "leftover_files", life->leftover_files, "next_job_ran", life->next_job_ran)
            : NULL;
    json_t *encoded =
        json_pack("{si si so so so? so sO?}", "failed_warmups", arm->failed_warmups, "untidy_runs",
                  arm->untidy_runs, "hardware", text_or_null(arm->hardware), "measured_at",
                  as_encode_number(arm->measured_at), "lifecycle", lifecycle, "peak_phase",
                  text_or_null(arm->peak_phase), "memory_timeline", arm->memory_timeline);
    for (size_t i = 0; i < AS_VIEW_COUNT; i++) {
        if (arm->views[i])
            json_object_set(encoded, AS_VIEW_NAMES[i], arm->views[i]);
    }
    if (arm->setup_seconds > 0)
        json_object_set_new(encoded, "setup_seconds", json_real(arm->setup_seconds));
    if (arm->hidden_failure)
        json_object_set_new(encoded, "hidden_failure", json_integer(arm->hidden_failure));
    if (arm->references[0])
        json_object_set_new(
            encoded, "reference_outputs",
            json_pack("[oo]", encode_hash(arm->references[0]), encode_hash(arm->references[1])));
    return encoded;
}

json_t *as_encode_state(const as_case *c)
{
    json_t *metrics = json_array();
    for (const as_metric *metric = c->metrics; metric < c->metrics + c->metric_count; metric++)
        json_array_append_new(
            metrics, json_pack("{ss ss sb sb sb sb}", "name", metric->name, "unit", metric->unit,
                               "higher_is_better", as_is_higher_better(metric), "lower_is_better",
                               metric->sense == AS_LOWER_IS_BETTER, "estimated",
                               metric->is_estimated, "stated", metric->is_stated));
    /* An edited plan stays marked as such, however often the record is saved again. */
    const as_digest digest = c->is_edited ? (as_digest){"edited"} : as_hash_json(c->options);
    json_t *state =
        json_pack("{sO ss sO sb sb so ss so sO sO so}", "options", c->options, "options_sha256",
                  digest.text, "amendments", c->amendments, "paired", c->is_paired, "finished",
                  c->is_finished, "error", text_or_null(c->error), "limit",
                  AS_LIMIT_NAMES[c->limit], "memory_budget", as_encode_number(c->memory_budget),
                  "conditions", c->conditions, "deviations", c->deviations, "metrics", metrics);
    json_object_set(state, "doubts", c->doubts);
    json_object_set_new(state, "defaults", json_integer(c->has_first_defaults ? 1 : 2));
    for (size_t arm = 0; arm < AS_ARM_COUNT; arm++)
        json_object_set_new(state, AS_ARM_ROLES[arm], encode_arm(&c->arms[arm]));
    return state;
}

static json_t *encode_step(const as_case *c)
{
    json_t *state = as_encode_state(c);
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
        json_object_set_new(json_object_get(state, AS_ARM_ROLES[arm]), "samples",
                            as_encode_samples(c, arm, 0));
    return state;
}

static json_t *encode_steps(const as_case *steps, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, encode_step(&steps[i]));
    return list;
}

json_t *as_encode_record(const as_record *record)
{
    json_t *cases = json_array();
    for (size_t i = 0; i < record->case_count; i++) {
        const as_case *c = &record->cases[i];
        json_t *encoded = encode_step(c);
        json_object_set_new(encoded, "steps", encode_steps(c->steps, c->step_count));
        if (c->variant_count > 0)
            json_object_set_new(encoded, "variants", encode_steps(c->variants, c->variant_count));
        json_array_append_new(cases, encoded);
    }
    return json_pack("{ss si so}", "format", AS_RECORD_FORMAT, "version", AS_RECORD_VERSION,
                     "cases", cases);
}

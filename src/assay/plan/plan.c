#include "assay/plan/plan.h"

#include "assay/plan/options.h"
#include "assay/plan/stated.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const AS_ARM_ROLES[AS_ARM_COUNT] = {"baseline", "candidate"};
const char *const AS_HARDWARE_NAMES[] = {"real", "simulated", "synthesised"};
const char *const AS_SIGN_NAMES[AS_SIGN_COUNT] = {"fallback", "offload", "admission refusal",
                                                  "allocator pressure", "reduced workload"};

ph_status as_plan_read(as_plan *plan, const json_t *options, ph_error *error)
{
    *plan = (as_plan){.warmup = 1, .objective = AS_UNSTATED, .rows = AS_ROWS_UNSTATED};
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)options, name, value) {
        const as_option *option = as_option_find(name);
        if (!option)
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "there is no option \"%s\" in this version of assay", name);
        if (as_option_read(plan, option, value, error) != PH_OK) {
            ph_error_prefix(error, "--%s ", name);
            return PH_BAD_ARGUMENT;
        }
    }
    if (json_object_get(options, "runs") && plan->runs == 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "--runs must be at least 1");
    if (plan->stated && !as_parse_statement(&(as_statement){0}, plan->stated))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "--stated takes a percentage, a factor or a time, such as 8.3%%, -8.3%%, "
                       "2x, 4.5s or \"50%% slower\"");
    if (plan->plausible && plan->implausible)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "--plausible and --implausible contradict each other");
    plan->suite |= plan->suite_file[AS_BASELINE] != NULL;
    plan->name = plan->benchmark ? plan->benchmark : plan->name;
    plan->metric = plan->metric ? plan->metric : plan->benchmark_metric;
    if (json_array_size(json_object_get(options, "command-name")) == 1)
        plan->arm_name[AS_CANDIDATE] = NULL;
    return PH_OK;
}

const char *as_plan_metric(const as_plan *plan)
{
    const bool is_service = as_plan_is_service(plan);
    if (plan->metric)
        return plan->metric;
    if (plan->objective == AS_FOR_TOTAL_WORK)
        return is_service ? AS_CPU_PER_REPLY : AS_CPU;
    if (plan->objective == AS_FOR_BYTES)
        return AS_OUTPUT_BYTES;
    if (plan->objective == AS_FOR_PEAK_MEMORY)
        return AS_MEMORY;
    if (is_service && plan->objective == AS_FOR_LATENCY)
        return AS_LATENCY;
    if (is_service && plan->service.target.seconds == 0 &&
        (plan->objective == AS_FOR_THROUGHPUT || plan->service.preloaded))
        return AS_THROUGHPUT;
    return as_plan_cost_metric(plan);
}

const char *as_plan_cost_metric(const as_plan *plan)
{
    if (as_plan_is_service(plan))
        return plan->service.target.seconds > 0 ? AS_SUSTAINED_RATE : AS_LATENCY;
    return plan->work || plan->workload_grows ? AS_WALL_PER_WORK : AS_WALL;
}

double as_plan_workers(const as_plan *plan, as_arm_id arm)
{
    return plan->variant[arm] ? strtod(plan->variant[arm], NULL) : NAN;
}

bool as_plan_is_about_device(const as_plan *plan)
{
    return plan->command[AS_BASELINE] && strcmp(as_plan_metric(plan), AS_DEVICE_MEMORY) == 0 &&
           !as_plan_extracts(plan, AS_DEVICE_MEMORY);
}

bool as_plan_claims_memory(const as_plan *plan)
{
    return plan->claim == AS_CLAIM_MEMORY ||
           (plan->claim == AS_CLAIM_TIME && (strcmp(as_plan_metric(plan), AS_MEMORY) == 0 ||
                                             strcmp(as_plan_metric(plan), AS_CHARGED_MEMORY) == 0 ||
                                             as_plan_is_about_device(plan)));
}

bool as_parse_frequency(double *runs, const char **period, const char *text)
{
    char *end = NULL;
    *runs = strtod(text, &end);
    *period = end + 1;
    return *runs > 0 && isfinite(*runs) && end[0] == '/' && end[1];
}

const char *as_plan_arm_name(const as_plan *plan, as_arm_id arm)
{
    if (plan->arm_name[arm])
        return plan->arm_name[arm];
    if (plan->revision[arm])
        return plan->revision[arm];
    if (plan->command[arm])
        return plan->command[arm];
    return plan->service.url[arm] ? plan->service.url[arm] : AS_ARM_ROLES[arm];
}

bool as_is_from_spans(const char *metric)
{
    static const char *const prefixes[] = {AS_SPAN_TIME, AS_SPAN_COUNT, AS_CRITICAL_TIME,
                                           AS_STAGE_TIME, AS_OF_WORKERS};
    for (size_t i = 0; i < PH_LENGTH(prefixes); i++) {
        if (strncmp(metric, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

bool as_list_has(const json_t *list, const char *text)
{
    for (size_t i = 0; as_list_text(list, i); i++) {
        if (strcmp(as_list_text(list, i), text) == 0)
            return true;
    }
    return false;
}

bool as_is_stated(const char *text)
{
    return text && text[strspn(text, " \t\r\n")];
}

const char *as_plan_extract_pattern(const as_plan *plan, const char *metric)
{
    const size_t length = strlen(metric);
    for (size_t i = 0; as_list_text(plan->extract, i); i++) {
        const char *text = as_list_text(plan->extract, i);
        if (strncmp(text, metric, length) == 0 && text[length] == '=')
            return text + length + 1;
    }
    return NULL;
}

bool as_plan_judges(const as_plan *plan, const char *metric)
{
    as_threshold tolerance;
    return strcmp(metric, as_plan_metric(plan)) == 0 || as_plan_quality(plan, metric, &tolerance) ||
           (plan->work && strcmp(metric, plan->work) == 0) ||
           (plan->benefit && strcmp(metric, plan->benefit) == 0);
}

json_t *as_split_list(const json_t *list)
{
    json_t *names = json_array();
    for (size_t i = 0; as_list_text(list, i); i++) {
        const char *rest = as_list_text(list, i);
        while (*(rest += strspn(rest, ", "))) {
            const size_t length = strcspn(rest, ",");
            json_array_append_new(names, json_stringn(rest, length));
            rest += length;
        }
    }
    return names;
}

bool as_plan_quality(const as_plan *plan, const char *metric, as_threshold *tolerance)
{
    const size_t length = strlen(metric);
    for (size_t i = 0; as_list_text(plan->quality, i); i++) {
        const char *text = as_list_text(plan->quality, i);
        if (strncmp(text, metric, length) != 0 || text[length] != '=')
            continue;
        *tolerance = (as_threshold){.is_given = true};
        return as_parse_percent(&tolerance->fraction, text + length + 1) ||
               as_parse_number(&tolerance->amount, text + length + 1);
    }
    return false;
}

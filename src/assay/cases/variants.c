#include "assay/cases/variants.h"

#include "assay/cases/placeholder.h"
#include "assay/plan/options.h"
#include "assay/support/alloc.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define WORKERS "workers"

bool as_declares_variants(const json_t *options)
{
    return json_object_get(options, "command") || json_object_get(options, "change") ||
           json_object_get(options, WORKERS) || json_object_get(options, "design") ||
           json_object_get(options, "workload");
}

char *as_name_changes(const as_plan *plan, as_change_set set)
{
    char *name = NULL;
    for (size_t i = 0; i < AS_MOST_CHANGES && as_list_text(plan->changes, i); i++) {
        if (!(set >> i & 1))
            continue;
        char *longer =
            as_format("%s%s%s", name ? name : "", name ? "+" : "", as_list_text(plan->changes, i));
        free(name);
        name = longer;
    }
    return name ? name : as_copy("none");
}

static bool may_vary(const char *key)
{
    return strcmp(key, "command") == 0 || as_option_find(key)->kind == AS_OPTION_PER_ARM;
}

static ph_status check_placeholder(const json_t *options, const char *name, ph_error *error)
{
    bool is_used = false;
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)options, key, value) {
        if (!as_holds_placeholder(value, name))
            continue;
        if (!may_vary(key))
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "{%s} cannot stand in %s, which is the same for every configuration",
                           name, key);
        if (as_holds_shell_variable(value, name))
            return ph_fail(error, PH_BAD_ARGUMENT,
                           "%s has ${%s}, whose $ would stay in front of the value. Write {%s}, or "
                           "give the shell's variable another name.",
                           key, name, name);
        is_used = true;
    }
    return is_used
               ? PH_OK
               : ph_fail(error, PH_BAD_ARGUMENT,
                         "nothing holds {%s}, so it would change nothing. Put it in the command.",
                         name);
}

/* A configuration is {"label": TEXT, "texts": {PLACEHOLDER: TEXT}}. */
static void add_change_set(json_t *configurations, const as_plan *plan, as_change_set set)
{
    json_t *texts = json_object();
    for (size_t i = 0; as_list_text(plan->changes, i); i++)
        json_object_set(texts, as_list_text(plan->changes, i),
                        json_array_get(plan->change_texts[set >> i & 1], i));
    char *label = as_name_changes(plan, set);
    json_array_append_new(configurations, json_pack("{ss so}", "label", label, "texts", texts));
    free(label);
}

static bool is_plain_name(const char *name)
{
    for (const char *next = name; *next; next++) {
        if (!isalnum((unsigned char)*next) && *next != '-' && *next != '_')
            return false;
    }
    return strcmp(name, "none") != 0;
}

static ph_status list_change_sets(json_t *configurations, const as_plan *plan,
                                  const json_t *options, ph_error *error)
{
    const int count = (int)json_array_size(plan->changes);
    if (count > (plan->ablation == AS_FACTORIAL ? AS_MOST_FACTORIAL_CHANGES : AS_MOST_CHANGES))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "there are %d changes. The factorial design takes %d, and \"design: alone\" "
                       "or \"design: left-out\" takes %d.",
                       count, AS_MOST_FACTORIAL_CHANGES, AS_MOST_CHANGES);
    for (size_t i = 0; as_list_text(plan->changes, i); i++) {
        const char *name = as_list_text(plan->changes, i);
        if (!is_plain_name(name))
            return ph_fail(
                error, PH_BAD_ARGUMENT,
                "a change cannot be called \"%s\". Use letters, digits, - and _, and not "
                "\"none\".",
                name);
        PH_TRY(check_placeholder(options, name, error));
    }
    for (as_change_set set = 0; set <= as_all_changes(plan); set++) {
        const int on = __builtin_popcount(set);
        if (plan->ablation == AS_FACTORIAL || on == 0 || on == count ||
            on == (plan->ablation == AS_EACH_ALONE ? 1 : count - 1))
            add_change_set(configurations, plan, set);
    }
    return PH_OK;
}

static ph_status list_worker_counts(json_t *configurations, const as_plan *plan,
                                    const json_t *options, ph_error *error)
{
    PH_TRY(check_placeholder(options, WORKERS, error));
    json_t *counts = as_split_list(plan->workers);
    bool is_rising =
        json_array_size(counts) >= 2 && json_array_size(counts) <= AS_MOST_CONFIGURATIONS;
    double last = 0;
    for (size_t i = 0; as_list_text(counts, i); i++) {
        const char *count = as_list_text(counts, i);
        is_rising = is_rising && !count[strspn(count, "0123456789")] && strtod(count, NULL) > last;
        last = strtod(count, NULL);
        json_array_append_new(configurations,
                              json_pack("{ss s{ss}}", "label", count, "texts", WORKERS, count));
    }
    json_decref(counts);
    return is_rising ? PH_OK
                     : ph_fail(error, PH_BAD_ARGUMENT,
                               "workers takes from 2 to %d whole numbers that rise, such as 1,2,4",
                               AS_MOST_CONFIGURATIONS);
}

static ph_status list_configurations(json_t *configurations, const json_t *options, ph_error *error)
{
    as_plan plan;
    PH_TRY(as_plan_read(&plan, options, error));
    if (!plan.changes == !plan.workers)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "command, design and workload go with either changes or workers");
    if (json_object_get(options, plan.changes ? "workload" : "design"))
        return ph_fail(error, PH_BAD_ARGUMENT, "design is for changes, and workload for workers");
    if (!plan.shared_command || plan.command[AS_BASELINE] || plan.command[AS_CANDIDATE])
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "with %s, write one command in place of baseline and candidate",
                       plan.changes ? "changes" : WORKERS);
    return (plan.changes ? list_change_sets : list_worker_counts)(configurations, &plan, options,
                                                                  error);
}

static json_t *fill(const json_t *value, const json_t *configuration)
{
    json_t *filled = json_incref((json_t *)value);
    const char *name = NULL;
    const json_t *text = NULL;
    json_object_foreach (json_object_get(configuration, "texts"), name, text) {
        json_t *next = as_substitute(filled, name, json_string_value(text));
        json_decref(filled);
        filled = next;
    }
    return filled;
}

static json_t *options_for(const json_t *options, const json_t *old, const json_t *new)
{
    json_t *bound = json_copy((json_t *)options);
    const json_t *command = json_object_get(options, "command");
    json_object_set_new(bound, AS_ARM_ROLES[AS_BASELINE], fill(command, old));
    json_object_set_new(bound, AS_ARM_ROLES[AS_CANDIDATE], fill(command, new));
    const char *key = NULL;
    const json_t *list = NULL;
    json_object_foreach ((json_t *)options, key, list) {
        if (as_option_find(key)->kind == AS_OPTION_PER_ARM)
            json_object_set_new(
                bound, key,
                json_pack("[oo]", fill(json_array_get(list, 0), old),
                          fill(json_array_get(list, json_array_size(list) - 1), new)));
    }
    json_object_set_new(
        bound, "variant",
        json_pack("[OO]", json_object_get(old, "label"), json_object_get(new, "label")));
    return bound;
}

ph_status as_add_case_with_variants(as_record *record, as_case **added, const json_t *options,
                                    ph_error *error)
{
    json_t *all = json_array();
    ph_status status = list_configurations(all, options, error);
    const json_t *first = json_array_get(all, 0);
    const size_t last = json_array_size(all) - 1;
    if (status == PH_OK)
        status = as_record_add_case(record, added,
                                    options_for(options, first, json_array_get(all, last)), error);
    for (size_t i = 1; status == PH_OK && i < last; i++)
        status = as_case_add_variant(*added, &(as_case *){NULL},
                                     options_for(options, first, json_array_get(all, i)), error);
    json_decref(all);
    return status;
}

#include "assay/cases/cases.h"

#include "assay/cases/placeholder.h"
#include "assay/cases/variants.h"
#include "assay/plan/service.h"
#include "assay/plan/suite.h"
#include "assay/support/alloc.h"

#include <stdlib.h>
#include <string.h>

/* A name that does not show the parameter gets it appended, so that cases stay apart. */
static json_t *bind(const json_t *options, const char *parameter, const char *value)
{
    json_t *bound = json_object();
    const char *key = NULL;
    const json_t *option = NULL;
    json_object_foreach ((json_t *)options, key, option)
        json_object_set_new(bound, key, as_substitute(option, parameter, value));
    const char *name = json_string_value(json_object_get(options, "name"));
    if (!as_holds_placeholder(json_object_get(options, "name"), parameter))
        json_object_set_new(
            bound, "name",
            json_sprintf("%s%s%s=%s", name ? name : "", name ? ", " : "", parameter, value));
    return bound;
}

/* Replaces each of the combinations by one for each value. */
static ph_status multiply(json_t *combinations, const char *parameter, const json_t *values,
                          ph_error *error)
{
    const size_t count = json_array_size(combinations);
    if (json_array_size(values) == 0 || count * json_array_size(values) > AS_MOST_CASES)
        return ph_fail(error, PH_BAD_ARGUMENT, "the values of %s must make from 1 to %d cases",
                       parameter, AS_MOST_CASES);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; as_list_text(values, j); j++)
            json_array_append_new(combinations, bind(json_array_get(combinations, 0), parameter,
                                                     as_list_text(values, j)));
        json_array_remove(combinations, 0);
    }
    return PH_OK;
}

static ph_status expand(json_t *combinations, const json_t *parameters, ph_error *error)
{
    const char *name = NULL;
    const json_t *values = NULL;
    json_object_foreach ((json_t *)parameters, name, values)
        PH_TRY(multiply(combinations, name, values, error));
    return PH_OK;
}

static ph_status add_steps(as_case *c, const json_t *sweep, ph_error *error)
{
    json_t *steps = json_pack("[O]", c->options);
    ph_status status = expand(steps, sweep, error);
    for (size_t i = 0; status == PH_OK && i < json_array_size(steps); i++) {
        as_case *step = NULL;
        status = as_case_add_step(c, &step, json_incref(json_array_get(steps, i)), error);
        if (status != PH_OK)
            break;
        step->is_paired = true;
        void *entry = json_object_iter((json_t *)sweep);
        as_case_note_condition(step, AS_SWEEP_STEP, "%s=%s", json_object_iter_key(entry),
                               as_list_text(json_object_iter_value(entry), i));
    }
    json_decref(steps);
    return status;
}

/* `declared` is the text of everything that could hold a placeholder. */
static void note_unused(as_case *c, const json_t *parameters, const char *declared)
{
    const char *name = NULL;
    const json_t *values = NULL;
    json_object_foreach ((json_t *)parameters, name, values) {
        char *placeholder = as_format("{%s}", name);
        if (!strstr(declared, placeholder))
            as_case_note_deviation(c, "Nothing holds %s, so its values change nothing.",
                                   placeholder);
        free(placeholder);
    }
}

static void note_unused_parameters(as_case *c, const json_t *options, const json_t *parameters,
                                   const json_t *sweep)
{
    json_t *all = json_pack("[OO?]", options, parameters);
    char *declared = as_must(json_dumps(all, 0));
    note_unused(c, parameters, declared);
    for (size_t i = 0; i < c->step_count; i++)
        note_unused(&c->steps[i], sweep, declared);
    free(declared);
    json_decref(all);
}

static ph_status add_case(as_record *record, json_t *options, const json_t *sweep, ph_error *error)
{
    const bool has_variants = as_declares_variants(options);
    if (has_variants && json_object_size(sweep) > 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "a sweep takes neither changes nor workers");
    as_case *c = NULL;
    PH_TRY(has_variants ? as_add_case_with_variants(record, &c, options, error)
                        : as_record_add_case(record, &c, json_incref(options), error));
    c->is_paired = c->plan.command[AS_CANDIDATE] != NULL;
    PH_TRY(as_check_suite(&c->plan, c->options, error));
    PH_TRY(as_check_service(&c->plan, c->options, error));
    return json_object_size(sweep) > 0 ? add_steps(c, sweep, error) : PH_OK;
}

ph_status as_add_cases(as_record *record, const json_t *options, const json_t *parameters,
                       const json_t *sweep, ph_error *error)
{
    if (json_object_size(sweep) > 1)
        return ph_fail(error, PH_BAD_ARGUMENT, "a sweep varies one parameter");
    json_t *combinations = json_pack("[o]", json_deep_copy(options));
    ph_status status = expand(combinations, parameters, error);
    for (size_t i = 0; status == PH_OK && i < json_array_size(combinations); i++) {
        status = add_case(record, json_array_get(combinations, i), sweep, error);
        if (status == PH_OK)
            note_unused_parameters(&record->cases[record->case_count - 1], options, parameters,
                                   sweep);
    }
    json_decref(combinations);
    return status;
}

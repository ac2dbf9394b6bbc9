#include "assay/profile/view.h"

#include "assay/support/alloc.h"
#include "assay/support/fields.h"
#include "base/integer.h"
#include "base/json.h"

#include <stdlib.h>
#include <string.h>

/* A caller such as main has no samples of its own, and is listed for its total. */
enum { LISTED_FOR_TOTAL = 100, LISTED_FOR_SELF = AS_MOST_STORED_FUNCTIONS - LISTED_FOR_TOTAL };

static int by_total(const void *left, const void *right)
{
    const as_function_count *a = left;
    const as_function_count *b = right;
    if (a->total_samples != b->total_samples)
        return a->total_samples > b->total_samples ? -1 : 1;
    const int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->object, b->object);
}

static int by_self(const void *left, const void *right)
{
    const as_function_count *a = left;
    const as_function_count *b = right;
    if (a->self_samples != b->self_samples)
        return a->self_samples > b->self_samples ? -1 : 1;
    return by_total(left, right);
}

static void set_count(json_t *object, const char *key, size_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void add_functions(json_t *view, const as_stacks *stacks)
{
    const size_t count = stacks->function_count;
    const size_t listed = ph_min(count, AS_MOST_STORED_FUNCTIONS);
    as_function_count *ranked = as_allocate(count, sizeof *ranked);
    for (size_t i = 0; i < count; i++)
        ranked[i] = stacks->functions[i];
    qsort(ranked, count, sizeof *ranked, by_self);
    set_count(view, "unlisted_self_samples",
              count > listed ? ranked[LISTED_FOR_SELF].self_samples : 0);
    if (count > listed) {
        qsort(ranked + LISTED_FOR_SELF, count - LISTED_FOR_SELF, sizeof *ranked, by_total);
        qsort(ranked, listed, sizeof *ranked, by_self);
    }
    json_t *functions = json_array();
    for (const as_function_count *f = ranked; f < ranked + listed; f++) {
        json_t *entry =
            json_pack("{so so}", "name", ph_json_text(f->name), "object", ph_json_text(f->object));
        set_count(entry, "self_samples", f->self_samples);
        set_count(entry, "total_samples", f->total_samples);
        json_array_append_new(functions, entry);
    }
    json_object_set_new(view, "functions", functions);
    free(ranked);
}

json_t *as_profile_view(const as_stacks *stacks, as_sampling sampling)
{
    json_t *view = json_pack("{ss sf sb}", "unwinding", sampling.unwinding, "period_seconds",
                             sampling.period_seconds, "user_only", stacks->is_user_only);
    set_count(view, "runs", sampling.runs);
    set_count(view, "samples", stacks->samples);
    set_count(view, "lost_samples", stacks->lost_samples);
    set_count(view, "shallow_samples", stacks->shallow_samples);
    set_count(view, "unnamed_samples", stacks->unnamed_samples);
    add_functions(view, stacks);
    json_object_set_new(view, "calls", as_call_tree_encode(stacks->tree, AS_BASELINE));
    return view;
}

json_t *as_missing_profile_view(const char *reason)
{
    return json_pack("{so}", "not_measured", ph_json_text(reason));
}

const char *as_why_no_profile(const json_t *view)
{
    if (!view)
        return "it was not run under perf. Measure it with --profile";
    if (*as_text_in(view, "not_measured"))
        return as_text_in(view, "not_measured");
    const double each = as_seconds_per_sample(view);
    const double samples = as_number_in(view, "samples");
    return samples >= 1 && each > 0 && isfinite(samples * each) ? NULL : "the record is damaged";
}

/* Lost samples are taken to have fallen as the rest did. */
double as_seconds_per_sample(const json_t *view)
{
    const double lost = fmax(0, as_number_in(view, "lost_samples"));
    return as_number_in(view, "period_seconds") / as_number_in(view, "runs") *
           (1 + lost / as_number_in(view, "samples"));
}

#include "assay/import/renames.h"

#include "assay/import/text.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    bool ignores_package;
    bool ignores_processors;
} leniency;

static bool is_go(const as_batch *batch)
{
    return batch->harness && strcmp(batch->harness, AS_GO) == 0;
}

static const char *short_name(const as_batch *batch)
{
    return batch->workload + (batch->package ? strlen(batch->package) + 1 : 0);
}

/* The final "-8" of a name, or else its empty end. */
static const char *suffix_of(const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash && dash[1] && !dash[1 + strspn(dash + 1, AS_DIGITS)] ? dash : name + strlen(name);
}

/* Go ends every name with the count of processors, unless that is 1. A suffix that the names do not
 * all share is part of a name, or else comes from -cpu, and must match exactly. */
static size_t shared_suffix_length(const as_side *side)
{
    const char *shared = NULL;
    for (size_t i = 0; i < side->count; i++) {
        if (!is_go(side->batches[i]))
            continue;
        const char *suffix = suffix_of(short_name(side->batches[i]));
        if (shared && strcmp(shared, suffix) != 0)
            return 0;
        shared = suffix;
    }
    return shared ? strlen(shared) : 0;
}

/* Maps the lenient name of each unmatched workload to a batch's index, or to null if several
 * workloads have that name. */
static json_t *index_names(const as_side *side, const json_t *workloads, const json_t *matched,
                           leniency how)
{
    json_t *index = json_object();
    const size_t cut = how.ignores_processors ? shared_suffix_length(side) : 0;
    for (size_t i = 0; i < side->count; i++) {
        const as_batch *batch = side->batches[i];
        if (!is_go(batch) || !json_object_get(workloads, batch->workload) ||
            json_object_get(matched, batch->workload))
            continue;
        const char *name = how.ignores_package ? short_name(batch) : batch->workload;
        char *key = as_format("%.*s", (int)(strlen(name) - cut), name);
        const json_t *known = json_object_get(index, key);
        if (!known)
            json_object_set_new_nocheck(index, key, json_integer((json_int_t)i));
        else if (strcmp(side->batches[json_integer_value(known)]->workload, batch->workload) != 0)
            json_object_set_new_nocheck(index, key, json_null());
        free(key);
    }
    return index;
}

static void match(json_t *renames, const as_side sides[AS_ARM_COUNT],
                  json_t *const workloads[AS_ARM_COUNT], json_t *matched[AS_ARM_COUNT],
                  leniency how)
{
    json_t *names[AS_ARM_COUNT];
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
        names[arm] = index_names(&sides[arm], workloads[arm], matched[arm], how);
    const char *key = NULL;
    const json_t *from = NULL;
    json_object_foreach (names[AS_BASELINE], key, from) {
        const json_t *to = json_object_get(names[AS_CANDIDATE], key);
        if (!json_is_integer(from) || !json_is_integer(to))
            continue;
        const as_batch *old = sides[AS_BASELINE].batches[json_integer_value(from)];
        const as_batch *new = sides[AS_CANDIDATE].batches[json_integer_value(to)];
        if (how.ignores_package && old->package && new->package && !sides->plan->pool)
            continue;
        json_object_set_new_nocheck(renames, old->workload, json_string_nocheck(new->workload));
        as_set_add(&matched[AS_BASELINE], old->workload);
        as_set_add(&matched[AS_CANDIDATE], new->workload);
    }
    json_decref(names[AS_BASELINE]);
    json_decref(names[AS_CANDIDATE]);
}

json_t *as_find_renames(const as_side sides[AS_ARM_COUNT], json_t *const workloads[AS_ARM_COUNT])
{
    static const leniency steps[] = {{true, false}, {false, true}, {true, true}};
    json_t *renames = json_object();
    json_t *matched[AS_ARM_COUNT] = {json_copy(workloads[AS_CANDIDATE]),
                                     json_copy(workloads[AS_BASELINE])};
    for (size_t i = 0; i < PH_LENGTH(steps); i++)
        match(renames, sides, workloads, matched, steps[i]);
    json_decref(matched[AS_BASELINE]);
    json_decref(matched[AS_CANDIDATE]);
    return renames;
}

/* A lone "BenchmarkSort/size-8" may have run on one processor, with a size of 8. */
static bool may_end_in_size(const as_side *side, const as_batch *batch)
{
    return side->count == 1 && as_has(short_name(batch), "/.*-\\d+$") &&
           !as_has(short_name(batch), "-\\d+-\\d+$");
}

void as_note_rename(as_case *c, const as_side sides[AS_ARM_COUNT],
                    const as_batch *const arms[AS_ARM_COUNT])
{
    const char *old = short_name(arms[AS_BASELINE]);
    const char *new = short_name(arms[AS_CANDIDATE]);
    const char *old_package = arms[AS_BASELINE]->package;
    const char *new_package = arms[AS_CANDIDATE]->package;
    if (!old_package != !new_package)
        as_case_note_deviation(c, "only one arm names its package.");
    else if (old_package && strcmp(old_package, new_package) != 0)
        as_case_note_deviation(c, "the arms' packages are %s and %s.", old_package, new_package);
    if (strcmp(old, new) == 0)
        return;
    as_case_note_deviation(c, "the arms ran on different numbers of processors: %s and %s.", old,
                           new);
    if (!c->plan.pool && may_end_in_size(&sides[AS_BASELINE], arms[AS_BASELINE]) &&
        may_end_in_size(&sides[AS_CANDIDATE], arms[AS_CANDIDATE]))
        as_case_note_doubt(c,
                           "%s and %s may differ in size, and no --pool says that they are one "
                           "benchmark",
                           old, new);
}

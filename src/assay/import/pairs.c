#include "assay/import/pairs.h"

#include "assay/cases/cases.h"
#include "assay/import/renames.h"
#include "assay/import/role.h"
#include "assay/import/text.h"
#include "assay/support/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    as_pairing *out;
    const as_side *sides;
    json_t *groups[AS_ARM_COUNT]; /* For each workload, the indices of its batches. */
    const as_batch *unmatched;    /* The first that has no partner. */
    ph_error *error;
} matcher;

static const char *name_of(const as_batch *batch)
{
    return *batch->workload ? batch->workload : *batch->label ? batch->label : "the samples";
}

static const as_batch *member(const as_side *side, const json_t *group, size_t index)
{
    return side->batches[json_integer_value(json_array_get(group, index))];
}

static void leave_out(matcher *m, const as_batch *batch, const char *why)
{
    char *sentence = as_format("\"%s\" %s.", name_of(batch), why);
    as_set_add(&m->out->left_out, sentence);
    free(sentence);
}

/* Groups a side's batches by workload, less those that --exclude names. */
static json_t *group_batches(matcher *m, const as_side *side)
{
    const json_t *excluded = m->sides->plan->excluded;
    bool *is_excluded = as_allocate(side->count, sizeof *is_excluded);
    for (size_t p = 0; as_list_text(excluded, p); p++) {
        as_pattern *pattern = as_pattern_compile(as_list_text(excluded, p));
        for (size_t i = 0; i < side->count; i++) {
            const char *name = name_of(side->batches[i]);
            is_excluded[i] |= as_pattern_find(pattern, (as_slice){name, strlen(name)}, NULL);
        }
        as_pattern_free(pattern);
    }
    json_t *groups = json_object();
    for (size_t i = 0; i < side->count; i++) {
        const char *workload = side->batches[i]->workload;
        if (is_excluded[i]) {
            leave_out(m, side->batches[i], "is left out by --exclude");
            continue;
        }
        if (!json_object_get(groups, workload))
            json_object_set_new_nocheck(groups, workload, json_array());
        json_array_append_new(json_object_get(groups, workload), json_integer((json_int_t)i));
    }
    free(is_excluded);
    return groups;
}

static ph_status add_pair(matcher *m, as_pair pair)
{
    if (m->out->count == AS_MOST_CASES)
        return ph_fail(m->error, PH_BAD_INPUT,
                       "the files hold over %d cases. Leave some out with --exclude.",
                       AS_MOST_CASES);
    m->out->pairs[m->out->count++] = pair;
    return PH_OK;
}

/* Names that someone typed may differ only in letter case by mistake. */
static ph_status check_spelling(const matcher *m, const as_batch *batch)
{
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT && !batch->harness; arm++) {
        const char *other = NULL;
        const json_t *group = NULL;
        json_object_foreach (m->groups[arm], other, group) {
            if (strcasecmp(other, batch->workload) == 0 && strcmp(other, batch->workload) != 0)
                return ph_fail(m->error, PH_BAD_INPUT,
                               "\"%s\" and \"%s\" may be one case. Spell them alike.",
                               batch->workload, other);
        }
    }
    return PH_OK;
}

static ph_status add_unmatched(matcher *m, const as_batch *batch, as_arm_id role, bool has_siblings)
{
    PH_TRY(check_spelling(m, batch));
    m->unmatched = m->unmatched ? m->unmatched : batch;
    if (role == AS_BASELINE)
        return add_pair(m, (as_pair){{batch, NULL}, has_siblings, 0, false});
    leave_out(m, batch, "has no baseline, and is left out");
    return PH_OK;
}

static ph_status pair_arms(matcher *m, const json_t *group)
{
    const size_t count = json_array_size(group);
    const as_batch **batches = as_allocate(count, sizeof(as_batch *));
    for (size_t i = 0; i < count; i++)
        batches[i] = member(m->sides, group, i);
    const as_batch *baseline = NULL;
    ph_status status = as_choose_baseline(&baseline, batches, count, m->sides->plan, m->error);
    for (size_t i = 0; i < count && status == PH_OK; i++) {
        if (batches[i] != baseline)
            status = add_pair(m, (as_pair){{baseline, batches[i]}, count > 2, count - 2, false});
    }
    free(batches);
    return status;
}

/* A workload's only arm counts as its baseline, unless it is known to be a candidate. */
static as_arm_id role_of_lone(const matcher *m, const as_batch *batch)
{
    bool is_candidate = !batch->command && as_role_in_name(batch->label) == AS_CANDIDATE &&
                        !as_may_reverse_role(batch->label);
    for (const as_pair *p = m->out->pairs; p < m->out->pairs + m->out->count; p++) {
        if (p->arms[AS_CANDIDATE] && strcmp(p->arms[AS_BASELINE]->label, batch->label) == 0)
            return AS_BASELINE;
        is_candidate |=
            p->arms[AS_CANDIDATE] && strcmp(p->arms[AS_CANDIDATE]->label, batch->label) == 0;
    }
    return is_candidate ? AS_CANDIDATE : AS_BASELINE;
}

static ph_status pair_within(matcher *m)
{
    const char *workload = NULL;
    const json_t *group = NULL;
    size_t largest = 0;
    json_object_foreach (m->groups[AS_BASELINE], workload, group) {
        largest = json_array_size(group) > largest ? json_array_size(group) : largest;
        if (json_array_size(group) > 1)
            PH_TRY(pair_arms(m, group));
    }
    for (as_pair *p = m->out->pairs; p < m->out->pairs + m->out->count; p++)
        p->lacks_rivals = p->rivals + 2 < largest;
    json_object_foreach (m->groups[AS_BASELINE], workload, group) {
        const as_batch *lone = member(m->sides, group, 0);
        if (json_array_size(group) == 1)
            PH_TRY(add_unmatched(m, lone, role_of_lone(m, lone), false));
    }
    return PH_OK;
}

/* Removes from the candidate's group, and returns, the batch that has this label, or any if that is
 * null. */
static const as_batch *take_partner(const matcher *m, json_t *group, const char *label)
{
    for (size_t i = 0; i < json_array_size(group); i++) {
        const as_batch *batch = member(&m->sides[AS_CANDIDATE], group, i);
        if (!label || strcmp(batch->label, label) == 0) {
            json_array_remove(group, i);
            return batch;
        }
    }
    return NULL;
}

static ph_status ask_for_pool(const matcher *m, const as_batch *batch, as_arm_id role)
{
    return ph_fail(m->error, PH_BAD_INPUT,
                   "%s ran with several configurations, and only the %s has \"%s\". If each side "
                   "is one population, add --pool.",
                   batch->workload, AS_ARM_ROLES[role], batch->label);
}

/* One batch on each side is a pair whatever their labels. Several must match by label. */
static ph_status pair_groups(matcher *m, const json_t *olds, json_t *news)
{
    const bool has_siblings = json_array_size(olds) > 1 || json_array_size(news) > 1;
    for (size_t i = 0; i < json_array_size(olds); i++) {
        const as_batch *old = member(&m->sides[AS_BASELINE], olds, i);
        const as_batch *new = take_partner(m, news, has_siblings ? old->label : NULL);
        if (!new && news && old->harness)
            return ask_for_pool(m, old, AS_BASELINE);
        PH_TRY(new ? add_pair(m, (as_pair){{old, new}, has_siblings, 0, false})
                   : add_unmatched(m, old, AS_BASELINE, has_siblings));
    }
    if (json_array_size(news) > 0 && member(&m->sides[AS_CANDIDATE], news, 0)->harness)
        return ask_for_pool(m, member(&m->sides[AS_CANDIDATE], news, 0), AS_CANDIDATE);
    return PH_OK;
}

static ph_status pair_across(matcher *m, const json_t *renames)
{
    const char *workload = NULL;
    json_t *group = NULL;
    json_object_foreach (m->groups[AS_BASELINE], workload, group) {
        const char *renamed = json_string_value(json_object_get(renames, workload));
        PH_TRY(pair_groups(m, group,
                           json_object_get(m->groups[AS_CANDIDATE], renamed ? renamed : workload)));
    }
    json_object_foreach (m->groups[AS_CANDIDATE], workload, group) {
        for (size_t i = 0; i < json_array_size(group); i++)
            PH_TRY(
                add_unmatched(m, member(&m->sides[AS_CANDIDATE], group, i), AS_CANDIDATE, false));
    }
    return PH_OK;
}

/* A round of a suite may be filtered down to a benchmark that the candidate lacks. */
static ph_status check_any_pair(const matcher *m)
{
    for (size_t i = 0; i < m->out->count; i++) {
        if (m->out->pairs[i].arms[AS_CANDIDATE] || m->sides->plan->suite)
            return PH_OK;
    }
    if (!m->unmatched)
        return ph_fail(m->error, PH_BAD_ARGUMENT, "--exclude leaves nothing to compare");
    return ph_fail(m->error, PH_BAD_INPUT, "there is nothing to compare \"%s\" with. %s",
                   name_of(m->unmatched),
                   m->sides->has_both_arms
                       ? "Give the baseline's files, then --, then the candidate's."
                   : m->unmatched->package
                       ? "If only the packages' names differ, add --pool."
                       : "Give one command on each side of --, or the same names on both.");
}

ph_status as_pair_batches(as_pairing *pairing, const as_side sides[AS_ARM_COUNT], ph_error *error)
{
    *pairing = (as_pairing){.pairs = as_allocate(AS_MOST_CASES, sizeof(as_pair))};
    matcher m = {.out = pairing, .sides = sides, .error = error};
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
        m.groups[arm] = group_batches(&m, &sides[arm]);
    json_t *renames = as_find_renames(sides, m.groups);
    ph_status status = sides->has_both_arms ? pair_within(&m) : pair_across(&m, renames);
    if (status == PH_OK)
        status = check_any_pair(&m);
    json_decref(renames);
    json_decref(m.groups[AS_BASELINE]);
    json_decref(m.groups[AS_CANDIDATE]);
    if (status != PH_OK)
        as_pairing_free(pairing);
    return status;
}

void as_pairing_free(as_pairing *pairing)
{
    free(pairing->pairs);
    json_decref(pairing->left_out);
    *pairing = (as_pairing){0};
}

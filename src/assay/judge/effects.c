#include "assay/judge/effects.h"

#include "assay/judge/service.h"
#include "assay/judge/thresholds.h"

#include <stdlib.h>
#include <string.h>

const char *const AS_EFFECT_KIND_NAMES[AS_EFFECT_KIND_COUNT] = {"alone", "left out", "interaction",
                                                                "remainder"};
const char *const AS_EFFECT_RESULT_NAMES[AS_EFFECT_RESULT_COUNT] = {
    "gain", "loss", "within the margin", "not shown", "not comparable"};

typedef struct {
    const as_case *c;
    double weights[AS_MOST_CONFIGURATIONS];
    bool is_whole; /* Only a damaged record lacks a configuration. */
} sum;

static void add_term(sum *s, as_change_set set, double weight)
{
    char *name = as_name_changes(&s->c->plan, set);
    size_t i = 0;
    while (i < as_configuration_count(s->c) &&
           strcmp(name, as_configuration_name(as_configuration_at(s->c, i))) != 0)
        i++;
    free(name);
    if (i < as_configuration_count(s->c))
        s->weights[i] += weight;
    else
        s->is_whole = false;
}

/* The difference that `set` makes on top of `base`, taken once over each change in it. */
static void add_difference(sum *s, as_change_set base, as_change_set set, double weight)
{
    for (as_change_set part = set;; part = (part - 1) & set) {
        add_term(s, base | part, __builtin_popcount(set ^ part) % 2 ? -weight : weight);
        if (part == 0)
            return;
    }
}

static sum sum_of(const as_case *c, const as_effect *effect)
{
    const as_change_set all = as_all_changes(&c->plan);
    sum s = {.c = c, .is_whole = true};
    if (effect->kind != AS_REMAINDER) {
        add_difference(&s, effect->kind == AS_LAST ? all ^ effect->changes : 0, effect->changes, 1);
        return s;
    }
    add_term(&s, all, 1);
    add_term(&s, 0, -1);
    for (as_change_set one = 1; one <= all; one *= 2)
        add_difference(&s, c->plan.ablation == AS_EACH_ALONE ? 0 : all ^ one, one, -1);
    return s;
}

static as_effect_result find_result(const as_case *c, const as_comparison *x)
{
    const size_t index = as_case_find_metric(c, as_plan_metric(&c->plan));
    if (index == AS_NO_METRIC || !as_can_decide(c, x) || as_throughput_is_offered_rate(c))
        return AS_NOT_SHOWN;
    const as_metric *metric = &c->metrics[index];
    const as_threshold margin = as_margin(c, metric->name);
    const as_answer gains = as_exceeds(x, as_improvement(metric), margin);
    const as_answer loses = as_exceeds(x, as_worsening(metric), margin);
    if (gains == AS_YES || loses == AS_YES)
        return gains == AS_YES ? AS_GAIN : AS_LOSS;
    return gains == AS_NO && loses == AS_NO ? AS_WITHIN_MARGIN : AS_NOT_SHOWN;
}

static void add(as_effects *found, as_effect_kind kind, as_change_set changes)
{
    found->effects[found->count++] = (as_effect){.kind = kind, .changes = changes};
}

static void list_effects(as_effects *found, const as_plan *plan)
{
    const as_change_set all = as_all_changes(plan);
    const int count = __builtin_popcount(all);
    if (plan->ablation == AS_FACTORIAL && count > AS_MOST_FACTORIAL_CHANGES)
        return;
    for (as_change_set one = 1; one <= all && plan->ablation != AS_EACH_LEFT_OUT; one *= 2)
        add(found, AS_ALONE, one);
    for (as_change_set one = 1; one <= all; one *= 2) {
        if (plan->ablation == AS_EACH_LEFT_OUT || (plan->ablation == AS_FACTORIAL && count > 1))
            add(found, AS_LAST, one);
    }
    if (plan->ablation != AS_FACTORIAL && count > 1)
        add(found, count == 2 && plan->ablation == AS_EACH_ALONE ? AS_INTERACTION : AS_REMAINDER,
            all);
    for (int order = 2; plan->ablation == AS_FACTORIAL && order <= count; order++) {
        for (as_change_set set = 0; set <= all; set++) {
            if (__builtin_popcount(set) == order)
                add(found, AS_INTERACTION, set);
        }
    }
}

as_effects as_find_effects(const as_case *c)
{
    as_effects found = {0};
    list_effects(&found, &c->plan);
    if (found.count == 0)
        return found;
    found.alpha = as_selection_alpha(c) / (double)found.count;
    bool is_flawed[AS_MOST_CONFIGURATIONS] = {false};
    for (size_t i = 0; i < as_configuration_count(c); i++)
        is_flawed[i] = as_judge_configuration(c, i).decision != AS_ACCEPT;
    for (as_effect *effect = found.effects; effect < found.effects + found.count; effect++) {
        sum s = sum_of(c, effect);
        for (size_t i = 0; i < as_configuration_count(c); i++)
            s.is_whole = s.is_whole && !(is_flawed[i] && s.weights[i] != 0);
        effect->comparison = as_compare_sum(c, as_plan_metric(&c->plan), s.weights, found.alpha);
        effect->result = s.is_whole ? find_result(c, &effect->comparison) : AS_NOT_COMPARABLE;
    }
    return found;
}

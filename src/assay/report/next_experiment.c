#include "assay/judge/required.h"
#include "assay/judge/stopping.h"
#include "assay/judge/thresholds.h"
#include "assay/measure/counters.h"
#include "assay/plan/options.h"
#include "assay/report/wording.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MANY_PAIRS = 100, QUIETER_FACTOR = 3 };
#define BUSY_SHARE 0.25

static void print_word(FILE *out, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_%+=:,./-";
    if (*word && !word[strspn(word, plain)]) {
        fprintf(out, " %s", word);
        return;
    }
    fputs(" '", out);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", out);
        else if (iscntrl((unsigned char)*word)) /* Keeps the command on one printable line. */
            fprintf(out, "'$'\\%03o''", (unsigned char)*word);
        else
            fputc(*word, out);
    }
    fputc('\'', out);
}

static void print_option(FILE *out, const char *name, const json_t *value)
{
    const size_t count = json_is_array(value) ? json_array_size(value) : !json_is_false(value);
    for (size_t i = 0; i < count; i++) {
        const char *text = json_is_array(value) ? as_list_text(value, i) : json_string_value(value);
        fprintf(out, " --%s", name);
        if (text)
            print_word(out, text);
    }
}

static bool is_always_measured(const char *name)
{
    static const char *const names[] = {AS_WALL,        AS_CPU,       "user",          "system",
                                        AS_MEMORY,      AS_PEAK_TIME, AS_SAMPLING_GAP, "cycles",
                                        "instructions", "IPC",        "cache-misses",  "branches",
                                        "branch-misses"};
    return as_is_among(name, names, PH_LENGTH(names));
}

static bool is_from_harness(const as_case *c)
{
    return c->plan.suite || json_object_get(c->conditions, AS_HARNESS);
}

/* An imported or a required metric may be one that a run of this plan would not yield. */
static as_finding with_source(as_finding finding, const as_case *c, const char *name)
{
    const as_plan *plan = &c->plan;
    as_event event;
    if (is_from_harness(c) || is_always_measured(name) || as_plan_extracts(plan, name) ||
        as_is_requirement_word(name) ||
        (c->is_paired && as_case_find_metric(c, name) != AS_NO_METRIC))
        return finding;
    if (as_event_find(&event, name))
        return as_with_option(finding, "events", "%s", name);
    if (strcmp(name, AS_WALL_PER_WORK) == 0)
        return plan->work ? finding
                          : as_with_option(as_with_option(finding, "extract", "work=REGEX"), "work",
                                           "work");
    if (strcmp(name, AS_PHASE) == 0)
        return plan->phase ? finding : as_with_option(finding, "phase", "SPAN");
    if (strncmp(name, AS_OPERATION, strlen(AS_OPERATION)) == 0)
        return plan->operation ? finding : as_with_option(finding, "operation", "SPAN");
    return as_with_option(finding, "extract", "%.60s=REGEX", name);
}

/* perf's files name the counter `cycles` as cycles:u, or the like. */
static as_finding with_judged_source(as_finding finding, const as_case *c)
{
    const char *metric = as_plan_metric(&c->plan);
    char *stem = as_format("%.*s", (int)strcspn(metric, ":"), metric);
    const bool is_qualified = strchr(metric, ':') && as_event_find(&(as_event){0}, stem);
    finding = is_qualified ? as_with_option(finding, "metric", "%s", stem)
                           : with_source(finding, c, metric);
    free(stem);
    return finding;
}

/* Wall time includes waiting for a core and for I/O. These do not, and so can be far steadier. Each
 * stands for wall time only where the run computes for most of it. */
static as_finding with_quieter_metric(as_finding finding, const as_case *c)
{
    static const char *const of_process[] = {AS_CPU, "instructions", NULL};
    static const char *const of_google_benchmark[] = {"cpu_time", NULL};
    const char *judged = as_plan_metric(&c->plan);
    const char *const *names = strcmp(judged, AS_WALL) == 0       ? of_process
                               : strcmp(judged, "real_time") == 0 ? of_google_benchmark
                                                                  : NULL;
    const size_t pairs = finding.remedy.pairs;
    if (!names || pairs < MANY_PAIRS || as_plan_claims_memory(&c->plan) ||
        c->plan.margin.amount + c->plan.tolerance.amount > 0 ||
        !(as_case_mean(c, AS_BASELINE, names[0]) >
          BUSY_SHARE * as_case_mean(c, AS_BASELINE, judged)))
        return finding;
    const bool is_gate = c->plan.claim == AS_CLAIM_NO_REGRESSION;
    for (; *names; names++) {
        const size_t metric = as_case_find_metric(c, *names);
        const size_t needed =
            metric == AS_NO_METRIC
                ? pairs
                : as_pairs_to_decide(c, metric, is_gate ? AS_RISE : AS_FALL,
                                     (is_gate ? as_tolerance : as_margin)(c, *names));
        const as_comparison x = as_case_compare(c, metric, AS_ALPHA);
        if (!as_can_decide(c, &x) || needed > pairs / QUIETER_FACTOR)
            continue;
        char advice[200];
        snprintf(advice, sizeof advice,
                 "%s is steadier than %s here, which would need about %zu pairs. It "
                 "leaves out waiting, so use it only if the change is in computation",
                 *names, judged, pairs);
        finding.remedy.pairs = needed;
        return as_with_advice(as_with_option(finding, "metric", "%s", *names), advice);
    }
    return finding;
}

static as_remedy complete_remedy(const as_verdict *verdict)
{
    const as_case *c = verdict->deciding;
    as_finding finding = with_judged_source(with_quieter_metric(verdict->finding, c), c);
    json_t *names = as_split_list(c->plan.required);
    for (size_t i = 0; as_list_text(c->plan.quality, i); i++) {
        const char *declaration = as_list_text(c->plan.quality, i);
        json_array_append_new(names, json_stringn(declaration, strcspn(declaration, "=")));
    }
    json_array_extend(names, (json_t *)c->plan.higher_is_better);
    json_array_extend(names, (json_t *)c->plan.lower_is_better);
    if (c->plan.work)
        json_array_append_new(names, json_string(c->plan.work));
    for (size_t i = 0; as_list_text(names, i); i++)
        finding = with_source(finding, c, as_list_text(names, i));
    json_decref(names);
    /* A suite that runs until it is decided gives each benchmark the pairs that it needs. */
    if (is_from_harness(c) && !c->plan.suite)
        finding.remedy.pairs = 0;
    if (finding.remedy.pairs > 0 && as_tally_arm(&c->arms[AS_BASELINE]).short_of_resources > 0)
        finding.remedy.pairs = ph_max(finding.remedy.pairs, AS_RELIABLE_RUNS);
    return finding.remedy;
}

/* A live run knows a direction only if it is told, where an import knows it from the unit. */
static void declare_direction(json_t *options, const as_case *c)
{
    const char *name = as_plan_metric(&c->plan);
    const size_t metric = as_case_find_metric(c, name);
    if (metric != AS_NO_METRIC && as_is_higher_better(&c->metrics[metric]) &&
        !is_always_measured(name) && !is_from_harness(c) &&
        (!as_plan_is_service(&c->plan) || as_plan_extracts(&c->plan, name)) &&
        !as_list_has(c->plan.higher_is_better, name))
        as_option_add(options, as_option_find("higher-is-better"), name);
}

static void drop_unsuitable(json_t *options)
{
    static const char *const of_results[] = {"rows", "unit", "pool", "exclude"};
    static const char *const of_process[] = {"name", "ignore-lines", "ignore-output"};
    const bool is_suite =
        json_object_get(options, "suite") || json_object_get(options, "suite-file");
    for (size_t i = 0; i < (is_suite ? PH_LENGTH(of_process) : PH_LENGTH(of_results)); i++)
        json_object_del(options, (is_suite ? of_process : of_results)[i]);
}

static json_t *revise_options(const as_case *c, const as_remedy *remedy)
{
    json_t *options = json_deep_copy(c->options);
    json_object_update_new(options, json_deep_copy(c->amendments));
    json_object_del(options, "seed");
    json_object_del(options, "stated");
    json_object_del(options, "same-conditions");
    json_object_del(options, "hardware");
    json_object_del(options, "assumption");
    if (remedy->pairs > 0) {
        json_object_del(options, "max-time");
        json_object_set_new(options, "runs", json_sprintf("%zu", remedy->pairs));
    }
    for (const as_addition *a = remedy->additions; a < remedy->additions + remedy->addition_count;
         a++)
        as_option_add(options, as_option_find(a->option), a->value);
    if (json_object_get(options, "plausible"))
        json_object_del(options, "implausible");
    declare_direction(options, c);
    if (is_from_harness(c) && !c->plan.suite)
        as_option_add(options, as_option_find("suite"), "");
    drop_unsuitable(options);
    return options;
}

static const char *binding_of(const as_case *step)
{
    const char *binding = json_string_value(json_object_get(step->conditions, AS_SWEEP_STEP));
    return binding && strchr(binding, '=') ? binding : "NAME=VALUE";
}

static void print_sweep(FILE *out, const as_case *const steps[2])
{
    const int length = (int)strcspn(binding_of(steps[0]), "=");
    char *name = as_format("%.*s", length, binding_of(steps[0]));
    char *values = NULL;
    size_t size = 0;
    FILE *list = as_must(open_memstream(&values, &size));
    for (size_t i = 0; i < 2; i++) {
        for (const char *next = strchr(binding_of(steps[i]), '=') + 1; *next; next++)
            fprintf(list, *next == ',' ? "\\%c" : "%c", *next);
        fputs(i == 0 ? "," : "", list);
    }
    fclose(list);
    fputs(" --sweep", out);
    print_word(out, name);
    print_word(out, as_must(values));
    free(name);
    free(values);
}

static double estimate_seconds(const as_case *c, const as_remedy *remedy)
{
    const size_t pairs = remedy->pairs ? remedy->pairs : as_fewest_pairs(c);
    return (double)(pairs + c->plan.warmup) * as_case_pair_seconds(c);
}

as_proposal as_next_experiment(const as_case *c, const as_verdict *verdict)
{
    if (verdict->finding.decision != AS_UNPROVEN || verdict->is_unfinished)
        return (as_proposal){0};
    /* The deciding step alone would hide a slowdown in the step below it. */
    const bool needs_sweep = verdict->timed && verdict->timed != verdict->deciding;
    const as_case *model = needs_sweep ? c : verdict->deciding;
    const char *const *commands = model->plan.command;
    as_proposal proposal = {.remedy = complete_remedy(verdict)};
    proposal.seconds = estimate_seconds(verdict->deciding, &proposal.remedy) +
                       (needs_sweep ? estimate_seconds(verdict->timed, &proposal.remedy) : 0);
    size_t size = 0;
    FILE *out = as_must(open_memstream(&proposal.command, &size));
    json_t *options = revise_options(model, &proposal.remedy);
    const bool scales = as_plan_scales(&c->plan) && c->plan.shared_command;
    const unsigned places = AS_WHEN_RUNNING | (scales ? AS_WHEN_SCALING : AS_WHEN_COMPARING);
    /* These two counts decide, and options such as --setup are filled in for them. */
    if (scales)
        json_object_set_new(
            options, "workers",
            json_sprintf("%s,%s", c->plan.variant[AS_BASELINE], c->plan.variant[AS_CANDIDATE]));
    fputs(scales ? "assay scale" : "assay compare", out);
    for (const as_option *option = AS_OPTIONS; option->name; option++) {
        if (option->places & places && json_object_get(options, option->name))
            print_option(out, option->name, json_object_get(options, option->name));
    }
    if (needs_sweep)
        print_sweep(out, (const as_case *[]){verdict->timed, verdict->deciding});
    print_word(out, scales                  ? c->plan.shared_command
                    : commands[AS_BASELINE] ? commands[AS_BASELINE]
                                            : "BASELINE");
    if (!model->plan.git && !scales)
        print_word(out, commands[AS_CANDIDATE] ? commands[AS_CANDIDATE] : "CANDIDATE");
    json_decref(options);
    fclose(out);
    as_must(proposal.command);
    return proposal;
}

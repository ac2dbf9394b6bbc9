/* Where one arm spends its CPU time, or which functions differ between two. */
#include "assay/profile/change.h"
#include "assay/profile/view.h"
#include "assay/report/compose.h"
#include "assay/report/flame.h"
#include "assay/support/fields.h"
#include "assay/support/units.h"

#include <stdlib.h>
#include <string.h>

/* The share of samples with some flaw from which it is worth a warning. */
#define NOTABLE_SHARE 0.1

enum { SUMMARY_ROWS = 12, DETAIL_ROWS = 50, SUMMARY_NAME_BYTES = 48, FEW_SAMPLES = 200 };

static const json_t *view_of(const as_case *c, as_arm_id arm)
{
    return c->arms[arm].views[AS_PROFILE_VIEW];
}

static bool has_profile(const as_case *c, as_arm_id arm)
{
    return !as_why_no_profile(view_of(c, arm));
}

static const char *title_of(const as_case *c, as_arm_id arm)
{
    if (as_is_single_arm(c))
        return "The profile";
    return arm == AS_BASELINE ? "The baseline's profile" : "The candidate's profile";
}

/* In a summary, a long name gives up its middle, since its end tells most. */
static const char *fit_name(as_shown *room, const as_document *document, const char *name)
{
    if (document->depth != AS_SUMMARY || strlen(name) <= SUMMARY_NAME_BYTES)
        return name;
    int head = SUMMARY_NAME_BYTES / 3;
    const char *tail = name + strlen(name) - (SUMMARY_NAME_BYTES - head - 3);
    while (head > 0 && (name[head] & 0xc0) == 0x80)
        head--;
    while ((*tail & 0xc0) == 0x80)
        tail++;
    snprintf(room->text, sizeof room->text, "%.*s...%.32s", head, name, tail);
    return room->text;
}

static size_t most_rows(const as_document *document)
{
    return document->depth == AS_SUMMARY ? SUMMARY_ROWS : DETAIL_ROWS;
}

static void add_ranking(as_document *document, const json_t *view)
{
    const json_t *functions = json_object_get(view, "functions");
    const double samples = as_number_in(view, "samples");
    AS_ROW(document, "Function", "Self", "Total", "Samples", "Self time", "Object");
    for (size_t i = 0; i < json_array_size(functions) && i < most_rows(document); i++) {
        const json_t *function = json_array_get(functions, i);
        const double self = as_number_in(function, "self_samples");
        as_shown name;
        char count[32];
        snprintf(count, sizeof count, "%.0f", self);
        AS_ROW(document, fit_name(&name, document, as_text_in(function, "name")),
               as_show_percent(self / samples).text,
               as_show_percent(as_number_in(function, "total_samples") / samples).text, count,
               as_show(self * as_seconds_per_sample(view), AS_SECONDS).text,
               as_text_in(function, "object"));
    }
}

static double whole_seconds(const json_t *view)
{
    return as_number_in(view, "samples") * as_seconds_per_sample(view);
}

static void add_method(as_document *document, const as_case *c, as_arm_id arm)
{
    const json_t *view = view_of(c, arm);
    const double runs = as_number_in(view, "runs");
    as_add_block(document, AS_TEXT,
                 "%s has %.0f samples from %.0f run%s under perf, which stand for %s of CPU time "
                 "in each (estimated). Stacks were read from %s.",
                 title_of(c, arm), as_number_in(view, "samples"), runs, runs == 1 ? "" : "s",
                 as_show(whole_seconds(view), AS_SECONDS).text,
                 strcmp(as_text_in(view, "unwinding"), "fp") == 0 ? "frame pointers"
                                                                  : "unwind tables");
}

static void add_flaw(as_document *document, const char *title, double share, const char *flaw)
{
    if (share >= NOTABLE_SHARE)
        as_add_block(document, AS_TEXT, "%s: %s of samples %s.", title, as_show_percent(share).text,
                     flaw);
}

static void add_flaws(as_document *document, const as_case *c, as_arm_id arm)
{
    const json_t *view = view_of(c, arm);
    const char *title = title_of(c, arm);
    const double samples = as_number_in(view, "samples");
    const double lost = as_number_in(view, "lost_samples");
    add_flaw(document, title, as_number_in(view, "unnamed_samples") / samples,
             "are in code with no symbols. Use a build that is not stripped, or install its debug "
             "package");
    add_flaw(document, title, as_number_in(view, "shallow_samples") / samples,
             "have shallow stacks, with no caller, so totals and the flame graph understate "
             "callers. Build with -g -fno-omit-frame-pointer");
    add_flaw(document, title, lost / (lost + samples),
             "were lost, and times are scaled up for them. Use an idle machine, or raise "
             "the limit on locked memory (ulimit -l)");
    if (samples < FEW_SAMPLES)
        as_add_block(document, AS_TEXT,
                     "%s has few samples, so its shares are rough. Give the command more work.",
                     title);
}

static as_shown show_own_time(const as_case *c, const as_time_change *change, as_arm_id arm)
{
    as_shown shown = {"not seen"};
    if (change->seconds[arm] > 0)
        snprintf(shown.text, sizeof shown.text, "%.30s (%.20s)",
                 as_show(change->seconds[arm], AS_SECONDS).text,
                 as_show_percent(change->seconds[arm] / whole_seconds(view_of(c, arm))).text);
    return shown;
}

static void add_changes(as_document *document, const as_case *c)
{
    size_t count = 0;
    as_time_change *changes = as_compare_functions(c, &count);
    size_t changed = 0;
    for (const as_time_change *change = changes; change < changes + count; change++) {
        if (!as_is_beyond_noise(change) || changed++ >= most_rows(document))
            continue;
        as_shown name;
        if (changed == 1)
            AS_ROW(document, "Self time in a run", "Baseline", "Candidate", "Change", "Error");
        AS_ROW(document, fit_name(&name, document, change->name),
               show_own_time(c, change, AS_BASELINE).text,
               show_own_time(c, change, AS_CANDIDATE).text,
               as_show_change(as_seconds_added(change), AS_SECONDS).text,
               as_show(change->error, AS_SECONDS).text);
    }
    as_add_block(document, AS_TEXT,
                 "Functions that changed by more than the error of sampling and the variation "
                 "between runs: %zu of %zu%s.",
                 changed, count, changed > most_rows(document) ? ", the largest shown" : "");
    free(changes);
}

static void add_absences(as_document *document, const as_case *c)
{
    const char *before = as_why_no_profile(view_of(c, AS_BASELINE));
    const char *after = as_is_single_arm(c) ? NULL : as_why_no_profile(view_of(c, AS_CANDIDATE));
    if (before && after && strcmp(before, after) == 0) {
        as_add_block(document, AS_TEXT, "The profiles were not measured: %s.", before);
        return;
    }
    if (before)
        as_add_block(document, AS_TEXT, "%s was not measured: %s.", title_of(c, AS_BASELINE),
                     before);
    if (after)
        as_add_block(document, AS_TEXT, "%s was not measured: %s.", title_of(c, AS_CANDIDATE),
                     after);
}

void as_add_profile_summary(as_document *document, const as_case *c)
{
    if (!view_of(c, AS_BASELINE) && !view_of(c, AS_CANDIDATE))
        return;
    add_absences(document, c);
    const bool has_both = has_profile(c, AS_BASELINE) && has_profile(c, AS_CANDIDATE);
    bool is_user_only = false;
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (!has_profile(c, arm))
            continue;
        add_method(document, c, arm);
        if (!has_both)
            add_ranking(document, view_of(c, arm));
        add_flaws(document, c, arm);
        is_user_only |= json_is_true(json_object_get(view_of(c, arm), "user_only"));
    }
    if (has_both)
        add_changes(document, c);
    if (is_user_only)
        as_add_block(document, AS_TEXT,
                     "Time in the kernel was not sampled. `sysctl kernel.perf_event_paranoid=1` "
                     "allows that.");
    if (has_profile(c, AS_BASELINE) || has_profile(c, AS_CANDIDATE))
        as_add_block(document, AS_TEXT,
                     "A profile locates work, and proves no gain. It does not see time spent "
                     "waiting.");
}

void as_add_profile_details(as_document *document, const as_case *c)
{
    if (!has_profile(c, AS_BASELINE) && !has_profile(c, AS_CANDIDATE))
        return;
    as_add_block(document, AS_HEADING, "Where CPU time goes");
    as_add_plots(document, as_draw_flames, c, NULL);
    if (has_profile(c, AS_BASELINE) && has_profile(c, AS_CANDIDATE))
        add_changes(document, c);
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (!has_profile(c, arm))
            continue;
        as_add_block(document, AS_TEXT, "%s, by each function's own time:", title_of(c, arm));
        add_ranking(document, view_of(c, arm));
    }
}

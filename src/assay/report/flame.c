#include "assay/report/flame.h"

#include "assay/profile/change.h"
#include "assay/profile/view.h"
#include "assay/report/html.h"
#include "assay/support/alloc.h"
#include "assay/support/fields.h"
#include "assay/support/units.h"
#include "base/integer.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* In the units of the picture, which are about a pixel. */
#define NARROWEST_BOX 0.5
#define LETTER_WIDTH 7.3
enum { WIDTH = 1024, ROW_HEIGHT = 17, TEXT_MARGIN = 3, FEWEST_LETTERS = 4 };

typedef struct {
    FILE *out;
    const as_case *c;
    as_call *root;
    bool is_differential;
    as_profile_noise noise; /* If differential. */
    double full_seconds;    /* The time that fills the width. */
} flames;

static const json_t *view_of(const flames *f, as_arm_id arm)
{
    return f->c->arms[arm].views[AS_PROFILE_VIEW];
}

static double seconds_in(const flames *f, const as_call *call, as_arm_id arm)
{
    return call->samples[arm] * as_seconds_per_sample(view_of(f, arm));
}

static double width_of(const flames *f, const as_call *call, as_arm_id arm)
{
    return WIDTH * fmin(1, seconds_in(f, call, arm) / f->full_seconds);
}

/* A name that is longer than `letters` ends in dots. */
static void print_name(FILE *out, const char *name, size_t letters)
{
    const bool is_cut = strlen(name) > letters;
    size_t length = is_cut ? letters - 2 : strlen(name);
    while (length > 0 && (name[length] & 0xc0) == 0x80)
        length--;
    char *text = as_format("%.*s%s", (int)length, name, is_cut ? ".." : "");
    ph_make_printable(text);
    as_print_html_text(out, text);
    free(text);
}

static bool is_recursive(const as_call *call)
{
    const as_call *caller = call->caller;
    while (caller && strcmp(caller->name, call->name) != 0)
        caller = caller->caller;
    return caller != NULL;
}

/* A stack that lost its outer frames lands elsewhere in the tree, which can pass for a change. So
 * the function must also have changed, in the same direction, over all its callers. */
static bool has_changed(const flames *f, const as_call *call)
{
    const as_time_change here = as_weigh_change(&f->noise, call->name, call->samples);
    if (!as_is_beyond_noise(&here))
        return false;
    double samples[AS_ARM_COUNT] = {0};
    for (const as_call *other = f->root; other; other = as_next_call(other)) {
        if (strcmp(other->name, call->name) != 0 || is_recursive(other))
            continue;
        for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++)
            samples[arm] += other->samples[arm];
    }
    const as_time_change overall = as_weigh_change(&f->noise, call->name, samples);
    return as_is_beyond_noise(&overall) && as_seconds_added(&here) * as_seconds_added(&overall) > 0;
}

static void print_title(const flames *f, const as_call *call, as_arm_id arm)
{
    fputs("<title>", f->out);
    print_name(f->out, call->name, SIZE_MAX);
    if (f->is_differential) {
        const as_time_change change = as_weigh_change(&f->noise, call->name, call->samples);
        fprintf(f->out, ": from %s to %s a run, %s", as_show(change.seconds[0], AS_SECONDS).text,
                as_show(change.seconds[1], AS_SECONDS).text,
                has_changed(f, call) ? "beyond noise" : "no clear change");
    } else {
        fprintf(f->out, ": %s a run, %s, %.0f samples",
                as_show(seconds_in(f, call, arm), AS_SECONDS).text,
                as_show_percent(call->samples[arm] / f->root->samples[arm]).text,
                call->samples[arm]);
    }
    fputs("</title>", f->out);
}

/* Every colour is light, for black text on either theme. */
static void print_colour(const flames *f, const as_call *call)
{
    if (!f->is_differential) {
        unsigned hash = 0;
        for (const char *letter = call->name; *letter; letter++)
            hash = 31 * hash + (unsigned char)*letter;
        fprintf(f->out, "hsl(%u,85%%,68%%)", 15 + hash % 35);
        return;
    }
    const as_time_change change = as_weigh_change(&f->noise, call->name, call->samples);
    const double part = as_seconds_added(&change) / fmax(change.seconds[0], change.seconds[1]);
    if (has_changed(f, call))
        fprintf(f->out, "hsl(%d,85%%,%.0f%%)", part > 0 ? 5 : 215, 86 - 22 * fabs(part));
    else
        fputs("#d4d4d4", f->out);
}

static void print_box(const flames *f, const as_call *call, as_arm_id arm, double x, size_t y)
{
    const double width = width_of(f, call, arm);
    fputs("<g>", f->out);
    print_title(f, call, arm);
    fprintf(f->out, "<rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" rx=\"2\" fill=\"", x,
            y, fmax(NARROWEST_BOX, width - NARROWEST_BOX), ROW_HEIGHT - 1);
    print_colour(f, call);
    fputs("\"/>", f->out);
    const double letters = (width - 2 * TEXT_MARGIN) / LETTER_WIDTH;
    if (letters >= FEWEST_LETTERS) {
        fprintf(f->out, "<text x=\"%.1f\" y=\"%zu\">", x + TEXT_MARGIN, y + ROW_HEIGHT - 5);
        print_name(f->out, call->name, (size_t)letters);
        fputs("</text>", f->out);
    }
    fputs("</g>\n", f->out);
}

static void print_caption(const flames *f, as_arm_id arm)
{
    fputs("<figcaption>", f->out);
    if (f->is_differential)
        fprintf(f->out,
                "Differential flame graph, with the %s's widths: blue takes less CPU time in the "
                "candidate, red more, and grey shows no clear change",
                AS_ARM_ROLES[arm]);
    else
        fprintf(f->out, "Flame graph%s%s: width is CPU time, and callers are below",
                as_is_single_arm(f->c) ? "" : " of the ",
                as_is_single_arm(f->c) ? "" : AS_ARM_ROLES[arm]);
    fputs("</figcaption>", f->out);
}

static void print_graph(const flames *f, as_arm_id arm)
{
    size_t deepest = 0;
    for (const as_call *call = f->root; call; call = as_next_call(call)) {
        if (width_of(f, call, arm) >= NARROWEST_BOX)
            deepest = ph_max(deepest, call->depth);
    }
    fputs("<figure class=\"wide\">", f->out);
    print_caption(f, arm);
    fprintf(f->out,
            "<svg viewBox=\"0 0 %d %zu\" role=\"img\" aria-label=\"Flame graph\" color=\"#000\" "
            "font-family=\"monospace\">\n",
            WIDTH, (deepest + 1) * ROW_HEIGHT);
    double next_x[AS_DEEPEST_STACK + 2] = {0};
    for (const as_call *call = f->root; call; call = as_next_call(call)) {
        const double x = next_x[call->depth];
        next_x[call->depth + 1] = x;
        next_x[call->depth] += width_of(f, call, arm);
        if (width_of(f, call, arm) >= NARROWEST_BOX)
            print_box(f, call, arm, x, (deepest - call->depth) * ROW_HEIGHT);
    }
    as_end_figure(f->out, "Each box is a function, on top of its caller. A wide box with little "
                          "above it is where the time goes.");
}

void as_draw_flames(FILE *out, const as_case *c, const as_verdict *verdict)
{
    (void)verdict;
    flames f = {.out = out, .c = c, .root = as_call_tree_create(), .is_differential = true};
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (as_why_no_profile(view_of(&f, arm))) {
            f.is_differential = false;
            continue;
        }
        f.root->samples[arm] = as_number_in(view_of(&f, arm), "samples");
        f.full_seconds = fmax(f.full_seconds, seconds_in(&f, f.root, arm));
        as_call_tree_merge(f.root, arm, json_object_get(view_of(&f, arm), "calls"));
    }
    size_t count = 1;
    for (const as_call *call = as_next_call(f.root); call; call = as_next_call(call))
        count++;
    if (f.is_differential)
        f.noise = as_find_profile_noise(c, count);
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT; arm++) {
        if (f.root->samples[arm] > 0)
            print_graph(&f, arm);
    }
    as_call_tree_free(f.root);
}

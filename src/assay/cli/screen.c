#include "assay/cli/screen.h"

#include "assay/judge/stopping.h"
#include "assay/judge/verdict.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"
#include "base/integer.h"
#include "base/streams.h"
#include "base/timeline.h"

#include <math.h>
#include <stdlib.h>
#include <sys/ioctl.h>

#define TERMINAL_INTERVAL 0.25
#define LOG_INTERVAL 30.0

enum { WIDEST = 100 };

size_t as_screen_width(FILE *stream)
{
    struct winsize size = {0};
    const bool is_known = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return is_known ? ph_min(size.ws_col, WIDEST) : WIDEST;
}

as_display as_display_open(void)
{
    const bool is_terminal = ph_can_draw_progress();
    return (as_display){is_terminal, is_terminal ? 0 : ph_monotonic_seconds() + LOG_INTERVAL};
}

void as_display_close(const as_display *display)
{
    fputs(display->is_terminal ? PH_ERASE_LINE : "", stderr);
}

static void describe_progress(FILE *out, const as_case *c, size_t pairs, double seconds)
{
    const char *noun = c->is_paired ? "pair" : "run";
    if (pairs == 0) {
        fprintf(out, "%sthe first %s", c->plan.warmup ? "warming up, then " : "running ", noun);
        return;
    }
    fprintf(out, "%zu %s%s in %s", pairs, noun, pairs == 1 ? "" : "s",
            as_show_duration(seconds).text);
    if (!c->is_paired)
        return;
    const size_t fewest = as_fewest_pairs(c);
    const double left = pairs < fewest ? seconds / (double)pairs * (double)(fewest - pairs)
                                       : as_time_budget(c) - seconds;
    const as_comparison x =
        as_case_compare(c, as_case_find_metric(c, as_plan_metric(&c->plan)), AS_ALPHA);
    if (pairs < fewest || !c->plan.runs)
        fprintf(out, ", %s %s more", pairs < fewest ? "about" : "undecided, at most",
                as_show_duration(left).text);
    if (isfinite(x.ratio.low + x.ratio.high))
        fprintf(out, "; %s to %s", as_show_percent_change(x.ratio.low - 1).text,
                as_show_percent_change(x.ratio.high - 1).text);
}

/* A line that wraps could not be erased. No character takes more columns than bytes. */
static void cut_to_fit(char *text, size_t width)
{
    size_t length = strnlen(text, width - 1);
    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    text[length] = '\0';
}

static bool is_due(const as_display *d)
{
    return ph_monotonic_seconds() >= d->next_draw;
}

/* Frees the text. */
static void draw(as_display *d, char *text)
{
    d->next_draw = ph_monotonic_seconds() + (d->is_terminal ? TERMINAL_INTERVAL : LOG_INTERVAL);
    ph_error printable;
    ph_error_set(&printable, "%s", text);
    free(text);
    if (d->is_terminal)
        cut_to_fit(printable.message, as_screen_width(stderr));
    fprintf(stderr, "%s%s%s", d->is_terminal ? PH_ERASE_LINE : "assay: ", printable.message,
            d->is_terminal ? "" : "\n");
}

void as_display_progress(void *user, const as_case *c, double seconds)
{
    as_display *d = user;
    const size_t pairs =
        c->is_paired ? as_case_pairs(c) : c->arms[c->plan.command[AS_CANDIDATE] != NULL].count;
    if (!is_due(d) && (pairs > 0 || !d->is_terminal))
        return;
    char *text = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&text, &size));
    describe_progress(out, c, pairs, seconds);
    if (c->plan.name)
        fprintf(out, " (%s)", c->plan.name);
    fclose(out);
    draw(d, as_must(text));
}

void as_display_suite_progress(void *user, size_t rounds, size_t undecided, size_t cases,
                               double seconds)
{
    if (is_due(user))
        draw(user,
             as_format("%zu pair%s in %s; %zu of %zu benchmarks need more", rounds,
                       rounds == 1 ? "" : "s", as_show_duration(seconds).text, undecided, cases));
}

void as_display_notice(void *user, const char *text)
{
    ph_error printable;
    ph_error_set(&printable, "%s", text);
    fprintf(stderr, "%sassay: %s\n", ((const as_display *)user)->is_terminal ? PH_ERASE_LINE : "",
            printable.message);
}

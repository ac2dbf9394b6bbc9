#include "assay/report/trace.h"

#include "assay/report/html.h"
#include "assay/support/alloc.h"
#include "assay/support/fields.h"
#include "base/integer.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 1000, LEFT = 130, RIGHT = 40, TOP = 30, BOTTOM = 24, ROW = 26, BAR = 20 };
enum { LETTER = 7, MOST_TICKS = 8 };

/* All are light, so that black text reads on them in either colour scheme. */
static const struct {
    const char *kind;
    const char *colour;
} COLOURS[] = {{"unspecified", "#b9c7da"}, {"arithmetic", "#7fb2f0"}, {"copy", "#8fd19e"},
               {"memory", "#f2cf66"},      {"transfer", "#cfa6e8"},   {"waiting", "#e6e6e6"}};

#define CRITICAL_MARK "stroke=\"#d62728\" stroke-width=\"2\""

static const char *colour_of(const char *kind)
{
    for (size_t i = 0; kind && i < PH_LENGTH(COLOURS); i++) {
        if (strcmp(COLOURS[i].kind, kind) == 0)
            return COLOURS[i].colour;
    }
    return COLOURS[0].colour;
}

/* At most `letters` characters of a name. */
static void print_name(FILE *out, const char *name, size_t letters)
{
    char *text = as_copy(name);
    char *end = text;
    for (; *end && (letters > 0 || (*end & 0xc0) == 0x80); end++)
        letters -= (*end & 0xc0) != 0x80;
    const bool is_cut = *end != '\0';
    *end = '\0';
    ph_make_printable(text);
    as_print_html_text(out, text);
    fputs(is_cut ? "&#8230;" : "", out);
    free(text);
}

static double x_at(double seconds, double longest)
{
    return LEFT + (WIDTH - LEFT - RIGHT) * fmin(1, fmax(0, seconds / longest));
}

static void print_bar(FILE *out, const json_t *bar, size_t y, double longest)
{
    enum { START, END, NAME, KIND, IS_CRITICAL, PIECES };
    const char *name = as_list_text(bar, NAME);
    const double left = x_at(as_number_at(bar, START), longest);
    const double width = fmax(0.5, x_at(as_number_at(bar, END), longest) - left);
    if (!name)
        return;
    fprintf(out, "<g><title>");
    print_name(out, name, SIZE_MAX);
    fprintf(out, "%s: %s from %s</title>", as_number_at(bar, PIECES) > 1 ? " and others" : "",
            as_show(as_number_at(bar, END) - as_number_at(bar, START), AS_SECONDS).text,
            as_show(as_number_at(bar, START), AS_SECONDS).text);
    fprintf(out,
            "<rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" fill=\"%s\" stroke=\"#555\" "
            "stroke-width=\".3\"/>",
            left, y, width, BAR, colour_of(as_list_text(bar, KIND)));
    if (json_is_true(json_array_get(bar, IS_CRITICAL)))
        fprintf(out, "<path d=\"M%.1f %zuh%.1f\" " CRITICAL_MARK "/>", left, y + BAR + 1, width);
    if (width >= 4 * LETTER) {
        fprintf(out, "<text x=\"%.1f\" y=\"%zu\" color=\"#000\">", left + 3, y + 14);
        print_name(out, name, (size_t)(width / LETTER) - 1);
        fputs("</text>", out);
    }
    fputs("</g>", out);
}

static void print_axis(FILE *out, size_t bottom, double longest)
{
    const double decade = pow(10, floor(log10(longest / MOST_TICKS)));
    const double least = longest / MOST_TICKS / decade;
    const double step = decade * (least <= 2 ? 2 : least <= 5 ? 5 : 10);
    for (int i = 0; i <= MOST_TICKS && i * step <= longest; i++) {
        const double x = x_at(i * step, longest);
        fprintf(out, "<path class=\"grid\" d=\"M%.1f %dV%zu\"/>", x, TOP - 4, bottom);
        fprintf(out, "<text x=\"%.1f\" y=\"%zu\" text-anchor=\"middle\">%s</text>", x, bottom + 14,
                as_show(i * step, AS_SECONDS).text);
    }
}

static void print_legend(FILE *out)
{
    size_t x = LEFT;
    for (size_t i = 0; i < PH_LENGTH(COLOURS); i++) {
        fprintf(out, "<rect x=\"%zu\" y=\"6\" width=\"12\" height=\"12\" fill=\"%s\"/>", x,
                COLOURS[i].colour);
        fprintf(out, "<text x=\"%zu\" y=\"16\">%s</text>", x + 16, COLOURS[i].kind);
        x += 32 + LETTER * strlen(COLOURS[i].kind);
    }
    fprintf(out, "<path d=\"M%zu 12h16\" " CRITICAL_MARK "/>", x);
    fprintf(out, "<text x=\"%zu\" y=\"16\">on the critical path</text>", x + 20);
}

static void print_timeline(FILE *out, const json_t *view, const char *subject, double longest)
{
    const json_t *rows = json_object_get(view, "timeline");
    const size_t count = json_array_size(rows);
    if (count == 0)
        return;
    fprintf(out, "<figure class=\"wide\"><figcaption>Timeline of the %s", subject);
    if (as_number_in(view, "tracks") >= (double)count)
        fprintf(out, ": the busiest %zu of %s threads", count - 1,
                as_show(as_number_in(view, "tracks"), "").text);
    fprintf(out, "</figcaption><svg role=\"img\" viewBox=\"0 0 %d %zu\">", WIDTH,
            TOP + ROW * count + BOTTOM);
    print_legend(out);
    print_axis(out, TOP + ROW * count, longest);
    for (size_t i = 0; i < count; i++) {
        const json_t *bars = json_object_get(json_array_get(rows, i), "bars");
        fprintf(out, "<text x=\"%d\" y=\"%zu\" text-anchor=\"end\">", LEFT - 6, TOP + ROW * i + 14);
        print_name(out, as_text_in(json_array_get(rows, i), "name"), LEFT / LETTER - 2);
        fputs("</text>", out);
        for (size_t j = 0; j < json_array_size(bars); j++)
            print_bar(out, json_array_get(bars, j), TOP + ROW * i, longest);
    }
    as_end_figure(out, "Time runs to the right, and each bar is a span. Only a shorter critical "
                       "path makes the run end sooner.");
}

void as_draw_timelines(FILE *out, const as_case *c, const as_verdict *verdict)
{
    (void)verdict;
    const double longest = fmax(as_number_in(as_trace_view(c, AS_BASELINE), "observed_seconds"),
                                as_number_in(as_trace_view(c, AS_CANDIDATE), "observed_seconds"));
    for (as_arm_id arm = 0; arm < AS_ARM_COUNT && longest > 0; arm++)
        print_timeline(out, as_trace_view(c, arm), as_is_single_arm(c) ? "run" : AS_ARM_ROLES[arm],
                       longest);
}

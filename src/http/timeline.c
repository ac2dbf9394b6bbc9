#include "http/timeline.h"

#include "base/clock.h"
#include "base/integer.h"

#include <math.h>

enum { LANE_HEIGHT = 24, TIMELINE_WIDTH = 1000, MOST_TICKS = 5 };

static void print_bar(FILE *out, const ph_recorded_span *item, double origin, double scale)
{
    const ph_stage_span *span = &item->span;
    const double start = fmax(span->start, origin);
    fprintf(out,
            "<rect class=\"%s\" x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\">"
            "<title>%s, partition %u: %s, %.3f s</title></rect>\n",
            PH_STAGE_NAMES[span->stage], (start - origin) * scale, span->lane * LANE_HEIGHT + 2,
            fmax(0.5, (span->end - start) * scale), LANE_HEIGHT - 4, item->job, span->partition,
            span->name, span->end - span->start);
}

/* Ticks are 1, 2 or 5 times a power of ten apart. Their labels are HTML, because the picture is
 * stretched to the page's width. A label starts at its tick, so there is none near the end. */
static void print_axis(FILE *out, double length)
{
    const double least = length / MOST_TICKS, power = pow(10, floor(log10(least)));
    const double step = power * (least <= power       ? 1
                                 : least <= 2 * power ? 2
                                 : least <= 5 * power ? 5
                                                      : 10);
    const bool is_brief = length < 1;
    fputs("<div class=\"axis\">", out);
    for (unsigned tick = 0; tick * step < 0.88 * length; tick++)
        fprintf(out, "<span style=\"left:%.2f%%\">%g %s</span>", 100 * tick * step / length,
                tick * step * (is_brief ? 1000 : 1), is_brief ? "ms" : "s");
    fputs("</div>\n", out);
}

/* Once older spans have been dropped, the timeline starts where the oldest one that is left ends,
 * because it would be incomplete before that. */
void ph_print_timeline(FILE *out, const ph_recorded_span *items, size_t count)
{
    const bool has_dropped = count == PH_RECENT_SPANS;
    double origin = items[0].span.end, end = 0;
    unsigned lanes = 1;
    for (size_t i = 0; i < count; i++) {
        origin = has_dropped ? origin : fmin(origin, items[i].span.start);
        end = fmax(end, items[i].span.end);
        lanes = (unsigned)ph_max(lanes, items[i].span.lane + 1);
    }
    const double length = fmax(end - origin, 1e-6);
    fprintf(out,
            "<svg viewBox=\"0 0 %d %u\" height=\"%u\" preserveAspectRatio=\"none\" role=\"img\" "
            "aria-label=\"The stages of the latest partitions, over time\">\n",
            TIMELINE_WIDTH, lanes * LANE_HEIGHT, lanes * LANE_HEIGHT);
    for (size_t i = 0; i < count; i++)
        print_bar(out, &items[i], origin, TIMELINE_WIDTH / length);
    fputs("</svg>\n", out);
    print_axis(out, length);
    fputs("<p>", out);
    for (ph_stage stage = 0; stage < PH_STAGE_COUNT; stage++)
        fprintf(out, "<span class=\"%s\">&#9632;</span>&nbsp;%s ", PH_STAGE_NAMES[stage],
                PH_STAGE_NAMES[stage]);
    fprintf(out, "<br>%.2f s that ended %.1f s ago. A row holds one task at a time.</p>\n", length,
            ph_monotonic_seconds() - end);
}

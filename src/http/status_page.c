#include "http/status_page.h"

#include "base/clock.h"
#include "base/integer.h"
#include "base/limit.h"
#include "base/text.h"
#include "jobs/recorder.h"

#include <math.h>

enum { MOST_LISTED_JOBS = 20, LANE_HEIGHT = 24, TIMELINE_WIDTH = 1000 };

static const char HEAD[] =
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">"
    "<meta name=\"viewport\" content=\"width=device-width\">"
    "<meta http-equiv=\"refresh\" content=\"3\"><title>Proofhouse</title>\n"
    "<style>:root{color-scheme:light dark}"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem}"
    "h2{font-size:1.1rem;margin:2rem 0 .5rem}table{border-collapse:collapse;width:100%}"
    "th,td{text-align:left;padding:.2rem 1rem .2rem 0;border-bottom:1px solid #8884;"
    "overflow-wrap:anywhere}svg{display:block;width:100%;background:#8882}rect{fill:currentColor}"
    ".queued{color:#999}.filling{color:#cc79a7}.loading{color:#e69f00}"
    ".synthesising{color:#009e73}.proving{color:#2b8cd6}</style>\n<h1>Proofhouse</h1>\n";

static void print_escaped(FILE *out, const char *text)
{
    for (const char *c = text; *c; c++) {
        if (strchr("<>&\"'", *c))
            fprintf(out, "&#%d;", *c);
        else
            fputc(*c, out);
    }
}

static void print_health(FILE *out, ph_jobs *jobs)
{
    ph_error cause;
    if (ph_jobs_check_health(jobs, &cause) == PH_OK)
        return;
    fputs("<p><strong>Not healthy: ", out);
    print_escaped(out, cause.message);
    fputs(".</strong></p>\n", out);
}

static ph_status print_job(void *out, const ph_job_record *record, ph_error *error)
{
    (void)error;
    fprintf(out, "<tr><td><code>%.*s</code><td>", PH_SHOWN_ID_LENGTH, record->id);
    print_escaped(out, record->circuit);
    fprintf(out, "<td>%s<td>%s<td>%u of %u<td>%.1f s\n", PH_PRIORITY_NAMES[record->priority],
            PH_JOB_STATE_NAMES[record->state], record->proved, record->partitions,
            fmax(0, ph_wall_seconds() - record->accepted_at));
    return PH_OK;
}

static ph_status print_queue(FILE *out, ph_http *http, ph_error *error)
{
    const ph_tally tally = ph_jobs_tally(http->jobs);
    const uint64_t *count = tally.in_state;
    const uint64_t live = ph_tally_live(&tally);
    fprintf(out,
            "<h2>Queue</h2>\n<p>%s queued and %s running, of at most %s. Since the start: %s done, "
            "%s failed, %s cancelled, and %s turned away by a full queue.</p>\n",
            PH_COUNT(count[PH_JOB_QUEUED]), PH_COUNT(count[PH_JOB_RUNNING]),
            PH_COUNT(ph_jobs_settings_of(http->jobs)->max_queue), PH_COUNT(count[PH_JOB_DONE]),
            PH_COUNT(count[PH_JOB_FAILED]), PH_COUNT(count[PH_JOB_CANCELLED]),
            PH_COUNT(http->refusals[PH_HTTP_QUEUE_FULL]));
    if (live == 0)
        return PH_OK;
    fputs("<table><tr><th>Job<th>Circuit<th>Priority<th>State<th>Partitions proved<th>Age\n", out);
    PH_TRY(ph_jobs_visit_live(http->jobs, MOST_LISTED_JOBS, print_job, out, error));
    fputs("</table>\n", out);
    if (live > MOST_LISTED_JOBS)
        fprintf(out, "<p>And %s newer.</p>\n", PH_COUNT(live - MOST_LISTED_JOBS));
    return PH_OK;
}

static void print_memory(FILE *out, ph_engine *engine)
{
    const ph_engine_state state = ph_engine_inspect(engine);
    const double percent = 100 / (double)state.budget;
    fprintf(out,
            "<h2>Memory</h2>\n<svg height=\"20\" aria-hidden=\"true\">"
            "<rect class=\"proving\" height=\"20\" width=\"%.2f%%\"/>"
            "<rect class=\"loading\" height=\"20\" width=\"%.2f%%\"/></svg>\n"
            "<p>Of %s, <span class=\"proving\">&#9632;</span> %s is reserved, including "
            "<span class=\"loading\">&#9632;</span> %s for keys. The process holds %s.</p>\n",
            (double)state.reserved * percent, (double)state.resident_key_bytes * percent,
            ph_format_bytes(state.budget).text, ph_format_bytes(state.reserved).text,
            ph_format_bytes(state.resident_key_bytes).text,
            ph_format_bytes(ph_resident_bytes()).text);
}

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

/* Once older spans have been dropped, the timeline starts where the oldest one that is left ends,
 * because it would be incomplete before that. */
static void print_timeline(FILE *out, const ph_recorded_span *items, size_t count)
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
    fputs("</svg>\n<p>", out);
    for (ph_stage stage = 0; stage < PH_STAGE_COUNT; stage++)
        fprintf(out, "<span class=\"%s\">&#9632;</span>&nbsp;%s ", PH_STAGE_NAMES[stage],
                PH_STAGE_NAMES[stage]);
    fprintf(out, "<br>%.2f s that ended %.1f s ago. A row holds one task at a time.</p>\n", length,
            ph_monotonic_seconds() - end);
}

static ph_status print_pipeline(FILE *out, const ph_http *http, ph_error *error)
{
    ph_recorded_span *items = calloc(PH_RECENT_SPANS, sizeof *items);
    if (!items)
        return ph_fail_memory(error);
    const size_t count = ph_recorder_recent(http->host->recorder, items);
    fputs("<h2>Pipeline</h2>\n", out);
    if (count > 0)
        print_timeline(out, items, count);
    else if (ph_jobs_run_remotely(http->jobs))
        fputs("<p>The farm's workers do the proving. Each can write a <code>--trace</code>.</p>\n",
              out);
    else
        fputs("<p>Nothing has run yet.</p>\n", out);
    free(items);
    return PH_OK;
}

static void print_keys(FILE *out, ph_keyring *keys)
{
    json_t *list = ph_keyring_list(keys);
    fputs("<h2>Keys</h2>\n<table><tr><th>Circuit<th>Scheme<th>Size<th>In memory<th>Generator\n",
          out);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = "", *scheme = "";
        json_int_t bytes = 0;
        int is_resident = 0, has_generator = 0;
        json_unpack(json_array_get(list, i), "{ss ss sI sb sb}", "name", &name, "scheme", &scheme,
                    "bytes", &bytes, "resident", &is_resident, "generator", &has_generator);
        fputs("<tr><td>", out);
        print_escaped(out, name);
        fprintf(out, "<td>%s<td>%s<td>%s<td>%s\n", scheme, ph_format_bytes((uint64_t)bytes).text,
                is_resident ? "yes" : "no", has_generator ? "yes" : "no");
    }
    fputs("</table>\n", out);
    json_decref(list);
}

ph_status ph_print_status_page(FILE *out, ph_http *http, ph_error *error)
{
    fputs(HEAD, out);
    print_health(out, http->jobs);
    PH_TRY(print_queue(out, http, error));
    print_memory(out, http->host->engine);
    PH_TRY(print_pipeline(out, http, error));
    print_keys(out, http->host->keys);
    fputs("</html>\n", out);
    return PH_OK;
}

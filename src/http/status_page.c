#include "http/status_page.h"

#include <proofhouse/proofhouse.h>

#include "base/clock.h"
#include "base/integer.h"
#include "base/limit.h"
#include "base/text.h"
#include "http/timeline.h"

#include <math.h>

enum { MOST_LISTED_JOBS = 20, MOST_LISTED_WORKERS = 100 };

/* A row of the class "more" goes with the one above, and holds a text too long for a column. A
 * narrow screen leaves out the jobs' priorities and the keys' schemes. */
static const char HEAD[] =
    "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">"
    "<meta name=\"viewport\" content=\"width=device-width\">"
    "<meta http-equiv=\"refresh\" content=\"3\"><title>Proofhouse</title>\n"
    "<style>:root{color-scheme:light dark;--good:#157a3c;--bad:#c22a20;--faint:#666}"
    "@media(prefers-color-scheme:dark){:root{--good:#5fd38a;--bad:#ff8a80;--faint:#aaa}}"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem}"
    "h1{margin:0}h1 small{display:inline-block;font-size:1rem;font-weight:400}p{margin:.5rem 0}"
    "h2{font-size:1.1rem;margin:2rem 0 .5rem}table{border-collapse:collapse;width:100%}"
    "th,td{text-align:left;vertical-align:baseline;padding:.2rem 1rem .2rem 0}"
    "td{border-top:1px solid #8884;white-space:nowrap}th:last-child,td:last-child{padding-right:0}"
    ".text{white-space:normal;overflow-wrap:anywhere}.more td{border:0;padding-top:0}"
    ".more,small,.axis,.stopped{color:var(--faint)}"
    ".good,.healthy{color:var(--good)}.bad,.sick,.silent{color:var(--bad)}"
    "@media(max-width:32rem){table{font-size:13px}th,td{padding-right:.5rem}"
    ".jobs tr>:nth-child(3),.keys tr>:nth-child(2){display:none}}"
    "svg{display:block;width:100%;background:#8882}rect{fill:currentColor}"
    ".axis{position:relative;height:1.5rem;font-size:12px;white-space:nowrap}"
    ".axis span{position:absolute;border-left:1px solid;padding-left:3px}"
    ".queued{color:#999}.filling{color:#cc79a7}.loading{color:#e69f00}"
    ".synthesising{color:#009e73}.proving{color:#2b8cd6}</style>\n";

static void print_escaped(FILE *out, const char *text)
{
    for (const char *c = text; *c; c++) {
        if (strchr("<>&\"'", *c))
            fprintf(out, "&#%d;", *c);
        else
            fputc(*c, out);
    }
}

static void print_text_cell(FILE *out, const char *text)
{
    fputs("<td class=\"text\">", out);
    print_escaped(out, text);
}

static void print_text_row(FILE *out, unsigned columns, const char *text)
{
    fprintf(out, "<tr class=\"more\"><td class=\"text\" colspan=\"%u\">", columns);
    print_escaped(out, text);
    fputc('\n', out);
}

static ph_label format_seconds(double seconds)
{
    ph_label label;
    if (seconds < 1)
        snprintf(label.text, sizeof label.text, "%.0f ms", fmax(0, seconds) * 1000);
    else if (seconds < 120)
        snprintf(label.text, sizeof label.text, "%.1f s", seconds);
    else if (seconds < 7200)
        snprintf(label.text, sizeof label.text, "%.0f min", seconds / 60);
    else
        snprintf(label.text, sizeof label.text, "%.1f h", seconds / 3600);
    return label;
}

static void print_heading(FILE *out, ph_jobs *jobs)
{
    fprintf(out, "<h1>Proofhouse <small>%s%s</small></h1>\n", proofhouse_version(),
            ph_jobs_run_remotely(jobs) ? ", a farm's front" : "");
    ph_error cause;
    if (ph_jobs_check_readiness(jobs, &cause) == PH_OK) {
        fputs("<p class=\"good\"><strong>Ready.</strong></p>\n", out);
        return;
    }
    fputs("<p class=\"bad\"><strong>Not ready: ", out);
    print_escaped(out, cause.message);
    fputs(".</strong></p>\n", out);
}

static ph_status print_job(void *out, const ph_job_record *record, ph_error *error)
{
    (void)error;
    fprintf(out, "<tr><td><code>%.*s</code>", PH_SHOWN_ID_LENGTH, record->id);
    print_text_cell(out, record->circuit);
    fprintf(out, "<td>%s<td>%s<td>%u of %u<td>%s\n", PH_PRIORITY_NAMES[record->priority],
            PH_JOB_STATE_NAMES[record->state], record->proved, record->partitions,
            format_seconds(ph_record_age(record)).text);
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
    fputs("<table class=\"jobs\"><tr><th>Job<th>Circuit<th>Priority<th>State<th>Proved<th>Age\n",
          out);
    PH_TRY(ph_jobs_visit_live(http->jobs, MOST_LISTED_JOBS, print_job, out, error));
    fputs("</table>\n", out);
    if (live > MOST_LISTED_JOBS)
        fprintf(out, "<p>And %s newer.</p>\n", PH_COUNT(live - MOST_LISTED_JOBS));
    return PH_OK;
}

static int compare_seconds(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

/* It sorts the history's latencies. Percentiles are by nearest rank. */
static void print_latency(FILE *out, ph_history *history)
{
    const size_t count = ph_min(history->done_count, PH_RECENT_LATENCIES);
    double *seconds = history->latencies;
    if (count == 0)
        return;
    qsort(seconds, count, sizeof *seconds, compare_seconds);
    fprintf(out,
            "<h2>Latency</h2>\n<p>Median <strong>%s</strong>, 95th percentile <strong>%s</strong>, "
            "longest <strong>%s</strong>, from acceptance to the result of the last %zu successful "
            "job%s.</p>\n",
            format_seconds(seconds[ph_divide_up(count, 2) - 1]).text,
            format_seconds(seconds[ph_divide_up(count * 95, 100) - 1]).text,
            format_seconds(seconds[count - 1]).text, count, PH_PLURAL(count));
}

static void print_failures(FILE *out, const ph_history *history)
{
    const uint64_t count = history->failure_count;
    if (count == 0)
        return;
    fputs("<h2>Recent failures</h2>\n<table><tr><th>Job<th>Circuit<th>Fault<th>Ended\n", out);
    for (uint64_t back = 1; back <= ph_min(count, PH_RECENT_FAILURES); back++) {
        const ph_job_record *record = &history->failures[(count - back) % PH_RECENT_FAILURES];
        fprintf(out, "<tr><td><code>%.*s</code>", PH_SHOWN_ID_LENGTH, record->id);
        print_text_cell(out, record->circuit);
        fprintf(out, "<td%s>%s<td>%s ago\n",
                record->fault == PH_INPUT_FAULT ? "" : " class=\"bad\"",
                PH_FAULT_NAMES[record->fault],
                format_seconds(ph_wall_seconds() - record->ended_at).text);
        print_text_row(out, 4, record->failure.message);
    }
    fputs("</table>\n", out);
}

static ph_status print_history(FILE *out, ph_jobs *jobs, ph_error *error)
{
    ph_history *history = ph_jobs_copy_history(jobs);
    if (!history)
        return ph_fail_memory(error);
    print_latency(out, history);
    print_failures(out, history);
    free(history);
    return PH_OK;
}

/* Returns false, and prints nothing, unless the worker is in this state. */
static bool print_worker(FILE *out, json_t *worker, const char *wanted_state)
{
    const char *name = "", *version = "", *state = "";
    int tasks = 0;
    double silence = 0;
    json_unpack(worker, "{ss ss ss si sF}", "name", &name, "version", &version, "state", &state,
                "tasks", &tasks, "silent_seconds", &silence);
    if (strcmp(state, wanted_state) != 0)
        return false;
    fputs("<tr>", out);
    print_text_cell(out, name);
    fprintf(out, "<td class=\"%s\">%s<td>%d", wanted_state, wanted_state, tasks);
    print_text_cell(out, version);
    fprintf(out, "<td>%s ago\n", format_seconds(silence).text);
    const char *problem = json_string_value(json_object_get(worker, "problem"));
    if (problem)
        print_text_row(out, 5, problem);
    return true;
}

/* Those that need attention come first. */
static ph_status print_workers(FILE *out, ph_jobs *jobs, ph_error *error)
{
    static const char *const STATES[] = {"sick", "silent", "healthy", "stopped"};
    json_t *workers = ph_jobs_list_workers(jobs);
    if (!workers)
        return ph_fail_memory(error);
    const size_t count = json_array_size(workers);
    size_t listed = 0;
    fputs("<h2>Workers</h2>\n", out);
    fputs(count ? "<table><tr><th>Worker<th>State<th>Tasks<th>Version<th>Heard\n"
                : "<p>There are none.</p>\n",
          out);
    for (size_t k = 0; k < PH_LENGTH(STATES); k++) {
        for (size_t i = 0; i < count && listed < MOST_LISTED_WORKERS; i++)
            listed += print_worker(out, json_array_get(workers, i), STATES[k]);
    }
    fputs(count ? "</table>\n" : "", out);
    if (listed < count)
        fprintf(out, "<p>And %s more.</p>\n", PH_COUNT(count - listed));
    json_decref(workers);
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
            "<p>Of %s, <span class=\"proving\">&#9632;</span>&nbsp;%s is reserved, including "
            "<span class=\"loading\">&#9632;</span>&nbsp;%s for keys. The process holds %s.</p>\n",
            (double)state.reserved * percent, (double)state.resident_key_bytes * percent,
            ph_format_bytes(state.budget).text, ph_format_bytes(state.reserved).text,
            ph_format_bytes(state.resident_key_bytes).text,
            ph_format_bytes(ph_resident_bytes()).text);
}

static ph_status print_pipeline(FILE *out, const ph_http *http, ph_error *error)
{
    ph_recorded_span *items = calloc(PH_RECENT_SPANS, sizeof *items);
    if (!items)
        return ph_fail_memory(error);
    const size_t count = ph_recorder_recent(http->host->recorder, items);
    fputs("<h2>Pipeline</h2>\n", out);
    if (count > 0)
        ph_print_timeline(out, items, count);
    else if (ph_jobs_run_remotely(http->jobs))
        fputs("<p>The farm's workers do the proving. Each can write a <code>--trace</code>.</p>\n",
              out);
    else
        fputs("<p>Nothing has run yet.</p>\n", out);
    free(items);
    return PH_OK;
}

/* A farm's front loads no keys, and does not know which ones its workers have in memory. */
static void print_keys(FILE *out, ph_keyring *keys, bool is_front)
{
    json_t *list = ph_keyring_list(keys);
    fprintf(
        out,
        "<h2>Keys</h2>\n<table class=\"keys\"><tr><th>Circuit<th>Scheme<th>Size<th>Generator%s\n",
        is_front ? "" : "<th>In memory");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = "", *scheme = "";
        json_int_t bytes = 0;
        int is_resident = 0, has_generator = 0;
        json_unpack(json_array_get(list, i), "{ss ss sI sb sb}", "name", &name, "scheme", &scheme,
                    "bytes", &bytes, "resident", &is_resident, "generator", &has_generator);
        fputs("<tr>", out);
        print_text_cell(out, name);
        fprintf(out, "<td>%s<td>%s<td>%s", scheme, ph_format_bytes((uint64_t)bytes).text,
                has_generator ? "yes" : "no");
        if (!is_front)
            fprintf(out, "<td>%s", is_resident ? "yes" : "no");
        fputc('\n', out);
    }
    fputs("</table>\n", out);
    json_decref(list);
}

ph_status ph_print_status_page(FILE *out, ph_http *http, ph_error *error)
{
    const bool is_front = ph_jobs_run_remotely(http->jobs);
    fputs(HEAD, out);
    print_heading(out, http->jobs);
    PH_TRY(print_queue(out, http, error));
    if (is_front)
        PH_TRY(print_workers(out, http->jobs, error));
    PH_TRY(print_history(out, http->jobs, error));
    print_memory(out, http->host->engine);
    PH_TRY(print_pipeline(out, http, error));
    print_keys(out, http->host->keys, is_front);
    fputs("</html>\n", out);
    return PH_OK;
}

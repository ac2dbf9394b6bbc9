/* The reports of `perf stat`, among any other output. Each report is a sample. */
#include "assay/import/perf_line.h"
#include "assay/import/quantity.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define HEADING "Performance counter stats for "
#define ELAPSED "seconds time elapsed"
#define STARTED "# started on "
/* perf records no exit status, but it and GNU time say so when the command ends badly. */
#define FAILURE                                                                                    \
    "^\\S+: (?:Segmentation fault|Killed|Aborted|Terminated|Bus error|Illegal instruction|"        \
    "Floating point exception)|^Workload failed|^Command (?:exited with non-zero|terminated by)"

typedef struct {
    as_source *source;
    as_batch *batch; /* Null between reports. */
    json_t *events;  /* Those in this report. */
    double started_at;
} reader;

static bool parse_record(as_perf_line *out, const char *line)
{
    return *line == '{' ? as_parse_perf_json(out, line) : as_parse_perf_csv(out, line);
}

bool as_is_perf(const as_text *text)
{
    as_perf_line counter;
    for (size_t i = 0; i < text->line_count; i++) {
        if (parse_record(&counter, text->lines[i]))
            return true;
    }
    return strstr(text->whole, HEADING) || strstr(text->whole, "\"counter-value\"");
}

/* Keeps the qualifiers: instructions:u and cycles:u give IPC:u. */
static void derive_ipc(as_batch *batch, const as_metric *instructions)
{
    const char *name = instructions->name;
    const char *stem = strstr(name, "instructions");
    if (!stem || (stem > name && stem[-1] != '/'))
        return;
    const char *suffix = stem + strlen("instructions");
    char *cycles_name = as_format("%.*scycles%s", (int)(stem - name), name, suffix);
    char *ipc_name = as_format("%.*sIPC%s", (int)(stem - name), name, suffix);
    const size_t cycles = as_case_find_metric(batch->data, cycles_name);
    const double ratio = as_batch_get(batch, name) / as_batch_get(batch, cycles_name);
    as_metric *ipc = cycles == AS_NO_METRIC ? NULL : as_batch_set(batch, ipc_name, "", ratio);
    if (ipc) {
        ipc->sense = AS_HIGHER_IS_BETTER;
        ipc->is_estimated = instructions->is_estimated || batch->data->metrics[cycles].is_estimated;
    }
    free(cycles_name);
    free(ipc_name);
}

static void end_report(reader *r)
{
    as_batch *batch = r->batch;
    if (!batch)
        return;
    if (!isnan(as_batch_get(batch, AS_WALL)))
        as_keep_first(&batch->metric, AS_WALL);
    if (!isnan(as_batch_get(batch, "system")))
        as_batch_set_cpu(batch, as_batch_get(batch, "user"), as_batch_get(batch, "system"));
    for (size_t i = 0, count = batch->data->metric_count; i < count; i++) {
        const as_metric *metric = &batch->data->metrics[i];
        derive_ipc(batch, metric);
        if (!isnan(as_batch_get(batch, metric->name)))
            as_keep_first(&batch->metric, metric->name);
    }
    json_object_clear(r->events);
    r->batch = NULL;
}

static void begin_report(reader *r, const char *command)
{
    end_report(r);
    r->batch = as_side_find_or_add(r->source->side, NULL, command);
    as_keep_first(&r->batch->command, command);
    as_batch_begin(r->batch, as_run_from_status(0));
    as_batch_samples(r->batch)->measured_at = r->started_at;
}

static void note_mean(as_batch *batch)
{
    as_case_note_deviation(batch->data, "`perf stat -r` keeps only the mean of its runs, which "
                                        "counts as one sample.");
}

static void add_counter(reader *r, const as_perf_line *counter)
{
    const char *event = counter->event;
    const bool is_bare_clock =
        !*counter->unit && (as_after(event, "task-clock") || as_after(event, "cpu-clock"));
    const as_unit unit = as_find_unit(is_bare_clock ? "ns" : counter->unit);
    const char *name = as_after(event, "duration_time") ? AS_WALL
                       : as_after(event, "user_time")   ? "user"
                       : as_after(event, "system_time") ? "system"
                                                        : event;
    as_metric *metric = as_batch_set(r->batch, name, unit.base ? unit.base : counter->unit,
                                     counter->value * unit.scale);
    if (metric)
        metric->sense = AS_LOWER_IS_BETTER;
    if (metric && counter->is_multiplexed && !isnan(counter->value))
        metric->is_estimated = true;
    if (counter->is_mean)
        note_mean(r->batch);
    json_object_set_new_nocheck(r->events, event, json_true());
}

static void read_start_time(reader *r, const char *line)
{
    struct tm when = {.tm_isdst = -1};
    end_report(r);
    if (strptime(line, STARTED "%a %b %d %H:%M:%S %Y", &when))
        r->started_at = (double)mktime(&when);
}

/* CSV and JSON have no heading, so a report ends where an event comes again. */
static void read_record(reader *r, const char *line)
{
    as_perf_line counter;
    if (!parse_record(&counter, line)) {
        if (as_after(line, "{\"counter-value\""))
            as_side_note_doubt(r->source->side, "%s has a counter that cannot be read",
                               r->source->text.name);
        return;
    }
    if (!r->batch || json_object_get(r->events, counter.event))
        begin_report(r, NULL);
    add_counter(r, &counter);
}

static char *quoted_command(char *heading)
{
    char *first = strchr(heading, '\'');
    char *last = strrchr(heading, '\'');
    if (first == last)
        return NULL;
    *last = '\0';
    return first + 1;
}

/* Reads the times, from the elapsed line on. Returns the index of the last line that has one. */
static size_t read_times(reader *r, size_t index, char mark)
{
    const as_text *text = &r->source->text;
    size_t last = index;
    for (size_t i = index; i < text->line_count; i++) {
        const char *line = as_trim(text->lines[i]);
        double seconds = NAN;
        const char *rest = as_scan_number(&seconds, line, mark);
        const char *name = i == index                               ? AS_WALL
                           : rest && as_after(rest, "seconds user") ? "user"
                           : rest && as_after(rest, "seconds sys")  ? "system"
                                                                    : NULL;
        if (!name && *line)
            break;
        if (name)
            as_batch_set(r->batch, name, AS_SECONDS, seconds);
        last = i;
    }
    return last;
}

/* Moves `index` from the heading to the report's last line. */
static ph_status read_text_report(reader *r, size_t *index)
{
    const as_text *text = &r->source->text;
    size_t end = *index + 1;
    while (end < text->line_count && !strstr(text->lines[end], ELAPSED) &&
           !strstr(text->lines[end], HEADING))
        end++;
    if (end == text->line_count || !strstr(text->lines[end], ELAPSED))
        return as_fail_at(r->source->error, text, *index,
                          "this report has no elapsed time. Is it truncated?");
    const char mark = strchr(text->lines[end], ',') ? ',' : '.';
    begin_report(r, quoted_command(strstr(text->lines[*index], HEADING)));
    if (strstr(text->lines[end], "+-"))
        note_mean(r->batch);
    const size_t last = read_times(r, end, mark);
    for (size_t i = *index + 1; i < end; i++) {
        as_perf_line counter;
        if (as_parse_perf_text(&counter, text->lines[i], mark))
            add_counter(r, &counter);
    }
    end_report(r);
    *index = last;
    return PH_OK;
}

ph_status as_read_perf(as_source *source)
{
    reader r = {.source = source, .events = json_object()};
    const bool is_text = strstr(source->text.whole, HEADING) != NULL;
    ph_status status = PH_OK;
    for (size_t i = 0; i < source->text.line_count && status == PH_OK; i++) {
        const char *line = source->text.lines[i];
        as_perf_line counter;
        if (as_has(line, FAILURE))
            as_note_failure_at(source, i);
        else if (as_after(line, STARTED))
            read_start_time(&r, line);
        else if (!is_text)
            read_record(&r, line);
        else if (strstr(line, HEADING))
            status = read_text_report(&r, &i);
        else if (parse_record(&counter, line))
            status = as_fail_at(source->error, &source->text, i,
                                "this mixes two of perf's layouts. Put each in a file of its own.");
    }
    end_report(&r);
    json_decref(r.events);
    return status;
}

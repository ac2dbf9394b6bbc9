/* The reports of GNU `time -v`, among any other output. */
#include "assay/import/quantity.h"
#include "assay/import/readers.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_LABEL "Command being timed: "
#define SIGNAL_LABEL "Command terminated by signal "

static const struct {
    const char *label;
    const char *metric;
    const char *unit;
    double scale;
} FIGURES[] = {
    {"User time (seconds): ", "user", AS_SECONDS, 1},
    {"System time (seconds): ", "system", AS_SECONDS, 1},
    {"Elapsed (wall clock) time (h:mm:ss or m:ss): ", AS_WALL, AS_SECONDS, 1},
    {"Maximum resident set size (kbytes): ", AS_MEMORY, AS_BYTES, 1024},
    {"Major (requiring I/O) page faults: ", "major-faults", "", 1},
    {"Minor (reclaiming a frame) page faults: ", "minor-faults", "", 1},
};

bool as_is_gnu_time(const as_text *text)
{
    return strstr(text->whole, FIRST_LABEL) != NULL;
}

/* A number, or a clock's reading such as 1:02.50. NaN if it is neither. */
static double read_figure(const char *text)
{
    const char mark = strchr(text, ',') ? ',' : '.';
    for (double total = 0, part = 0; (text = as_scan_number(&part, text, mark)); text++) {
        total = 60 * total + part;
        if (*text != ':')
            return *text ? NAN : total;
    }
    return NAN;
}

static as_batch *begin_report(as_side *side, char *command, double signal)
{
    command += *command == '"';
    char *quote = strrchr(command, '"');
    if (quote)
        *quote = '\0';
    as_batch *batch = as_side_find_or_add(side, NULL, command);
    as_keep_first(&batch->command, command);
    as_run run = as_run_from_status(signal);
    run.outcome = signal == 0 ? AS_COMPLETED : AS_CRASHED;
    as_batch_begin(batch, run);
    return batch;
}

/* A command that a signal ended is reported with a status of 0. */
static void end_report(as_batch *batch, double status)
{
    as_run *run = &as_batch_samples(batch)->runs[as_batch_samples(batch)->count - 1];
    if (run->outcome == AS_COMPLETED)
        *run = as_run_from_status(status);
    as_batch_set_cpu(batch, as_batch_get(batch, "user"), as_batch_get(batch, "system"));
    if (as_batch_get(batch, AS_WALL) < 1)
        as_case_note_deviation(batch->data, "`time` rounds to 10 ms, over 1%% of these runs.");
}

static ph_status read_figures(as_source *source, as_batch *batch, const char *line, size_t index)
{
    for (size_t i = 0; i < PH_LENGTH(FIGURES); i++) {
        const char *figure = as_after(line, FIGURES[i].label);
        if (!figure)
            continue;
        const double value = read_figure(figure);
        if (isnan(value))
            return as_fail_at(source->error, &source->text, index, "\"%s\" is not a number",
                              figure);
        as_batch_set(batch, FIGURES[i].metric, FIGURES[i].unit, value * FIGURES[i].scale);
    }
    return PH_OK;
}

ph_status as_read_gnu_time(as_source *source)
{
    as_batch *batch = NULL;
    size_t start = 0;
    double signal = 0;
    for (size_t i = 0; i < source->text.line_count; i++) {
        char *line = as_trim(source->text.lines[i]);
        char *command = strstr(line, FIRST_LABEL);
        const char *ending = strstr(line, SIGNAL_LABEL);
        const char *status = as_after(line, "Exit status: ");
        const bool was_open = batch != NULL;
        if (command && batch)
            break;
        if (command) {
            batch = begin_report(source->side, command + strlen(FIRST_LABEL), signal);
            start = i;
        } else if (batch && status) {
            end_report(batch, read_figure(status));
            batch = NULL;
        } else if (batch) {
            PH_TRY(read_figures(source, batch, line, i));
        }
        if (status && !was_open && as_has(source->text.lines[i ? i - 1 : 0], "Page size"))
            as_side_note_doubt(source->side, "%s, line %zu, ends a report whose start is missing",
                               source->text.name, i + 1);
        if (*line)
            signal = ending ? read_figure(ending + strlen(SIGNAL_LABEL)) : 0;
    }
    if (signal != 0)
        as_side_note_doubt(source->side, "%s ends with a signal, but no report", source->text.name);
    return batch ? as_fail_at(source->error, &source->text, start,
                              "this report has no exit status. Is it truncated?")
                 : PH_OK;
}

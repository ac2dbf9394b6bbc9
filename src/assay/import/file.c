/* Tells the formats apart. */
#include "assay/import/import.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

#include <stdlib.h>

typedef struct {
    const char *name;
    bool (*is_in)(const as_text *text);
    ph_status (*read)(as_source *source);
    bool is_harness;
} format;

/* The first that is found is read. perf and time come first, because they wrap other programs. */
static const format FORMATS[] = {
    {"perf's reports", as_is_perf, as_read_perf, false},
    {"GNU time's reports", as_is_gnu_time, as_read_gnu_time, false},
    {"Go's JSON events", as_is_go_json, as_read_go_json, true},
    {"Go's results", as_is_go, as_read_go, true},
    {"Google Benchmark's table", as_is_google_table, as_read_google_table, true},
    {"criterion's results", as_is_criterion, as_read_criterion, true},
    {"JMH's log", as_is_jmh_log, as_read_jmh_log, true},
};

static size_t count_samples(const as_side *side)
{
    size_t count = 0;
    for (size_t i = 0; i < side->count; i++)
        count += as_batch_samples(side->batches[i])->count;
    return count;
}

static void note_unread(as_source *source, const format *read, const char *unread, bool matters)
{
    if (matters)
        as_side_note_doubt(source->side,
                           "%s holds %s as well as %s, and only a file of their own can be read",
                           source->text.name, unread, read->name);
    else
        as_side_note_deviation(source->side, "%s also holds %s, which went unread.",
                               source->text.name, unread);
}

/* Returns the format to read, if any, and notes the others. */
static const format *find_format(as_source *source)
{
    const format *chosen = NULL;
    for (const format *f = FORMATS; f < FORMATS + PH_LENGTH(FORMATS); f++) {
        /* Go's JSON reader also reads the lines between the events. */
        if (!f->is_in(&source->text) || (f->read == as_read_go && chosen == f - 1))
            continue;
        if (chosen)
            note_unread(source, chosen, f->name, f->is_harness);
        else
            chosen = f;
    }
    if (chosen && as_has(source->text.whole, "\"(?:exit_codes?|cpu_time|primaryMetric|"
                                             "machine_info|perf_version)\" ?:"))
        note_unread(source, chosen, "results in JSON", chosen->is_harness);
    return chosen;
}

static ph_status read_any_format(as_source *source)
{
    const format *chosen = find_format(source);
    if (chosen)
        return chosen->read(source);
    if (as_is_json(&source->text))
        return as_read_json(source);
    PH_TRY(as_refuse_summary(source));
    return as_read_table(source);
}

static ph_status read_source(as_source *source)
{
    as_side *side = source->side;
    const char *name = source->text.name;
    const size_t before = count_samples(side);
    const size_t file_count = json_object_size(side->files);
    char *entry = as_format("%s  %s", source->text.digest.text, name);
    as_set_add(&side->files, entry);
    free(entry);
    if (json_object_size(side->files) == file_count)
        return ph_fail(source->error, PH_BAD_INPUT,
                       "%s is given twice, which would count its samples twice", name);
    side->process++;
    PH_TRY(read_any_format(source));
    if (side->count > AS_MOST_BATCHES)
        return ph_fail(source->error, PH_BAD_INPUT, "%s names over %d benchmarks or arms", name,
                       AS_MOST_BATCHES);
    if (count_samples(side) == before)
        return ph_fail(source->error, PH_BAD_INPUT,
                       "%s has no samples in a format that assay reads. Aggregates and intervals "
                       "are not samples.",
                       name);
    return PH_OK;
}

ph_status as_import_file(as_side *side, const ph_input *input, ph_error *error)
{
    as_source source = {.side = side, .error = error};
    PH_TRY(as_text_read(&source.text, input, error));
    const ph_status status = read_source(&source);
    as_text_free(&source.text);
    return status;
}

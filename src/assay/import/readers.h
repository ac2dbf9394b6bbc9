/* One reader for each format. Each adds a file's samples to a side, and may cut up its lines. */
#ifndef AS_IMPORT_READERS_H
#define AS_IMPORT_READERS_H

#include "assay/import/batch.h"
#include "assay/import/text.h"
#include "assay/support/fields.h"

typedef struct {
    as_side *side;
    as_text text;
    ph_error *error;
} as_source;

/* Any number of documents, each of which goes to one of the readers below it. */
bool as_is_json(const as_text *text);
ph_status as_read_json(as_source *source);
ph_status as_read_hyperfine(as_source *source, const json_t *document);
ph_status as_read_google_benchmark(as_source *source, const json_t *document);
ph_status as_read_criterion_message(as_source *source, const json_t *document);
ph_status as_read_pytest_benchmark(as_source *source, const json_t *document);
ph_status as_read_pyperf(as_source *source, const json_t *document);
ph_status as_read_jmh(as_source *source, const json_t *document);

/* Whether a document starts with all the results of an earlier one. hyperfine writes its export
 * again after each command, so a pipe receives such repeats. */
bool as_hyperfine_repeats(const json_t *later, const json_t *earlier);

bool as_is_perf(const as_text *text);
ph_status as_read_perf(as_source *source);

bool as_is_gnu_time(const as_text *text);
ph_status as_read_gnu_time(as_source *source);

bool as_is_go(const as_text *text);
ph_status as_read_go(as_source *source);
bool as_is_go_json(const as_text *text);
ph_status as_read_go_json(as_source *source);

/* Google Benchmark's console table and its CSV. */
bool as_is_google_table(const as_text *text);
ph_status as_read_google_table(as_source *source);

/* What criterion prints, by default or with `--output-format bencher`. */
bool as_is_criterion(const as_text *text);
ph_status as_read_criterion(as_source *source);

/* Adds one of criterion's runs, from its counts of iterations and their total times. Returns null
 * if these are not two equally long lists of numbers. */
as_batch *as_add_criterion_run(as_side *side, const char *id, const json_t *iterations,
                               const json_t *totals, const char *unit_name);

bool as_is_jmh_log(const as_text *text);
ph_status as_read_jmh_log(as_source *source);

/* CSV, or a list of numbers. */
ph_status as_read_table(as_source *source);

/* Fails, with the tool's name and the way to get samples, if the text is a known summary. */
ph_status as_refuse_summary(const as_source *source);

/* Always fails. `what` completes "FILE is ...". `flags` make the harness write samples, and
 * `file` is where they then go, or null for its standard output. */
ph_status as_fail_as_summary(const as_source *source, const char *what, const char *flags,
                             const char *file);

/* Always fails, because the line with this index shows that the harness failed. */
ph_status as_fail_as_incomplete(const as_source *source, size_t line);

/* Whether a title, a comment or other free text says that something failed. */
bool as_tells_of_failure(const char *text);

/* Notes a doubt, because the line with this index says that something failed. */
void as_note_failure_at(const as_source *source, size_t line);

/* "size=10, threads=2" from a JSON object, to free(). */
char *as_describe_parameters(const json_t *parameters);

/* Null unless it is a text. */
static inline const char *as_json_member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

#endif

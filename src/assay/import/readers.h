/* One reader for each format. Each adds a file's samples to a side, and may cut up its lines. */
#ifndef AS_IMPORT_READERS_H
#define AS_IMPORT_READERS_H

#include "assay/import/batch.h"
#include "assay/import/text.h"

typedef struct {
    as_side *side;
    as_text text;
    ph_error *error;
} as_source;

/* hyperfine or Google Benchmark. */
bool as_is_json(const as_text *text);
ph_status as_read_json(as_source *source);
ph_status as_read_hyperfine(as_source *source, const json_t *document);
ph_status as_read_google_benchmark(as_source *source, const json_t *document);

bool as_is_perf(const as_text *text);
ph_status as_read_perf(as_source *source);

bool as_is_gnu_time(const as_text *text);
ph_status as_read_gnu_time(as_source *source);

bool as_is_go(const as_text *text);
ph_status as_read_go(as_source *source);

/* CSV, or a list of numbers. */
ph_status as_read_table(as_source *source);

/* A JSON number, or NaN for anything else. */
double as_json_number(const json_t *value);

static inline const char *as_json_member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

#endif

/* One counter's line from `perf stat`, in each of its three layouts. */
#ifndef AS_IMPORT_PERF_LINE_H
#define AS_IMPORT_PERF_LINE_H

#include <stdbool.h>

typedef struct {
    double value; /* NaN if not counted or not supported. */
    char unit[32];
    char event[128];
    bool is_multiplexed;
    bool is_mean; /* Of the runs of `perf stat -r`. */
} as_perf_line;

/* Each returns false for any other line. `mark` is the locale's decimal mark. */
bool as_parse_perf_text(as_perf_line *out, const char *line, char mark);
bool as_parse_perf_csv(as_perf_line *out, const char *line);
bool as_parse_perf_json(as_perf_line *out, const char *line);

#endif

/* What JMH prints as it runs. */
#include "assay/import/jmh.h"
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

/* A score, perhaps its error, and a unit. JMH prints a tiny one as a power of ten. */
#define SCORE "(?:\\d[\\d.,]*|\u2248 \\S+)(?: \\S*\\(99[.,]9%\\) +\\S+)? +\\S+ *$"

typedef struct {
    as_source *source;
    const char *mode;
    const char *method; /* Null before the first benchmark, and after the last. */
    const char *threads;
    char *parameters;
    as_batch *batch;   /* That of the iteration whose secondary figures may follow, or null. */
    bool awaits_score; /* What the benchmark prints may come between an iteration and its score. */
    bool is_warm_up;   /* The whole fork is not measured. */
} reader;

bool as_is_jmh_log(const as_text *text)
{
    return strstr(text->whole, "# Benchmark mode: ") && strstr(text->whole, "# Benchmark: ") &&
           !strstr(text->whole, "\"primaryMetric\"");
}

static const char *short_mode(const char *description)
{
    static const char *const modes[][2] = {
        {"Throughput", "thrpt"}, {"Average", "avgt"}, {"Sampling", "sample"}, {"Single", "ss"}};
    for (size_t i = 0; i < PH_LENGTH(modes); i++) {
        if (as_after(description, modes[i][0]))
            return modes[i][1];
    }
    return description;
}

/* Turns "(size = 10)" into "size=10", as the JSON reader has it. */
static char *tidy_parameters(const char *text)
{
    char *tidy = as_allocate(strlen(text) + 1, 1);
    for (char *out = tidy; *text && strcmp(text, ")") != 0;) {
        const bool is_equals = as_after(text, " = ") != NULL;
        *out++ = text[is_equals];
        text += is_equals ? 3 : 1;
    }
    return tidy;
}

static void read_heading(reader *r, const char *line)
{
    if (as_after(line, "# Benchmark mode: ")) {
        r->mode = short_mode(as_after(line, "# Benchmark mode: "));
    } else if (as_after(line, "# Threads: ")) {
        r->threads = as_after(line, "# Threads: ");
    } else if (as_after(line, "# Benchmark: ")) {
        r->method = as_after(line, "# Benchmark: ");
        *r->parameters = '\0';
    } else if (as_after(line, "# Parameters: (")) {
        free(r->parameters);
        r->parameters = tidy_parameters(as_after(line, "# Parameters: ("));
    } else if (as_after(line, "# Fork: ") || as_after(line, "# Warmup Fork: ")) {
        r->source->side->process++;
        r->is_warm_up = as_after(line, "# Warmup") != NULL;
    } else if (as_after(line, "# Run complete")) {
        r->method = NULL;
    }
    r->batch = NULL;
    r->awaits_score = false;
}

static void begin_iteration(reader *r, bool has_failed)
{
    r->batch = as_jmh_batch(r->source->side, r->method, r->parameters, r->mode);
    as_batch_set_setting(r->batch, "JMH's threads", r->threads);
    as_batch_begin_repetition(r->batch, r->source->side,
                              has_failed ? as_batch_reported_failure(r->batch, "<failure>", NULL)
                                         : as_run_from_status(0));
    r->awaits_score = !has_failed;
}

/* `score` matches SCORE. A tiny primary score is unknown, and a tiny secondary one is zero. */
static void set_score(const reader *r, const char *name, char *score)
{
    score = as_trim(score);
    char *comma = strchr(score, ',');
    if (comma)
        *comma = '.';
    const double tiny = name ? 0 : NAN;
    as_jmh_set(r->batch, name, strrchr(score, ' ') + 1,
               as_after(score, "\u2248") ? tiny : strtod(score, NULL));
}

static void read_line(reader *r, const char *line)
{
    if (as_after(line, "# "))
        read_heading(r, line);
    if (!r->method)
        return;
    if (as_has(line, "<failure>|^<forked VM failed|^<binary link had failed"))
        begin_iteration(r, true);
    else if (as_has(line, "^Iteration +\\d+: ") && !r->is_warm_up)
        begin_iteration(r, false);
    else if (as_after(line, "Result \"") || as_after(line, "Secondary result "))
        r->batch = NULL;
    if (!r->batch)
        return;
    char *name = r->awaits_score ? NULL : as_capture(line, "^ {4,}(\\S+): ");
    char *score = r->awaits_score
                      ? as_capture(line, "^(?:Iteration +\\d+: +)?(?=.*(?:ops/|/op))(" SCORE ")")
                      : as_capture(line, "^ {4,}\\S+: +(" SCORE ")");
    if (score) {
        set_score(r, name, score);
        r->awaits_score = false;
    }
    free(name);
    free(score);
}

ph_status as_read_jmh_log(as_source *source)
{
    reader r = {.source = source, .mode = "", .parameters = as_copy("")};
    for (size_t i = 0; i < source->text.line_count; i++) {
        as_trim(source->text.lines[i]); /* Only at its end, since the indentation matters. */
        read_line(&r, source->text.lines[i]);
    }
    if (r.method)
        as_side_note_doubt(source->side, "%s ends before JMH's run is complete", source->text.name);
    free(r.parameters);
    return PH_OK;
}

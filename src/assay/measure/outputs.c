#include "assay/measure/outputs.h"

#include "assay/measure/figure.h"
#include "assay/measure/files.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "assay/support/pattern.h"
#include "assay/support/units.h"
#include "base/integer.h"

#include <fcntl.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXIT_PREFIX "exit:"
/* What shells, the C library and common runtimes print when a command fails. */
#define FAILURE_MESSAGES                                                                           \
    ": (?:command )?not found$|No such file or directory|Permission denied|No space left on "      \
    "device|"                                                                                      \
    "Segmentation fault|^(?:Killed|Aborted)\\b|^Traceback \\(most recent|^panic: |panicked "       \
    "at|^Exception in thread"

typedef enum { IGNORED_LINE, EXTRACT, UNHASHED_EXTRACT, SIGN } rule_kind;

typedef struct {
    rule_kind kind;
    as_pattern *pattern; /* Null for a sign that is an exit status. */
    int exit_status;
    size_t target; /* The metric or the sign. */
} rule;

struct as_output_reader {
    as_case *c;
    const json_t *files;
    as_pattern *failure_messages;
    bool filters_lines;
    size_t rule_count;
    rule rules[];
};

static void add_rule(as_output_reader *reader, rule_kind kind, const char *text, size_t target)
{
    const bool is_status = kind == SIGN && strncmp(text, EXIT_PREFIX, strlen(EXIT_PREFIX)) == 0;
    reader->rules[reader->rule_count++] =
        (rule){kind, is_status ? NULL : as_pattern_compile(text),
               is_status ? (int)strtol(text + strlen(EXIT_PREFIX), NULL, 10) : 0, target};
    reader->filters_lines |= kind != EXTRACT && !is_status;
}

static const char *unit_named_by(const char *name)
{
    const char *suffix = strrchr(name, '-');
    if (suffix && strcmp(suffix, "-bytes") == 0)
        return AS_BYTES;
    return suffix && strcmp(suffix, "-seconds") == 0 ? AS_SECONDS : "";
}

/* A size, a time or a figure that is judged is expected to differ, so it stays out of the hash. */
static ph_status add_extract(as_output_reader *reader, as_case *c, const char *text,
                             ph_error *error)
{
    const int length = (int)strcspn(text, "=");
    char *name = as_format("%.*s", length, text);
    const char *unit = unit_named_by(name);
    const size_t metric = as_case_add_metric(c, name, unit);
    const bool is_judged = as_plan_judges(&c->plan, name);
    free(name);
    if (metric == AS_NO_METRIC || strcmp(c->metrics[metric].unit, unit) != 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "--extract cannot add %.*s: %s", length, text,
                       metric == AS_NO_METRIC ? "there are too many metrics"
                                              : "assay measures that itself");
    add_rule(reader, is_judged || *unit ? UNHASHED_EXTRACT : EXTRACT, text + length + 1, metric);
    return PH_OK;
}

ph_status as_output_reader_create(as_output_reader **out, as_case *c, ph_error *error)
{
    const as_plan *plan = &c->plan;
    size_t count = json_array_size(plan->ignore_lines) + json_array_size(plan->extract);
    for (size_t sign = 0; sign < AS_SIGN_COUNT; sign++)
        count += json_array_size(plan->signs[sign]);
    as_output_reader *reader = as_allocate(1, sizeof *reader + count * sizeof(rule));
    reader->c = c;
    reader->files = plan->output_files;
    reader->failure_messages = as_pattern_compile(FAILURE_MESSAGES);
    for (size_t i = 0; as_list_text(plan->ignore_lines, i); i++)
        add_rule(reader, IGNORED_LINE, as_list_text(plan->ignore_lines, i), 0);
    for (size_t sign = 0; sign < AS_SIGN_COUNT; sign++) {
        for (size_t i = 0; as_list_text(plan->signs[sign], i); i++)
            add_rule(reader, SIGN, as_list_text(plan->signs[sign], i), sign);
    }
    ph_status status = PH_OK;
    for (size_t i = 0; status == PH_OK && as_list_text(plan->extract, i); i++)
        status = add_extract(reader, c, as_list_text(plan->extract, i), error);
    *out = status == PH_OK ? reader : NULL;
    if (status != PH_OK)
        as_output_reader_free(reader);
    return status;
}

void as_output_reader_free(as_output_reader *reader)
{
    for (size_t i = 0; reader && i < reader->rule_count; i++)
        as_pattern_free(reader->rules[i].pattern);
    as_pattern_free(reader ? reader->failure_messages : NULL);
    free(reader);
}

/* A null start means that there is no such file. */
static as_slice map_file(const char *path)
{
    struct stat about;
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    as_slice content = {0};
    if (file >= 0 && fstat(file, &about) == 0 && S_ISREG(about.st_mode)) {
        const size_t size = (size_t)about.st_size;
        const char *start = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : "";
        content = start == MAP_FAILED ? content : (as_slice){start, size};
    }
    if (file >= 0)
        close(file);
    return content;
}

static void unmap_file(as_slice content)
{
    if (content.length > 0)
        munmap((void *)content.start, content.length);
}

static void absorb(crypto_generichash_state *hash, const char *from, const char *to)
{
    crypto_generichash_update(hash, (const unsigned char *)from, (size_t)(to - from));
}

static void absorb_line(const as_output_reader *reader, crypto_generichash_state *hash,
                        as_slice line)
{
    const char *end = line.start + line.length;
    const as_slice text = {line.start, line.length - (end[-1] == '\n')};
    const char *next = line.start;
    as_slice figures[AS_MOST_METRICS];
    size_t count = 0;
    for (const rule *r = reader->rules; r < reader->rules + reader->rule_count; r++) {
        /* A line that reports a fallback is no part of the answer. */
        const bool drops_line = r->kind == IGNORED_LINE || (r->kind == SIGN && r->pattern);
        if (drops_line && as_pattern_find(r->pattern, text, NULL))
            return;
        if (r->kind == UNHASHED_EXTRACT && count < AS_MOST_METRICS)
            count += as_pattern_find(r->pattern, text, &figures[count]);
    }
    for (; count > 0 && next < end; next++) {
        bool is_figure = false;
        for (size_t i = 0; i < count; i++)
            is_figure |= next >= figures[i].start && next < figures[i].start + figures[i].length;
        if (!is_figure)
            absorb(hash, next, next + 1);
    }
    absorb(hash, next, end);
}

static void absorb_file(const as_output_reader *reader, crypto_generichash_state *hash,
                        as_slice content)
{
    const char *ending = content.start ? "\xff end \xff" : "\xff missing \xff";
    while (content.start && content.length > 0) {
        const char *newline =
            reader->filters_lines ? memchr(content.start, '\n', content.length) : NULL;
        const size_t length = newline ? (size_t)(newline + 1 - content.start) : content.length;
        absorb_line(reader, hash, (as_slice){content.start, length});
        content = (as_slice){content.start + length, content.length - length};
    }
    absorb(hash, ending, ending + strlen(ending));
}

static uint64_t hash_outputs(const as_output_reader *reader, as_slice output, const char *folder)
{
    crypto_generichash_state hash;
    unsigned char digest[crypto_generichash_BYTES_MIN];
    crypto_generichash_init(&hash, NULL, 0, sizeof digest);
    absorb_file(reader, &hash, output);
    for (size_t i = 0; as_list_text(reader->files, i); i++) {
        char *path = as_path_in(folder, as_list_text(reader->files, i));
        const as_slice content = map_file(path);
        absorb_file(reader, &hash, content);
        unmap_file(content);
        free(path);
    }
    crypto_generichash_final(&hash, digest, sizeof digest);
    return ph_load_u64(digest) | 1;
}

uint64_t as_hash_output(const as_output_reader *reader, as_slice output)
{
    return hash_outputs(reader, output, ".");
}

static bool is_extract(const rule *r)
{
    return r->kind == EXTRACT || r->kind == UNHASHED_EXTRACT;
}

static bool is_in_either(const rule *r, const as_slice streams[2])
{
    return (streams[0].start && as_pattern_find(r->pattern, streams[0], NULL)) ||
           (streams[1].start && as_pattern_find(r->pattern, streams[1], NULL));
}

/* The first match gives the value, and another that differs from it is reported as unused. */
static double extract(as_case *c, const rule *r, as_slice stream, as_slice found)
{
    const char *end = found.start + found.length;
    const size_t left = (size_t)(stream.start + stream.length - end);
    const char *next_line = memchr(end, '\n', left);
    as_slice later;
    if (next_line &&
        as_pattern_find(r->pattern, (as_slice){next_line + 1, left - (size_t)(next_line + 1 - end)},
                        &later) &&
        (later.length != found.length || memcmp(later.start, found.start, found.length) != 0))
        as_case_note_deviation(
            c, "The pattern of \"%s\" matches several values, and only the first is used.",
            c->metrics[r->target].name);
    return as_read_figure(c, r->target, found, left);
}

void as_read_outputs(as_output_reader *reader, as_run *run, double *values, const char *folder,
                     const char *output_path, const char *errors_path)
{
    const as_slice streams[] = {map_file(output_path),
                                reader->rule_count ? map_file(errors_path) : (as_slice){0}};
    run->output = hash_outputs(reader, streams[0], folder);
    /* An extract may take a counter's name, and the two must not mix. */
    for (const rule *r = reader->rules; r < reader->rules + reader->rule_count; r++) {
        if (is_extract(r))
            values[r->target] = NAN;
    }
    for (const rule *r = reader->rules; r < reader->rules + reader->rule_count; r++) {
        as_slice found;
        if (r->kind == SIGN &&
            (r->pattern ? is_in_either(r, streams)
                        : run->outcome == AS_FAILED && run->code == r->exit_status))
            run->signs |= 1U << r->target;
        for (size_t i = 0; is_extract(r) && i < PH_LENGTH(streams); i++) {
            if (streams[i].start && as_pattern_find(r->pattern, streams[i], &found)) {
                values[r->target] = extract(reader->c, r, streams[i], found);
                break;
            }
        }
    }
    unmap_file(streams[0]);
    unmap_file(streams[1]);
}

bool as_file_matches(const char *path, as_pattern *pattern)
{
    const as_slice content = map_file(path);
    const bool matches = content.start && as_pattern_find(pattern, content, NULL);
    unmap_file(content);
    return matches;
}

as_errors_kind as_classify_errors(const as_output_reader *reader, const char *path)
{
    if (!(as_file_bytes(path) > 0))
        return AS_NO_ERRORS;
    return as_file_matches(path, reader->failure_messages) ? AS_FAILURE_MESSAGE : AS_SOME_TEXT;
}

char *as_last_line(const char *path)
{
    enum { LONGEST = 300 };
    const as_slice content = map_file(path);
    size_t end = content.length;
    while (end > 0 && strchr(" \t\r\n", content.start[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && end - start < LONGEST && content.start[start - 1] != '\n')
        start--;
    char *line = end ? as_format("%.*s", (int)(end - start), content.start + start) : as_copy("");
    unmap_file(content);
    return line;
}

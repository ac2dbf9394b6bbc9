/* Parses a JSON file, and hands it to the reader of its format. */
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The first line that opens an object. A title, a fence or a program's output may precede it. */
static const char *find_opening(const as_text *text, size_t *line)
{
    const char *next = text->whole;
    for (*line = 0; next[strspn(next, AS_BLANKS)] != '{'; ++*line) {
        next += strcspn(next, "\r\n");
        if (!*next)
            return NULL;
        next += 1 + (next[0] == '\r' && next[1] == '\n');
    }
    return next;
}

bool as_is_json(const as_text *text)
{
    size_t line = 0;
    const char *opening = find_opening(text, &line);
    return opening && (opening <= text->whole + strspn(text->whole, " \t\r\n") ||
                       strstr(opening, "\"results\"") || strstr(opening, "\"benchmarks\""));
}

double as_json_number(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *after_non_finite(const char *text)
{
    static const char *const words[] = {"NaN", "-NaN", "Infinity", "-Infinity"};
    for (size_t i = 0; i < PH_LENGTH(words); i++) {
        if (*text == words[i][0] && as_after(text, words[i]))
            return text + strlen(words[i]);
    }
    return NULL;
}

/* Google Benchmark writes bare NaN and Infinity, which JSON lacks. */
static char *with_nulls(const char *text)
{
    char *copy = as_allocate(strlen(text) + 1, 2);
    bool is_quoted = false;
    for (char *out = copy; *text;) {
        const char *rest = is_quoted ? NULL : after_non_finite(text);
        if (rest) {
            out = stpcpy(out, "null");
            text = rest;
            continue;
        }
        is_quoted ^= *text == '"';
        if (*text == '\\' && text[1])
            *out++ = *text++;
        *out++ = *text++;
    }
    return copy;
}

static ph_status read_document(as_source *source, const json_t *document)
{
    if (json_is_array(json_object_get(document, "results")))
        return as_read_hyperfine(source, document);
    if (json_is_array(json_object_get(document, "benchmarks")))
        return as_read_google_benchmark(source, document);
    return ph_fail(source->error, PH_BAD_INPUT,
                   "%s is JSON, but not from hyperfine, perf or Google Benchmark%s",
                   source->text.name,
                   json_object_get(document, "cases") ? ". `assay report` reads records." : "");
}

ph_status as_read_json(as_source *source)
{
    size_t skipped = 0;
    char *strict = with_nulls(find_opening(&source->text, &skipped));
    json_error_t fault;
    /* Text may follow too, but not more results, which would be lost. */
    char *last = strrchr(strict, '}');
    if (last && !strpbrk(last, "{[\""))
        last[1] = '\0';
    json_t *document = json_loads(strict, JSON_DECODE_INT_AS_REAL, &fault);
    free(strict);
    if (!document)
        return as_fail_at(source->error, &source->text, (int)skipped + fault.line - 1,
                          "not valid JSON: %s", fault.text);
    const ph_status status = read_document(source, document);
    json_decref(document);
    return status;
}

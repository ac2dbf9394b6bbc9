/* Finds the JSON documents in a file, and hands each to the reader of its format. */
#include "assay/import/readers.h"
#include "assay/support/alloc.h"
#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

/* A title, a fence or a program's output may come before, between and after the documents. */
bool as_is_json(const as_text *text)
{
    return as_has(text->whole, "\\A\\s*(?:\\[\\s*)?\\{") ||
           (as_has(text->whole, "(*ANYCRLF)^[ \\t]*\\[?\\{") &&
            as_has(text->whole, "\"(?:results|benchmarks|primaryMetric|benchmark-complete)\""));
}

char *as_describe_parameters(const json_t *parameters)
{
    char *text = as_copy("");
    const char *name = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)parameters, name, value) {
        const char *shown =
            json_is_string(value) ? json_string_value(value) : as_json_member(value, "value");
        char *part = as_format("%s=%s", name, shown ? shown : "?");
        as_append_part(&text, ", ", part);
        free(part);
    }
    return text;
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
    const json_t *benchmarks = json_object_get(document, "benchmarks");
    const json_t *first = json_array_get(benchmarks, 0);
    source->side->process++;
    if (json_is_array(json_object_get(document, "results")))
        return as_read_hyperfine(source, document);
    if (as_json_member(document, "reason"))
        return as_read_criterion_message(source, document);
    if (json_object_get(first, "stats"))
        return as_read_pytest_benchmark(source, document);
    if (json_object_get(first, "runs"))
        return as_read_pyperf(source, document);
    if (json_is_array(benchmarks))
        return as_read_google_benchmark(source, document);
    if (json_object_get(json_array_get(document, 0), "primaryMetric"))
        return as_read_jmh(source, document);
    return ph_fail(source->error, PH_BAD_INPUT,
                   "%s is JSON, but not from a tool that assay knows%s", source->text.name,
                   json_object_get(document, "cases")   ? ". `assay report` reads records."
                   : json_object_get(document, "iters") ? ". Give criterion's folder, not one file."
                                                        : "");
}

static bool opens_document(const char *text)
{
    text += strspn(text, AS_BLANKS);
    return *text == '{' || (*text == '[' && text[1 + strspn(text + 1, SPACE)] == '{');
}

static size_t count_line_ends(const char *from, const char *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += *from == '\n' || (*from == '\r' && from[1] != '\n');
    return count;
}

/* Passes over one line of text that is not JSON. Returns the start of the next. */
static const char *skip_line(as_source *source, const char *next, size_t line)
{
    const size_t length = strcspn(next, "\r\n");
    char *text = as_must(strndup(next, length));
    if (as_tells_of_failure(text))
        as_note_failure_at(source, line);
    else if (as_has(text, "^\\s*\"\\w+\" ?:"))
        as_side_note_doubt(source->side, "%s, line %zu, has JSON outside any document",
                           source->text.name, line + 1);
    free(text);
    return next + length + (next[length] != '\0');
}

static ph_status parse_documents(json_t *documents, as_source *source, const char *next)
{
    const char *end = next + strlen(next);
    for (size_t line = 0; next < end;) {
        const char *start = next;
        if (opens_document(next)) {
            json_error_t fault;
            json_t *document = json_loadb(next, (size_t)(end - next),
                                          JSON_DECODE_INT_AS_REAL | JSON_DISABLE_EOF_CHECK, &fault);
            if (!document || fault.position <= 0)
                return as_fail_at(source->error, &source->text, (int)line + fault.line - 1,
                                  "not valid JSON: %s", fault.text);
            json_array_append_new(documents, document);
            next += fault.position;
        } else {
            next = skip_line(source, next, line);
        }
        line += count_line_ends(start, next);
    }
    return PH_OK;
}

ph_status as_read_json(as_source *source)
{
    char *strict = with_nulls(source->text.whole);
    json_t *documents = json_array();
    ph_status status = parse_documents(documents, source, strict);
    free(strict);
    for (size_t i = 0; i < json_array_size(documents) && status == PH_OK; i++) {
        const json_t *document = json_array_get(documents, i);
        if (!as_hyperfine_repeats(json_array_get(documents, i + 1), document))
            status = read_document(source, document);
    }
    json_decref(documents);
    return status;
}

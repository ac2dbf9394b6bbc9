#include "base/json.h"

#include "base/text.h"
#include "base/unicode.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *ph_json_fault_text(enum json_error_code code)
{
    switch (code) {
    case json_error_numeric_overflow:
        return "this number is too large to read exactly. Put it in quotes.";
    case json_error_premature_end_of_input:
        return "the JSON ends too early. Is the file truncated?";
    case json_error_end_of_input_expected:
        return "more text follows the JSON";
    case json_error_duplicate_key:
        return "a key appears twice";
    case json_error_invalid_utf8:
        return "not JSON: the text is neither UTF-8 nor UTF-16";
    case json_error_stack_overflow:
        return "the JSON is nested too deeply";
    default:
        return "not valid JSON. Look there for a comment, a stray comma or other text.";
    }
}

ph_status ph_check_json_size(const ph_input *input, ph_error *error)
{
    if (input->size == 0)
        return ph_fail(error, PH_BAD_INPUT, "%s is empty", input->name);
    if (input->size > PH_LARGEST_JSON)
        return ph_fail(error, PH_BAD_INPUT, "%s has %s, and a JSON file may have at most %s",
                       input->name, ph_format_bytes(input->size).text,
                       ph_format_bytes(PH_LARGEST_JSON).text);
    return PH_OK;
}

ph_status ph_read_json_text(ph_text *text, ph_buffer *buffer, const ph_input *input,
                            ph_error *error)
{
    *text = (ph_text){0};
    *buffer = (ph_buffer){0};
    PH_TRY(ph_check_json_size(input, error));
    PH_TRY(ph_read_whole_text(buffer, &text->size, input, error));
    text->bytes = buffer->data;
    return PH_OK;
}

static ph_status parse(json_t **out, ph_text text, const char *name, ph_error *error)
{
    json_error_t fault = {0};
    errno = 0;
    *out = json_loadb((const char *)text.bytes, text.size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES,
                      &fault);
    if (*out)
        return PH_OK;
    /* Jansson reports most failed allocations as bad syntax, or not at all. */
    if (errno == ENOMEM)
        return ph_fail(error, PH_NO_MEMORY, "out of memory while reading %s", name);
    return ph_fail(error, PH_BAD_INPUT, "%s, line %d, column %d: %s", name, fault.line,
                   fault.column, ph_json_fault_text(json_error_code(&fault)));
}

ph_status ph_json_read(json_t **out, const ph_input *input, ph_error *error)
{
    *out = NULL;
    ph_text text;
    ph_buffer buffer;
    PH_TRY(ph_read_json_text(&text, &buffer, input, error));
    const ph_status status = parse(out, text, input->name, error);
    ph_buffer_free(&buffer);
    return status;
}

ph_status ph_json_print(char **out, json_t *document, ph_error *error)
{
    const size_t flags = JSON_INDENT(1);
    const size_t size = document ? json_dumpb(document, NULL, 0, flags) : 0;
    char *text = size ? malloc(size + 2) : NULL;
    if (text && json_dumpb(document, text, size, flags) == size) {
        memcpy(text + size, "\n", 2);
    } else {
        free(text);
        text = NULL;
    }
    json_decref(document);
    *out = text;
    return text ? PH_OK : ph_fail_memory(error);
}

json_t *ph_json_text(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string || !text ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *next = ascii; *next; next++) {
        if (*next & 0x80)
            *next = '?';
    }
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *ph_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

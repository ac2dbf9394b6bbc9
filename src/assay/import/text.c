#include "assay/import/text.h"

#include "assay/support/alloc.h"
#include "base/unicode.h"

#include <ctype.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static as_digest hash_bytes(const void *bytes, size_t size)
{
    unsigned char hash[crypto_hash_sha256_BYTES];
    as_digest digest;
    crypto_hash_sha256(hash, bytes, size);
    sodium_bin2hex(digest.text, sizeof digest.text, hash, sizeof hash);
    return digest;
}

static bool is_utf8(const char *bytes, size_t size)
{
    json_t *string = json_stringn(bytes, size);
    const bool is_valid = string != NULL;
    json_decref(string);
    return is_valid;
}

static ph_status hash_input(as_digest *digest, const ph_input *input, ph_error *error)
{
    void *bytes = as_allocate(input->size, 1);
    const ph_status status = ph_input_read(input, bytes, 0, input->size, error);
    const bool is_gzip = input->size > 2 && memcmp(bytes, "\x1f\x8b", 2) == 0;
    *digest = hash_bytes(bytes, input->size);
    free(bytes);
    if (status == PH_OK && is_gzip)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is compressed with gzip, as pyperf's .json.gz is. Unpack it first.",
                       input->name);
    return status;
}

/* Spreadsheets on Windows save CSV in Windows-1252. */
static ph_status read_utf8(char **whole, const ph_input *input, ph_error *error)
{
    ph_buffer text;
    size_t size;
    PH_TRY(ph_read_whole_text(&text, &size, input, error));
    ph_status status = PH_OK;
    if (strlen(text.data) < size)
        status =
            ph_fail(error, PH_BAD_INPUT, "%s is not text. Save a spreadsheet as CSV.", input->name);
    else if (!is_utf8(text.data, size))
        status = ph_convert_to_utf8(&text, &size, "WINDOWS-1252", input->name, error);
    if (status == PH_OK)
        *whole = as_copy(text.data);
    ph_buffer_free(&text);
    return status;
}

static void remove_colours(char *text)
{
    char *out = text;
    while (*text) {
        if (text[0] != '\033' || text[1] != '[') {
            *out++ = *text++;
            continue;
        }
        text += 2 + strspn(text + 2, AS_DIGITS ";?");
        text += isalpha((unsigned char)*text) != 0;
    }
    *out = '\0';
}

static void split_lines(as_text *text)
{
    size_t most = 1;
    for (const char *next = text->whole; *next; next++)
        most += *next == '\n' || *next == '\r';
    text->lines = as_allocate(most, sizeof *text->lines);
    for (char *next = as_copy(text->whole); next;) {
        text->lines[text->line_count++] = next;
        char *end = strpbrk(next, "\r\n");
        next = end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
        if (end)
            *end = '\0';
    }
}

void as_text_make(as_text *text, const char *name, char *whole)
{
    remove_colours(whole);
    *text = (as_text){.name = name, .whole = whole};
    split_lines(text);
}

ph_status as_text_read(as_text *text, const ph_input *input, ph_error *error)
{
    *text = (as_text){0};
    if (input->size == 0)
        return ph_fail(error, PH_BAD_INPUT, "%s is empty", input->name);
    as_digest digest;
    PH_TRY(hash_input(&digest, input, error));
    char *whole = NULL;
    PH_TRY(read_utf8(&whole, input, error));
    as_text_make(text, input->name, whole);
    text->digest = digest;
    return PH_OK;
}

void as_text_free(as_text *text)
{
    if (text->lines)
        free(text->lines[0]);
    free(text->lines);
    free(text->whole);
}

char *as_trim(char *text)
{
    static const char *const blanks[] = {" ", "\t", "\u00a0"};
    size_t length = strlen(text);
    for (size_t i = 0; i < sizeof blanks / sizeof *blanks;) {
        const size_t size = strlen(blanks[i]);
        const bool leads = length >= size && memcmp(text, blanks[i], size) == 0;
        const bool trails = length >= size && memcmp(text + length - size, blanks[i], size) == 0;
        text += leads ? size : 0;
        length -= leads || trails ? size : 0;
        i = leads || trails ? 0 : i + 1;
    }
    text[length] = '\0';
    return text;
}

char *as_after(const char *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? (char *)text + length : NULL;
}

bool as_is_one_of(const char *text, const char *choices)
{
    for (const size_t wanted = strlen(text);;) {
        const size_t length = strcspn(choices, "|");
        if (length == wanted && strncasecmp(choices, text, length) == 0)
            return true;
        if (!choices[length])
            return false;
        choices += length + 1;
    }
}

static bool find(const char *text, const char *pattern, as_slice *found)
{
    static struct {
        const char *text;
        as_pattern *compiled;
    } *known;
    static size_t count;
    size_t i = 0;
    while (i < count && known[i].text != pattern)
        i++;
    if (i == count) {
        known = as_resize(known, ++count, sizeof *known);
        known[i].text = pattern;
        known[i].compiled = as_pattern_compile(pattern);
    }
    return as_pattern_find(known[i].compiled, (as_slice){text, strlen(text)}, found);
}

bool as_has(const char *text, const char *pattern)
{
    return find(text, pattern, NULL);
}

char *as_capture(const char *text, const char *pattern)
{
    as_slice found;
    return find(text, pattern, &found) ? as_must(strndup(found.start, found.length)) : NULL;
}

void as_append_part(char **text, const char *separator, const char *part)
{
    const char *start = *text ? *text : "";
    char *longer = as_format("%s%s%s", start, *start && *part ? separator : "", part);
    free(*text);
    *text = longer;
}

#include "assay/import/text.h"

#include "assay/support/alloc.h"
#include "base/unicode.h"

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

static ph_status decode(as_text *text, ph_buffer *bytes, const ph_input *input, ph_error *error)
{
    size_t size = input->size;
    PH_TRY(ph_input_read(input, bytes->data, 0, size, error));
    text->digest = hash_bytes(bytes->data, size);
    const char *encoding = ph_utf16_variant(bytes->data, size);
    if (encoding || !is_utf8(bytes->data, size))
        PH_TRY(ph_convert_to_utf8(bytes, &size, encoding ? encoding : "WINDOWS-1252", error));
    if (memchr(bytes->data, '\0', size) || !is_utf8(bytes->data, size))
        return ph_fail(error, PH_BAD_INPUT, "%s is not text. Save a spreadsheet as CSV.",
                       input->name);
    const size_t mark = size >= 3 && memcmp(bytes->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    text->whole = as_must(strndup((const char *)bytes->data + mark, size - mark));
    return PH_OK;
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

ph_status as_text_read(as_text *text, const ph_input *input, ph_error *error)
{
    *text = (as_text){.name = input->name};
    if (input->size == 0)
        return ph_fail(error, PH_BAD_INPUT, "%s is empty", input->name);
    ph_buffer bytes;
    PH_TRY(ph_buffer_create(&bytes, input->size, 1, error));
    const ph_status status = decode(text, &bytes, input, error);
    ph_buffer_free(&bytes);
    if (status == PH_OK)
        split_lines(text);
    return status;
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

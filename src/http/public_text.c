#include "http/public_text.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { PIECE_BYTES = 4096 };

struct ph_public_text {
    ph_open_result *result;
    ph_public_form form;
    uint64_t offset; /* Of the next piece in the stored text. */
    bool is_in_string;
    bool is_escaped;
    char converted[2 * PIECE_BYTES];
    size_t start; /* What has not been read of `converted`. */
    size_t end;
};

static void convert(ph_public_text *text, char byte)
{
    const bool is_outside = !text->is_in_string, is_escaped = text->is_escaped;
    if (is_outside && (byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t'))
        return;
    text->is_escaped = !is_escaped && byte == '\\';
    text->is_in_string ^= !is_escaped && byte == '"';
    if (text->form == PH_AS_STRING && (byte == '"' || byte == '\\'))
        text->converted[text->end++] = '\\';
    text->converted[text->end++] = byte;
    if (text->form == PH_AS_VALUE && is_outside && byte == ',')
        text->converted[text->end++] = ' ';
}

static ph_status fail_damaged(ph_error *error)
{
    return ph_fail(error, PH_IO_ERROR, "the result is damaged");
}

/* `checker` may be null. */
static ph_status convert_piece(ph_public_text *text, yajl_handle checker, ph_error *error)
{
    char piece[PIECE_BYTES];
    const size_t size = ph_min(sizeof piece, text->result->public_size - text->offset);
    PH_TRY(ph_result_read_public(text->result, piece, text->offset, size, error));
    if (size == 0 ||
        (checker && yajl_parse(checker, (const uint8_t *)piece, size) != yajl_status_ok))
        return fail_damaged(error);
    text->offset += size;
    text->start = text->end = 0;
    for (size_t i = 0; i < size; i++)
        convert(text, piece[i]);
    return PH_OK;
}

static ph_status measure(uint64_t *size, ph_public_text *text, yajl_handle checker, ph_error *error)
{
    for (*size = 0; text->offset < text->result->public_size; *size += text->end)
        PH_TRY(convert_piece(text, checker, error));
    text->offset = text->end = 0;
    return yajl_complete_parse(checker) == yajl_status_ok ? PH_OK : fail_damaged(error);
}

ph_status ph_public_text_create(ph_public_text **out, uint64_t *size, ph_open_result *result,
                                ph_public_form form, ph_error *error)
{
    ph_public_text *text = malloc(sizeof *text);
    yajl_handle checker = text ? yajl_alloc(NULL, NULL, NULL) : NULL;
    if (!checker) {
        free(text);
        return ph_fail_memory(error);
    }
    *text = (ph_public_text){.result = result, .form = form};
    const ph_status status = measure(size, text, checker, error);
    yajl_free(checker);
    if (status == PH_OK)
        *out = text;
    else
        free(text);
    return status;
}

ph_status ph_public_text_read(ph_public_text *text, char *out, size_t size, ph_error *error)
{
    for (size_t done = 0; done < size;) {
        if (text->start == text->end)
            PH_TRY(convert_piece(text, NULL, error));
        const size_t count = ph_min(size - done, text->end - text->start);
        memcpy(out + done, text->converted + text->start, count);
        text->start += count;
        done += count;
    }
    return PH_OK;
}

void ph_public_text_destroy(ph_public_text *text)
{
    free(text);
}

#include "base/unicode.h"

#include "base/integer.h"
#include "base/text.h"

#include <assert.h>
#include <iconv.h>
#include <string.h>

enum { LONGEST_MARK = 3 };

typedef struct {
    const char *utf16; /* iconv's name for the byte order, or null for UTF-8. */
    size_t mark_size;
} text_encoding;

/* UTF-16 without a mark is recognised by the zero byte in its first character, which is ASCII in
 * every format that we read. */
static text_encoding find_encoding(const uint8_t *bytes, size_t size)
{
    if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        return (text_encoding){NULL, 3};
    if (size >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0)
        return (text_encoding){"UTF-16LE", 2};
    if (size >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0)
        return (text_encoding){"UTF-16BE", 2};
    if (size >= 2 && (bytes[0] == 0) != (bytes[1] == 0))
        return (text_encoding){bytes[0] ? "UTF-16LE" : "UTF-16BE", 0};
    return (text_encoding){NULL, 0};
}

size_t ph_byte_order_mark_size(const uint8_t *bytes, size_t size)
{
    return find_encoding(bytes, size).mark_size;
}

bool ph_is_utf16(const uint8_t *bytes, size_t size)
{
    return find_encoding(bytes, size).utf16 != NULL;
}

static ph_status convert(ph_buffer *utf8, size_t *size, char *from, const char *encoding,
                         const char *name, ph_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return ph_fail(error, errno == ENOMEM ? PH_NO_MEMORY : PH_IO_ERROR,
                       "cannot read %s: the C library's converter for %s did not load", name,
                       encoding);
    char *to = utf8->data;
    size_t unread = *size;
    size_t room = utf8->size - 1;
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    if (unread > 0)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s looks like %s text, but stops being so after %s byte%s. Is it "
                       "truncated, or not text?",
                       name, encoding, PH_COUNT(*size - unread), PH_PLURAL(*size - unread));
    *size = (size_t)(to - (char *)utf8->data);
    return PH_OK;
}

ph_status ph_convert_to_utf8(ph_buffer *text, size_t *size, const char *encoding, const char *name,
                             ph_error *error)
{
    /* One byte gives at most three. Pages that are never written take no memory. */
    ph_buffer utf8;
    PH_TRY(ph_buffer_create(&utf8, *size + 1, 3, error));
    const ph_status status = convert(&utf8, size, text->data, encoding, name, error);
    if (status != PH_OK) {
        ph_buffer_free(&utf8);
        return status;
    }
    ph_buffer_free(text);
    *text = utf8;
    return PH_OK;
}

/* Copies the input from `start` on into a new buffer, followed by a zero byte. */
static ph_status read_rest(ph_buffer *out, const ph_input *input, uint64_t start, ph_error *error)
{
    PH_TRY(ph_buffer_create(out, input->size - start + 1, 1, error));
    const ph_status status = ph_input_read(input, out->data, start, input->size - start, error);
    if (status != PH_OK)
        ph_buffer_free(out);
    return status;
}

ph_status ph_text_open(ph_text_input *text, const ph_input *input, ph_error *error)
{
    *text = (ph_text_input){0};
    uint8_t first[LONGEST_MARK];
    const size_t first_size = ph_min(input->size, sizeof first);
    PH_TRY(ph_input_read(input, first, 0, first_size, error));
    const text_encoding encoding = find_encoding(first, first_size);
    size_t size = input->size - encoding.mark_size;
    ph_buffer converted = {0};
    if (encoding.utf16) {
        PH_TRY(read_rest(&converted, input, encoding.mark_size, error));
        const ph_status status =
            ph_convert_to_utf8(&converted, &size, encoding.utf16, input->name, error);
        if (status != PH_OK) {
            ph_buffer_free(&converted);
            return status;
        }
    }
    *text = (ph_text_input){size, input, encoding.mark_size, converted};
    return PH_OK;
}

ph_status ph_text_read(const ph_text_input *text, void *out, uint64_t offset, size_t size,
                       ph_error *error)
{
    assert(offset <= text->size && size <= text->size - offset);
    if (!text->converted.data)
        return ph_input_read(text->input, out, text->start + offset, size, error);
    memcpy(out, (const uint8_t *)text->converted.data + offset, size);
    return PH_OK;
}

void ph_text_close(ph_text_input *text)
{
    ph_buffer_free(&text->converted);
    *text = (ph_text_input){0};
}

ph_status ph_read_whole_text(ph_buffer *out, size_t *size, const ph_input *input, ph_error *error)
{
    *out = (ph_buffer){0};
    *size = 0;
    ph_text_input text;
    PH_TRY(ph_text_open(&text, input, error));
    if (text.converted.data)
        *out = text.converted;
    else
        PH_TRY(read_rest(out, input, text.start, error));
    *size = text.size;
    return PH_OK;
}

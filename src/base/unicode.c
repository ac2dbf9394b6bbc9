#include "base/unicode.h"

#include <iconv.h>

const char *ph_utf16_variant(const uint8_t *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] != 0 && bytes[1] == 0))
        return "UTF-16LE";
    if ((bytes[0] == 0xfe && bytes[1] == 0xff) || (bytes[0] == 0 && bytes[1] != 0))
        return "UTF-16BE";
    return NULL;
}

ph_status ph_convert_to_utf8(ph_buffer *text, size_t *size, const char *encoding, ph_error *error)
{
    ph_buffer utf8;
    PH_TRY(ph_buffer_create(&utf8, *size, 2, error));
    char *from = text->data;
    char *to = utf8.data;
    size_t unread = *size;
    size_t room = utf8.size;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter != -1) {
        iconv(converter, &from, &unread, &to, &room);
        iconv_close(converter);
    }
    if (unread == 0) {
        const ph_buffer original = *text;
        *size = utf8.size - room;
        *text = utf8;
        utf8 = original;
    }
    ph_buffer_free(&utf8);
    return PH_OK;
}

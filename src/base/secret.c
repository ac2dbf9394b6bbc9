#include "base/secret.h"

#include "base/json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20, LONGEST_TOKEN = 1024 };

static ph_status keep(ph_buffer *out, const void *bytes, size_t size, ph_error *error)
{
    PH_TRY(ph_buffer_create(out, size + 1, 1, error));
    if (size > 0)
        memcpy(out->data, bytes, size);
    return PH_OK;
}

ph_status ph_read_secret_text(ph_buffer *out, const char *path, ph_error *error)
{
    ph_input input = {0};
    ph_buffer raw = {0};
    ph_text text = {0};
    ph_status status = ph_input_open(&input, path, error);
    if (status == PH_OK && input.size > LARGEST_FILE)
        status = ph_fail(error, PH_BAD_INPUT, "%s is too large for a token, a key or a certificate",
                         path);
    if (status == PH_OK && input.size > 0)
        status = ph_read_json_text(&text, &raw, &input, error);
    if (status == PH_OK && text.size > 0 && memchr(text.bytes, 0, text.size))
        status = ph_fail(error, PH_BAD_INPUT, "%s is not a text file", path);
    if (status == PH_OK)
        status = keep(out, text.bytes, text.size, error);
    ph_buffer_free(&raw);
    ph_input_close(&input);
    return status;
}

static ph_status trim_token(ph_buffer *token, const char *text, const char *source, ph_error *error)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    if (length == 0)
        return ph_fail(error, PH_BAD_INPUT, "%s holds no token", source);
    bool is_plain = length <= LONGEST_TOKEN;
    for (size_t i = 0; i < length; i++)
        is_plain &= text[i] > ' ' && text[i] <= '~';
    if (!is_plain)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s must hold just the token: one word of up to %d printable ASCII "
                       "characters, such as `openssl rand -hex 32` prints",
                       source, LONGEST_TOKEN);
    return keep(token, text, length, error);
}

ph_status ph_read_token(ph_buffer *token, const char *path, ph_error *error)
{
    if (!path) {
        const char *text = getenv(PH_TOKEN_VARIABLE);
        return text && *text ? trim_token(token, text, PH_TOKEN_VARIABLE, error) : PH_OK;
    }
    ph_buffer text = {0};
    ph_status status = ph_read_secret_text(&text, path, error);
    if (status == PH_OK)
        status = trim_token(token, text.data, path, error);
    ph_buffer_free(&text);
    return status;
}

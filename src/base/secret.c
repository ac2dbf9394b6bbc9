#include "base/secret.h"

#include "base/unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20, LONGEST_TOKEN = 1024 };

static ph_status read_small_text(ph_buffer *out, const ph_input *input, ph_error *error)
{
    if (input->size > LARGEST_FILE)
        return ph_fail(error, PH_BAD_INPUT, "%s is too large for a token, a key or a certificate",
                       input->name);
    size_t size;
    PH_TRY(ph_read_whole_text(out, &size, input, error));
    if (strlen(out->data) == size)
        return PH_OK;
    ph_buffer_free(out);
    return ph_fail(error, PH_BAD_INPUT, "%s is not a text file", input->name);
}

ph_status ph_read_secret_text(ph_buffer *out, const char *path, ph_error *error)
{
    *out = (ph_buffer){0};
    ph_input input;
    PH_TRY(ph_input_open(&input, path, error));
    const ph_status status = read_small_text(out, &input, error);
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
    PH_TRY(ph_buffer_create(token, length + 1, 1, error));
    memcpy(token->data, text, length);
    return PH_OK;
}

ph_status ph_read_token(ph_buffer *token, const char *path, ph_error *error)
{
    *token = (ph_buffer){0};
    if (!path) {
        const char *text = getenv(PH_TOKEN_VARIABLE);
        return text && *text ? trim_token(token, text, PH_TOKEN_VARIABLE, error) : PH_OK;
    }
    ph_buffer text;
    PH_TRY(ph_read_secret_text(&text, path, error));
    const ph_status status = trim_token(token, text.data, path, error);
    ph_buffer_free(&text);
    return status;
}

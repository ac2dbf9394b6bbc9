#include "circom/signals.h"

#include "base/integer.h"
#include "base/text.h"
#include "base/unicode.h"
#include "field/numeral.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>

enum { CHUNK_BYTES = 16 << 10, DEEPEST = 64, LONGEST_TOKEN = 1 << 20 };

typedef struct {
    yajl_gen writer;
    FILE *out;
    const ph_scalar_field *field;
    size_t depth;
    uint64_t token_count;
    const char *fault; /* Why we refused JSON that YAJL accepts, or null. */
} quoter;

static void print(void *user, const char *text, size_t size)
{
    fwrite(text, 1, size, ((quoter *)user)->out);
}

static int refuse(quoter *q, const char *fault)
{
    q->fault = fault;
    return 0;
}

static int copy_string(void *user, const unsigned char *text, size_t size)
{
    quoter *q = user;
    q->token_count++;
    if (q->depth == 0)
        return refuse(q, "an object of signals was expected");
    return yajl_gen_string(q->writer, text, size) == yajl_gen_status_ok;
}

static int on_string(void *user, const unsigned char *text, size_t size)
{
    const quoter *q = user;
    ph_scalar value;
    if (!q->field || !memchr(text, '-', size) ||
        !ph_numeral_reduce(&value, q->field, (const char *)text, size))
        return copy_string(user, text, size);
    const ph_numeral reduced = ph_numeral_print(value.word, PH_SCALAR_WORDS);
    return copy_string(user, (const unsigned char *)reduced.text, strlen(reduced.text));
}

static int on_number(void *user, const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '.' || text[i] == 'e' || text[i] == 'E')
            return refuse(user, "a signal is an integer, with no point and no exponent");
    }
    return on_string(user, (const unsigned char *)text, size);
}

static int on_boolean(void *user, int is_true)
{
    return on_string(user, (const unsigned char *)(is_true ? "1" : "0"), 1);
}

static int on_null(void *user)
{
    return refuse(user, "a signal cannot be null");
}

static int on_object(void *user)
{
    quoter *q = user;
    return ++q->depth > DEEPEST ? refuse(q, "the JSON is nested too deeply")
                                : yajl_gen_map_open(q->writer) == yajl_gen_status_ok;
}

static int on_array(void *user)
{
    quoter *q = user;
    if (q->depth == 0)
        return refuse(q, "an object of signals was expected");
    return ++q->depth > DEEPEST ? refuse(q, "the JSON is nested too deeply")
                                : yajl_gen_array_open(q->writer) == yajl_gen_status_ok;
}

static int on_object_end(void *user)
{
    quoter *q = user;
    q->depth--;
    return yajl_gen_map_close(q->writer) == yajl_gen_status_ok;
}

static int on_array_end(void *user)
{
    quoter *q = user;
    q->depth--;
    return yajl_gen_array_close(q->writer) == yajl_gen_status_ok;
}

static ph_status refuse_at(const quoter *q, const ph_text_input *text, uint64_t offset,
                           ph_error *error)
{
    return ph_fail(error, PH_BAD_INPUT, "%s, byte %s: %s", text->input->name,
                   PH_COUNT(text->start + offset), q->fault ? q->fault : "not valid JSON in UTF-8");
}

/* YAJL holds a whole token in memory, so limiting a token's length limits memory. */
static ph_status feed(quoter *q, yajl_handle parser, uint8_t chunk[CHUNK_BYTES],
                      const ph_text_input *text, ph_error *error)
{
    uint64_t last_token_at = 0;
    for (uint64_t done = 0; done < text->size; done += CHUNK_BYTES) {
        const size_t size = ph_min(CHUNK_BYTES, text->size - done);
        PH_TRY(ph_text_read(text, chunk, done, size, error));
        const uint64_t tokens = q->token_count;
        if (yajl_parse(parser, chunk, size) != yajl_status_ok)
            return refuse_at(q, text, done + yajl_get_bytes_consumed(parser), error);
        last_token_at = q->token_count > tokens ? done : last_token_at;
        if (done - last_token_at > LONGEST_TOKEN) {
            q->fault = "a value is over 1 MiB long";
            return refuse_at(q, text, done, error);
        }
    }
    if (yajl_complete_parse(parser) == yajl_status_ok)
        return PH_OK;
    q->fault = q->fault ? q->fault : "the JSON ends too early";
    return refuse_at(q, text, text->size, error);
}

static ph_status check_size(const ph_input *body, ph_error *error)
{
    if (body->size <= PH_MOST_UTF16_SIGNAL_BYTES)
        return PH_OK;
    uint8_t start[2];
    PH_TRY(ph_input_read(body, start, 0, sizeof start, error));
    if (!ph_is_utf16(start, sizeof start))
        return PH_OK;
    return ph_fail(error, PH_BAD_INPUT,
                   "%s is %s of UTF-16, and the limit for that is %s. Save it as UTF-8.",
                   body->name, ph_format_bytes(body->size).text,
                   ph_format_bytes(PH_MOST_UTF16_SIGNAL_BYTES).text);
}

static ph_status quote(FILE *out, const ph_input *body, const ph_scalar_field *field,
                       ph_error *error)
{
    static const yajl_callbacks callbacks = {on_null,       on_boolean, NULL,        NULL,
                                             on_number,     on_string,  on_object,   copy_string,
                                             on_object_end, on_array,   on_array_end};
    ph_text_input text;
    PH_TRY(check_size(body, error));
    PH_TRY(ph_text_open(&text, body, error));
    quoter q = {.writer = yajl_gen_alloc(NULL), .out = out, .field = field};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &q);
    uint8_t chunk[CHUNK_BYTES];
    const ph_status status =
        q.writer && parser && yajl_gen_config(q.writer, yajl_gen_print_callback, print, &q)
            ? feed(&q, parser, chunk, &text, error)
            : ph_fail_memory(error);
    explicit_bzero(chunk, sizeof chunk);
    ph_text_close(&text);
    if (parser)
        yajl_free(parser);
    if (q.writer)
        yajl_gen_free(q.writer);
    return status;
}

ph_status ph_quote_signals(int descriptor, const ph_input *body, const ph_scalar_field *field,
                           ph_error *error)
{
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    FILE *out = copy >= 0 ? fdopen(copy, "w") : NULL;
    if (!out) {
        const int code = errno;
        close(copy);
        return ph_fail_system(error, code, "store", body->name);
    }
    char buffer[BUFSIZ];
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    const ph_status status = quote(out, body, field, error);
    const bool has_failed = ferror(out);
    const bool is_stored = fclose(out) == 0 && !has_failed;
    explicit_bzero(buffer, sizeof buffer);
    return status != PH_OK || is_stored ? status
                                        : ph_fail_system(error, errno, "store", body->name);
}

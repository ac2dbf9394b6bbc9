#include "engine/intake.h"

#include "base/file_kind.h"
#include "base/text.h"
#include "filecoin/params.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>

enum { CHUNK_BYTES = 16 << 10, DEEPEST = 64, LONGEST_TOKEN = 1 << 20 };

ph_status ph_classify_input(ph_input_kind *kind, const ph_key *key, const ph_input *body,
                            bool has_generator, ph_error *error)
{
    const ph_key_about *about = ph_key_describe(key);
    const bool is_circom = about->scheme == &ph_circom_scheme;
    ph_file_identity found;
    PH_TRY(ph_identify_file_or_key(&found, body, error));
    *kind = !is_circom                   ? PH_PHASE1_INPUT
            : found.kind == PH_FILE_JSON ? PH_SIGNALS_INPUT
                                         : PH_WITNESS_INPUT;
    if (found.kind != PH_FILE_JSON && !(is_circom && found.kind == PH_FILE_WTNS))
        return ph_fail(error, PH_BAD_INPUT, "%s is %s, but %s takes %s", body->name,
                       found.description, about->name,
                       !is_circom      ? "the JSON of seal commit phase 1"
                       : has_generator ? "a witness (.wtns) or input JSON"
                                       : "a witness (.wtns)");
    if (*kind == PH_SIGNALS_INPUT && !has_generator)
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is JSON, but %s has no witness generator beside it. Send a .wtns.",
                       body->name, about->name);
    return PH_OK;
}

typedef struct {
    yajl_gen writer;
    FILE *out;
    size_t depth;
    uint64_t token_count;
    const char *fault; /* Ours, where YAJL sees none. */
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

static int on_string(void *user, const unsigned char *text, size_t size)
{
    quoter *q = user;
    q->token_count++;
    if (q->depth == 0)
        return refuse(q, "an object of signals was expected");
    return yajl_gen_string(q->writer, text, size) == yajl_gen_status_ok;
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

static ph_status refuse_at(const quoter *q, const ph_input *body, uint64_t offset, ph_error *error)
{
    return ph_fail(error, PH_BAD_INPUT, "%s, byte %s: %s", body->name, PH_COUNT(offset),
                   q->fault ? q->fault : "not valid JSON in UTF-8");
}

/* YAJL holds a token whole, so a bound on that is a bound on memory. */
static ph_status feed(quoter *q, yajl_handle parser, uint8_t chunk[CHUNK_BYTES],
                      const ph_input *body, ph_error *error)
{
    uint64_t last_token_at = 0;
    for (uint64_t done = 0; done < body->size; done += CHUNK_BYTES) {
        const size_t size = ph_min(CHUNK_BYTES, body->size - done);
        PH_TRY(ph_input_read(body, chunk, done, size, error));
        const size_t mark = done == 0 && size >= 3 && memcmp(chunk, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        const uint64_t tokens = q->token_count;
        if (yajl_parse(parser, chunk + mark, size - mark) != yajl_status_ok)
            return refuse_at(q, body, done + mark + yajl_get_bytes_consumed(parser), error);
        last_token_at = q->token_count > tokens ? done : last_token_at;
        if (done - last_token_at > LONGEST_TOKEN) {
            q->fault = "a value is over 1 MiB long";
            return refuse_at(q, body, done, error);
        }
    }
    if (yajl_complete_parse(parser) == yajl_status_ok)
        return PH_OK;
    q->fault = q->fault ? q->fault : "the JSON ends too early";
    return refuse_at(q, body, body->size, error);
}

static ph_status quote(FILE *out, const ph_input *body, ph_error *error)
{
    static const yajl_callbacks callbacks = {on_null,       on_boolean, NULL,        NULL,
                                             on_number,     on_string,  on_object,   on_string,
                                             on_object_end, on_array,   on_array_end};
    quoter q = {.writer = yajl_gen_alloc(NULL), .out = out};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &q);
    uint8_t chunk[CHUNK_BYTES];
    const ph_status status =
        q.writer && parser && yajl_gen_config(q.writer, yajl_gen_print_callback, print, &q)
            ? feed(&q, parser, chunk, body, error)
            : ph_fail_memory(error);
    explicit_bzero(chunk, sizeof chunk);
    if (parser)
        yajl_free(parser);
    if (q.writer)
        yajl_gen_free(q.writer);
    return status;
}

ph_status ph_quote_signals(int descriptor, const ph_input *body, ph_error *error)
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
    const ph_status status = quote(out, body, error);
    const bool has_failed = ferror(out);
    const bool is_stored = fclose(out) == 0 && !has_failed;
    explicit_bzero(buffer, sizeof buffer);
    return status != PH_OK || is_stored ? status
                                        : ph_fail_system(error, errno, "store", body->name);
}

ph_status ph_open_secret_file(int *descriptor, ph_error *error)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    *descriptor = open(folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
    char path[PATH_MAX];
    if (*descriptor < 0 && snprintf(path, sizeof path, "%s/proofhouse-XXXXXX", folder) < PATH_MAX) {
        *descriptor = mkostemp(path, O_CLOEXEC);
        if (*descriptor >= 0)
            unlink(path);
    }
    return *descriptor >= 0 ? PH_OK : ph_fail_system(error, errno, "make", "a temporary file");
}

#include "assay/measure/replies.h"

#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "base/integer.h"

#include <inttypes.h>
#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    size_t size;
    bool is_wrong;
} distinct_reply;

struct as_replies {
    const as_bench *bench;
    const as_plan *plan;
    as_arm_id arm;
    const as_output_reader *reader;
    as_pattern **expected; /* Ends with null. */
    unsigned char key[crypto_shorthash_KEYBYTES];
    json_t *indices; /* From the hash of a body to its place in `distinct`. */
    json_t *outputs; /* A set of the hashes that remain after --ignore-lines. */
    uint64_t output;
    distinct_reply *distinct;
    size_t checked;
    char *spool_path;
    FILE *spool; /* The bodies that await --check, end to end. Null if it could not be made. */
    double count;
    double bytes;
};

typedef struct {
    char text[17];
} hash_name;

static hash_name name_of(uint64_t hash)
{
    hash_name name;
    snprintf(name.text, sizeof name.text, "%" PRIx64, hash);
    return name;
}

as_replies *as_replies_create(const as_bench *bench, const as_plan *plan, as_arm_id arm,
                              const as_output_reader *reader)
{
    const json_t *expect = plan->service.expect;
    as_replies *replies = as_allocate(1, sizeof *replies);
    *replies =
        (as_replies){.bench = bench,
                     .plan = plan,
                     .arm = arm,
                     .reader = reader,
                     .expected = as_allocate(json_array_size(expect) + 1, sizeof(as_pattern *)),
                     .indices = json_object(),
                     .outputs = json_object(),
                     .spool_path = as_path_in(bench->scratch, "replies")};
    crypto_shorthash_keygen(replies->key);
    for (size_t i = 0; as_list_text(expect, i); i++)
        replies->expected[i] = as_pattern_compile(as_list_text(expect, i));
    if (plan->check)
        replies->spool = fopen(replies->spool_path, "w+e");
    return replies;
}

void as_replies_free(as_replies *replies)
{
    for (as_pattern **pattern = replies->expected; *pattern; pattern++)
        as_pattern_free(*pattern);
    if (replies->spool)
        fclose(replies->spool);
    unlink(replies->spool_path);
    json_decref(replies->indices);
    json_decref(replies->outputs);
    free(replies->expected);
    free(replies->distinct);
    free(replies->spool_path);
    free(replies);
}

static void add_to_output(as_replies *replies, as_slice body)
{
    const uint64_t hash = as_hash_output(replies->reader, body);
    const size_t known = json_object_size(replies->outputs);
    json_object_set_new(replies->outputs, name_of(hash).text, json_true());
    if (json_object_size(replies->outputs) > known)
        replies->output += hash;
}

static size_t index_of(as_replies *replies, as_slice body)
{
    unsigned char hash[crypto_shorthash_BYTES];
    crypto_shorthash(hash, (const unsigned char *)body.start, body.length, replies->key);
    const hash_name name = name_of(ph_load_u64(hash));
    const json_t *known = json_object_get(replies->indices, name.text);
    if (known)
        return (size_t)json_integer_value(known);
    const size_t index = json_object_size(replies->indices);
    json_object_set_new(replies->indices, name.text, json_integer((json_int_t)index));
    if ((index & (index - 1)) == 0)
        replies->distinct = as_resize(replies->distinct, 2 * index + 1, sizeof(distinct_reply));
    replies->distinct[index] = (distinct_reply){body.length, false};
    if (replies->reader)
        add_to_output(replies, body);
    if (replies->spool)
        fwrite(body.start, 1, body.length, replies->spool);
    return index;
}

bool as_inspect_reply(void *user, as_request *request, as_slice body)
{
    as_replies *replies = user;
    for (as_pattern **pattern = replies->expected; *pattern; pattern++) {
        if (!as_pattern_find(*pattern, body, NULL))
            return false;
    }
    replies->count++;
    replies->bytes += (double)body.length;
    if (replies->reader || replies->spool)
        request->reply = (uint32_t)index_of(replies, body);
    return true;
}

static ph_status copy_next_reply(const as_replies *replies, size_t size, const char *path,
                                 ph_error *error)
{
    char *body = as_allocate(size, 1);
    FILE *file = fopen(path, "we");
    bool is_copied =
        file && fread(body, 1, size, replies->spool) == size && fwrite(body, 1, size, file) == size;
    is_copied = file && fclose(file) == 0 && is_copied;
    const int code = errno;
    free(body);
    return is_copied ? PH_OK : ph_fail_system(error, code, "write", path);
}

static ph_status rewind_spool(const as_replies *replies, ph_error *error)
{
    if (!replies->spool || fseek(replies->spool, 0, SEEK_SET) != 0 || ferror(replies->spool))
        return ph_fail(error, PH_IO_ERROR, "cannot keep the replies for --check in %s",
                       replies->spool_path);
    return PH_OK;
}

static ph_status check_new_replies(as_replies *replies, const char *path, ph_error *complaint,
                                   ph_error *error)
{
    PH_TRY(rewind_spool(replies, error));
    const as_hook hook = {"--check", replies->plan->check, replies->arm, path,
                          replies->plan->timeout};
    for (; replies->checked < json_object_size(replies->indices); replies->checked++) {
        distinct_reply *reply = &replies->distinct[replies->checked];
        PH_TRY(copy_next_reply(replies, reply->size, path, error));
        const ph_status status = as_run_hook(replies->bench, hook, error);
        reply->is_wrong = status == PH_INVALID;
        if (reply->is_wrong)
            *complaint = *error;
        else
            PH_TRY(status);
    }
    return rewind_spool(replies, error);
}

ph_status as_check_replies(as_replies *replies, as_schedule *schedule, ph_error *complaint,
                           ph_error *error)
{
    if (!replies->plan->check)
        return PH_OK;
    char *path = as_path_in(replies->bench->scratch, "reply");
    const ph_status status = check_new_replies(replies, path, complaint, error);
    free(path);
    PH_TRY(status);
    for (as_request *r = schedule->requests; r < schedule->requests + schedule->count; r++) {
        if (r->fate == AS_SUCCEEDED && replies->distinct[r->reply].is_wrong)
            r->fate = AS_WRONG_REPLY;
    }
    return PH_OK;
}

uint64_t as_replies_output(const as_replies *replies)
{
    return json_object_size(replies->outputs) > 0 ? replies->output | 1 : 0;
}

double as_mean_reply_bytes(const as_replies *replies)
{
    return replies->count > 0 ? replies->bytes / replies->count : NAN;
}

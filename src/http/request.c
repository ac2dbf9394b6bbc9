#include "http/request.h"

#include "base/integer.h"
#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ph_problem ph_refuse_memory(ph_request *request)
{
    return ph_problem_of(ph_fail_memory(&request->error));
}

ph_problem ph_reply_json(ph_request *request, unsigned status, json_t *document)
{
    ph_reply *reply = &request->reply;
    char *text = document ? json_dumps(document, JSON_REAL_PRECISION(15)) : NULL;
    json_decref(document);
    const int size = text ? asprintf(&reply->body, "%s\n", text) : -1;
    free(text);
    if (size < 0) {
        reply->body = NULL;
        return ph_refuse_memory(request);
    }
    reply->size = (size_t)size;
    reply->status = status;
    reply->type = PH_JSON_TYPE;
    return PH_NO_PROBLEM;
}

ph_status ph_reply_read(ph_reply *reply, char *out, uint64_t offset, size_t size, ph_error *error)
{
    const uint64_t tail = reply->insert_at + reply->inserted_size, end = offset + size;
    const uint64_t first = ph_min(end, ph_max(offset, reply->insert_at));
    const uint64_t last = ph_min(end, ph_max(offset, tail));
    if (offset < first)
        memcpy(out, reply->body + offset, first - offset);
    if (last < end)
        memcpy(out + (last - offset), reply->body + (last - reply->inserted_size), end - last);
    return ph_public_text_read(reply->inserted, out + (first - offset), last - first, error);
}

void ph_reply_clear(ph_request *request)
{
    ph_reply *reply = &request->reply;
    ph_listings *listings = &request->http->listings;
    free(reply->body);
    reply->body = NULL;
    ph_public_text_destroy(reply->inserted);
    reply->inserted = NULL;
    ph_key_stream_destroy(reply->key);
    reply->key = NULL;
    ph_result_close(&reply->result);
    if (reply->listing_bytes == 0)
        return;
    pthread_mutex_lock(&listings->lock);
    listings->held_bytes -= reply->listing_bytes;
    reply->listing_bytes = 0;
    pthread_cond_broadcast(&listings->released);
    pthread_mutex_unlock(&listings->lock);
}

/* A small reply is copied whole, so that it no longer depends on the store. */
static ph_status copy_whole(ph_request *request)
{
    ph_reply *reply = &request->reply;
    const size_t size = reply->size + reply->inserted_size;
    char *whole = malloc(size);
    const ph_status status = whole ? ph_reply_read(reply, whole, 0, size, &request->error)
                                   : ph_fail_memory(&request->error);
    ph_reply_clear(request);
    reply->body = whole;
    reply->size = size;
    return status;
}

/* A quote within a string is escaped, so only a member's name can match. One in the proof would
 * come earlier. */
static void open_gap(ph_reply *reply, const char *member, ph_public_form form)
{
    char name[32];
    const size_t length = (size_t)snprintf(name, sizeof name, "\"%s\": ", member);
    for (const char *found = reply->body; (found = strstr(found, name)); found += length)
        reply->insert_at = (size_t)(found - reply->body) + length;
    const size_t removed = form == PH_AS_VALUE ? strlen("null") : 0;
    reply->insert_at += form == PH_AS_STRING;
    reply->size -= removed;
    char *gap = reply->body + reply->insert_at;
    memmove(gap, gap + removed, reply->size - reply->insert_at);
}

ph_problem ph_reply_result(ph_request *request, json_t *document, const char *member,
                           ph_public_form form)
{
    ph_reply *reply = &request->reply;
    if (!document)
        return ph_refuse(&request->error, PH_HTTP_INTERNAL,
                         "the result is damaged, or memory has run out");
    PH_PASS(ph_reply_json(request, 200, document));
    open_gap(reply, member, form);
    ph_status status = ph_public_text_create(&reply->inserted, &reply->inserted_size,
                                             &reply->result, form, &request->error);
    if (status == PH_OK && reply->size + reply->inserted_size <= PH_SMALL_REPLY_BYTES)
        status = copy_whole(request);
    return status == PH_NOT_FOUND ? PH_HTTP_NO_SUCH_JOB : ph_problem_of(status);
}

ph_problem ph_reply_listing(ph_request *request)
{
    enum { MOST_HELD_BYTES = 1 << 20 };
    ph_listings *listings = &request->http->listings;
    ph_reply *reply = &request->reply;
    pthread_mutex_lock(&listings->lock);
    while (listings->held_bytes > MOST_HELD_BYTES)
        pthread_cond_wait(&listings->released, &listings->lock);
    const ph_problem problem = request->route->answer(request);
    reply->listing_bytes = reply->size > PH_SMALL_REPLY_BYTES ? reply->size : 0;
    listings->held_bytes += reply->listing_bytes;
    pthread_mutex_unlock(&listings->lock);
    return problem;
}

void ph_count_refusal(ph_request *request, ph_problem problem)
{
    request->http->refusals[problem]++;
    if (PH_PROBLEMS[problem].status == 500)
        ph_log_at(PH_LOG_ERROR, "%s", request->error.message);
}

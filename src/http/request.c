#include "http/request.h"

#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>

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

void ph_count_refusal(ph_request *request, ph_problem problem)
{
    request->http->refusals[problem]++;
    if (PH_PROBLEMS[problem].status == 500)
        ph_log("%s", request->error.message);
}

#include "jobs/problem.h"

#include <stdio.h>

const ph_problem_kind PH_PROBLEMS[PH_PROBLEM_COUNT] = {
    [PH_NO_PROBLEM] = {200, ""},
    [PH_BAD_REQUEST] = {400, "bad_request"},
    [PH_BAD_BODY] = {400, "bad_input"},
    [PH_UNSATISFIED] = {400, "unsatisfied"},
    [PH_UNAUTHORIZED] = {401, "unauthorized"},
    [PH_FOREIGN_ORIGIN] = {403, "foreign_origin"},
    [PH_NO_SUCH_ROUTE] = {404, "no_such_route"},
    [PH_NO_SUCH_CIRCUIT] = {404, "no_such_circuit"},
    [PH_NO_SUCH_JOB] = {404, "no_such_job"},
    [PH_WRONG_METHOD] = {405, "wrong_method"},
    [PH_IDEMPOTENCY_CONFLICT] = {409, "idempotency_conflict"},
    [PH_NO_ROOM] = {409, "no_room"},
    [PH_BODY_TOO_LARGE] = {413, "body_too_large"},
    [PH_OVER_BUDGET] = {413, "over_budget"},
    [PH_QUEUE_FULL] = {429, "queue_full"},
    [PH_KEY_PROBLEM] = {500, "bad_key"},
    [PH_INTERNAL] = {500, "internal"},
    [PH_STOPPING] = {503, "stopping"},
    [PH_UNHEALTHY] = {503, "unhealthy"},
};

json_t *ph_json_message(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    ph_error ascii;
    snprintf(ascii.message, sizeof ascii.message, "%s", text);
    for (char *c = ascii.message; *c; c++) {
        if ((unsigned char)*c >= 0x80)
            *c = '?';
    }
    return json_string(ascii.message);
}

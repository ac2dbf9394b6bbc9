#include "http/problem.h"

const ph_problem_kind PH_PROBLEMS[PH_PROBLEM_COUNT] = {
    [PH_NO_PROBLEM] = {200, PH_NO_FAULT, ""},
    [PH_HTTP_BAD_REQUEST] = {400, PH_INPUT_FAULT, "bad_request"},
    [PH_HTTP_BAD_INPUT] = {400, PH_INPUT_FAULT, "bad_input"},
    [PH_HTTP_UNSATISFIED] = {400, PH_INPUT_FAULT, "unsatisfied"},
    [PH_HTTP_UNAUTHORIZED] = {401, PH_INPUT_FAULT, "unauthorized"},
    [PH_HTTP_FOREIGN_ORIGIN] = {403, PH_INPUT_FAULT, "foreign_origin"},
    [PH_HTTP_READ_ONLY_TOKEN] = {403, PH_INPUT_FAULT, "read_only_token"},
    [PH_HTTP_NO_SUCH_ROUTE] = {404, PH_INPUT_FAULT, "no_such_route"},
    [PH_HTTP_NO_SUCH_CIRCUIT] = {404, PH_INPUT_FAULT, "no_such_circuit"},
    [PH_HTTP_NO_SUCH_JOB] = {404, PH_INPUT_FAULT, "no_such_job"},
    [PH_HTTP_WRONG_METHOD] = {405, PH_INPUT_FAULT, "wrong_method"},
    [PH_HTTP_IDEMPOTENCY_CONFLICT] = {409, PH_INPUT_FAULT, "idempotency_conflict"},
    [PH_HTTP_NO_ROOM] = {409, PH_MACHINE_FAULT, "no_room"},
    [PH_HTTP_BODY_TOO_LARGE] = {413, PH_INPUT_FAULT, "body_too_large"},
    [PH_HTTP_OVER_BUDGET] = {413, PH_MACHINE_FAULT, "over_budget"},
    [PH_HTTP_QUEUE_FULL] = {429, PH_MACHINE_FAULT, "queue_full"},
    [PH_HTTP_BAD_KEY] = {500, PH_KEY_FAULT, "bad_key"},
    [PH_HTTP_INTERNAL] = {500, PH_MACHINE_FAULT, "internal"},
    [PH_HTTP_STOPPING] = {503, PH_MACHINE_FAULT, "stopping"},
    [PH_HTTP_UNHEALTHY] = {503, PH_MACHINE_FAULT, "unhealthy"},
};

ph_problem ph_problem_of(ph_status status)
{
    switch (status) {
    case PH_OK:
        return PH_NO_PROBLEM;
    case PH_INVALID:
        return PH_HTTP_UNSATISFIED;
    case PH_BAD_ARGUMENT:
        return PH_HTTP_BAD_REQUEST;
    case PH_NOT_FOUND:
        return PH_HTTP_NO_SUCH_CIRCUIT;
    case PH_CONFLICT:
        return PH_HTTP_IDEMPOTENCY_CONFLICT;
    case PH_TOO_LARGE:
        return PH_HTTP_BODY_TOO_LARGE;
    case PH_OVER_BUDGET:
        return PH_HTTP_OVER_BUDGET;
    case PH_NO_SPACE:
        return PH_HTTP_QUEUE_FULL;
    case PH_STOPPING:
        return PH_HTTP_STOPPING;
    default:
        break;
    }
    const ph_fault fault = ph_fault_of(status);
    if (fault == PH_INPUT_FAULT)
        return PH_HTTP_BAD_INPUT;
    return fault == PH_KEY_FAULT ? PH_HTTP_BAD_KEY : PH_HTTP_INTERNAL;
}

#include "http/problem.h"

const ph_problem_kind PH_PROBLEMS[PH_PROBLEM_COUNT] = {
    [PH_NO_PROBLEM] = {200, "", PH_NO_FAULT},
    [PH_HTTP_BAD_REQUEST] = {400, "bad_request", PH_INPUT_FAULT},
    [PH_HTTP_BAD_INPUT] = {400, "bad_input", PH_INPUT_FAULT},
    [PH_HTTP_UNSATISFIED] = {400, "unsatisfied", PH_INPUT_FAULT},
    [PH_HTTP_UNAUTHORIZED] = {401, "unauthorized", PH_INPUT_FAULT},
    [PH_HTTP_FOREIGN_ORIGIN] = {403, "foreign_origin", PH_INPUT_FAULT},
    [PH_HTTP_NO_SUCH_ROUTE] = {404, "no_such_route", PH_INPUT_FAULT},
    [PH_HTTP_NO_SUCH_CIRCUIT] = {404, "no_such_circuit", PH_INPUT_FAULT},
    [PH_HTTP_NO_SUCH_JOB] = {404, "no_such_job", PH_INPUT_FAULT},
    [PH_HTTP_WRONG_METHOD] = {405, "wrong_method", PH_INPUT_FAULT},
    [PH_HTTP_IDEMPOTENCY_CONFLICT] = {409, "idempotency_conflict", PH_INPUT_FAULT},
    [PH_HTTP_NO_ROOM] = {409, "no_room", PH_MACHINE_FAULT},
    [PH_HTTP_BODY_TOO_LARGE] = {413, "body_too_large", PH_INPUT_FAULT},
    [PH_HTTP_OVER_BUDGET] = {413, "over_budget", PH_MACHINE_FAULT},
    [PH_HTTP_QUEUE_FULL] = {429, "queue_full", PH_MACHINE_FAULT},
    [PH_HTTP_BAD_KEY] = {500, "bad_key", PH_KEY_FAULT},
    [PH_HTTP_INTERNAL] = {500, "internal", PH_MACHINE_FAULT},
    [PH_HTTP_STOPPING] = {503, "stopping", PH_MACHINE_FAULT},
    [PH_HTTP_UNHEALTHY] = {503, "unhealthy", PH_MACHINE_FAULT},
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

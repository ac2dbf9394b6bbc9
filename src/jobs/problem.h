/* Why a request was refused. Clients match on the codes, so those never change. */
#ifndef PH_JOBS_PROBLEM_H
#define PH_JOBS_PROBLEM_H

#include "base/status.h"

#include <jansson.h>

typedef enum {
    PH_NO_PROBLEM,
    PH_BAD_REQUEST,
    PH_BAD_BODY,
    PH_UNSATISFIED,
    PH_UNAUTHORIZED,
    PH_FOREIGN_ORIGIN,
    PH_NO_SUCH_ROUTE,
    PH_NO_SUCH_CIRCUIT,
    PH_NO_SUCH_JOB,
    PH_WRONG_METHOD,
    PH_IDEMPOTENCY_CONFLICT,
    PH_NO_ROOM,
    PH_BODY_TOO_LARGE,
    PH_OVER_BUDGET,
    PH_QUEUE_FULL,
    PH_KEY_PROBLEM,
    PH_INTERNAL,
    PH_STOPPING,
    PH_UNHEALTHY,
    PH_PROBLEM_COUNT,
} ph_problem;

typedef struct {
    unsigned status; /* HTTP's. */
    const char *code;
} ph_problem_kind;

extern const ph_problem_kind PH_PROBLEMS[PH_PROBLEM_COUNT];

#define ph_refuse(error, problem, ...) (ph_error_set((error), __VA_ARGS__), (ph_problem)(problem))

/* As PH_TRY, for a call that gives a problem. */
#define PH_PASS(call)                                                                              \
    do {                                                                                           \
        ph_problem passed_ = (call);                                                               \
        if (passed_ != PH_NO_PROBLEM)                                                              \
            return passed_;                                                                        \
    } while (0)

/* For a step whose failure is the service's own. */
static inline ph_problem ph_own_fault(ph_status status)
{
    return status == PH_OK ? PH_NO_PROBLEM : PH_INTERNAL;
}

/* A new JSON string. A message may quote a name that is not UTF-8, and must still get through. */
json_t *ph_json_message(const char *text);

#endif

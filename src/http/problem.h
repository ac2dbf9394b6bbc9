/* Why a request was refused. Clients match on the codes, so those never change. */
#ifndef PH_HTTP_PROBLEM_H
#define PH_HTTP_PROBLEM_H

#include "base/status.h"

typedef enum {
    PH_NO_PROBLEM,
    PH_HTTP_BAD_REQUEST,
    PH_HTTP_BAD_INPUT,
    PH_HTTP_UNSATISFIED,
    PH_HTTP_UNAUTHORIZED,
    PH_HTTP_FOREIGN_ORIGIN,
    PH_HTTP_READ_ONLY_TOKEN,
    PH_HTTP_NO_SUCH_ROUTE,
    PH_HTTP_NO_SUCH_CIRCUIT,
    PH_HTTP_NO_SUCH_JOB,
    PH_HTTP_WRONG_METHOD,
    PH_HTTP_IDEMPOTENCY_CONFLICT,
    PH_HTTP_NO_ROOM,
    PH_HTTP_BODY_TOO_LARGE,
    PH_HTTP_OVER_BUDGET,
    PH_HTTP_QUEUE_FULL,
    PH_HTTP_BAD_KEY,
    PH_HTTP_INTERNAL,
    PH_HTTP_STOPPING,
    PH_HTTP_UNHEALTHY,
    PH_PROBLEM_COUNT,
} ph_problem;

typedef struct {
    unsigned status; /* HTTP's. */
    ph_fault fault;
    const char *code;
} ph_problem_kind;

extern const ph_problem_kind PH_PROBLEMS[PH_PROBLEM_COUNT];

/* The usual problem for a status. It takes PH_NOT_FOUND to be about a circuit, and PH_NO_SPACE to
 * be about the queue or the disk that holds it. */
ph_problem ph_problem_of(ph_status status);

#define ph_refuse(error, problem, ...) (ph_error_set((error), __VA_ARGS__), (ph_problem)(problem))

/* As PH_TRY, for a call that gives a problem. */
#define PH_PASS(call)                                                                              \
    do {                                                                                           \
        ph_problem passed_ = (call);                                                               \
        if (passed_ != PH_NO_PROBLEM)                                                              \
            return passed_;                                                                        \
    } while (0)

#endif

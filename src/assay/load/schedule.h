/* The requests of one run of load: when each is due, and what became of it. */
#ifndef AS_LOAD_SCHEDULE_H
#define AS_LOAD_SCHEDULE_H

#include "assay/plan/plan.h"

typedef enum {
    AS_UNANSWERED,
    AS_SUCCEEDED,
    AS_REJECTED, /* 429 or 503. */
    AS_REQUEST_TIMED_OUT,
    AS_REQUEST_FAILED,
    AS_WRONG_REPLY,      /* A 2xx that failed its check. */
    AS_GENERATOR_FAILED, /* This side ran out of ports or descriptors. */
    AS_FATE_COUNT,
} as_fate;

/* Times are in seconds from the start. */
typedef struct {
    double due;
    double sent;
    double ended;
    uint32_t reply;  /* Which of the distinct bodies it got, if it succeeded. */
    uint16_t status; /* HTTP's, or zero. */
    uint8_t fate;
} as_request;

typedef struct {
    as_request *requests; /* In the order that they are due. To free(). */
    size_t count;
    double rate; /* Zero for a preloaded batch, like the next. */
    double duration;
    bool is_poisson;
    char transport_error[128]; /* The first, if any. */
} as_schedule;

/* rate * duration is at most AS_MOST_REQUESTS. There is always a request at time zero. */
as_schedule as_schedule_arrivals(double rate, double duration, bool is_poisson, uint64_t seed);

as_schedule as_schedule_batch(size_t count);

/* After an interrupt, keeps the part before the first request that has no answer. */
void as_schedule_keep_answered(as_schedule *schedule);

#endif

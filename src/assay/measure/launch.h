/* One run of a command, as asked for and as observed. */
#ifndef AS_MEASURE_LAUNCH_H
#define AS_MEASURE_LAUNCH_H

#include "assay/measure/counters.h"
#include "assay/record/record.h"

enum { AS_MOST_VARIABLES = 4, AS_TIMELINE_POINTS = 128 };

/* The part of a request that has no pointers. */
typedef struct {
    double timeout;      /* Zero for none. */
    double cancel_after; /* Send SIGTERM to its process group after this long. Zero for never. */
    double memory_limit;
    as_limit_kind limit;
    bool keeps_leftovers; /* A hook may start a server. Otherwise they are killed. */
    bool is_server;       /* When abandoned, it is cancelled first, and not killed outright. */
    size_t event_count;
    as_event events[AS_MOST_EVENTS];
} as_launch_terms;

typedef struct {
    as_launch_terms terms;
    const char *folder;
    const char *input;
    const char *output;
    const char *errors;
    const char *variables[AS_MOST_VARIABLES]; /* NAME=VALUE, or empty. */
    char *const *argv;
    const char *program; /* Where argv[0] is on PATH, or null to search for it. */
} as_launch;

typedef struct {
    float seconds;
    float bytes;
} as_memory_point;

typedef struct {
    int start_error; /* An errno value, if the command could not be started. */
    int wait_status;
    bool timed_out;
    bool out_of_memory;
    bool was_cancelled;
    unsigned leftover_processes;
    double started_at; /* On CLOCK_MONOTONIC. `wall` and `peak_seconds` count from here. */
    double wall;
    double user;
    double system;
    double peak_bytes;
    double peak_charge;  /* What its cgroup could not reclaim. Zero without one. */
    double peak_seconds; /* When the highest sample was taken. NaN if there was none. */
    double longest_gap;  /* Between samples of memory. */
    as_memory_point timeline[AS_TIMELINE_POINTS]; /* Unused points are zero. */
    as_reading readings[AS_MOST_EVENTS];
} as_observation;

#endif

/* A trace: what a program says it was doing, when, and after what. */
#ifndef AS_TRACE_SPANS_H
#define AS_TRACE_SPANS_H

#include "assay/trace/names.h"

#include <stdbool.h>

/* Nanoseconds on the program's own clock. A double would lose them on the real-time clock. */
typedef int64_t as_ticks;

/* Writers round a start and a length apart, so edges that should meet can miss by this much. */
enum { AS_ROUNDING_TICKS = 2000 };

static inline double as_seconds_between(as_ticks start, as_ticks end)
{
    return (double)(end - start) / 1e9;
}

typedef enum {
    AS_NO_KIND,
    AS_ARITHMETIC,
    AS_COPY,
    AS_MEMORY_TRAFFIC,
    AS_TRANSFER,
    AS_SYNCHRONISATION,
    AS_QUEUE,
    AS_KIND_COUNT,
} as_kind;

typedef enum {
    AS_NO_STAGE,
    AS_STAGE_PREPARATION,
    AS_STAGE_LOADING,
    AS_STAGE_CONVERSION,
    AS_STAGE_TRANSFER,
    AS_STAGE_DEVICE,
    AS_STAGE_LAUNCH, /* A device span with no completion event. */
    AS_STAGE_RETURN,
    AS_STAGE_RESIDENT,
    AS_STAGE_WITNESS,
    AS_STAGE_PROVING,
    AS_STAGE_AGGREGATION,
    AS_STAGE_VERIFICATION,
    AS_STAGE_COORDINATOR,
    AS_STAGE_PARTITIONING,
    AS_STAGE_COMMUNICATION,
    AS_STAGE_COLLECTION,
    AS_STAGE_WORKER,
    AS_STAGE_COUNT,
} as_stage;

/* Spans that a profiler adds to the program's own. */
typedef enum {
    AS_NO_MARKER,
    AS_PYTORCH_RECORDING, /* It lasts as long as the profiler was on. */
    AS_PYTORCH_OVERHEAD,
    AS_CLANG_TOTAL,  /* A sum of other spans, which is no stretch of time. */
    AS_PYTORCH_STEP, /* This and those below are labels over the program's work. */
    AS_PYTORCH_DEVICE_ANNOTATION,
    AS_XLA_SUMMARY,
    AS_MARKER_COUNT,
} as_marker;

extern const char *const AS_KIND_NAMES[AS_KIND_COUNT];
extern const char *const AS_STAGE_NAMES[AS_STAGE_COUNT];

typedef struct {
    as_ticks start;
    as_ticks end;
    uint32_t name;   /* In the trace's names, like the next. */
    uint32_t id;     /* Or AS_NONE. */
    uint32_t lane;   /* Its thread, or its asynchronous operation. */
    uint32_t serial; /* Its place in the file. Unlike its index, this survives sorting. */
    uint32_t closed; /* How many spans the file closed before it. */
    uint32_t track;  /* Its lane, or if it does not nest there, a number of its own beyond them. */
    uint32_t parent; /* The span around it on its track, or AS_NONE. */
    uint8_t kind;
    uint8_t stage;
    uint8_t marker;
    bool is_completed;
    bool is_waiting; /* Its own time is no work. */
    bool has_children;
} as_span;

typedef struct {
    uint32_t title;     /* In the trace's names. */
    uint32_t last_open; /* While reading, the innermost span that has not ended. */
    uint32_t process;   /* An index into the process titles. AS_NONE if it is asynchronous. */
    bool is_async;
} as_lane;

/* The span with this serial needs the one that has this id or name. */
typedef struct {
    uint32_t serial;
    uint32_t id;
} as_need;

typedef enum { AS_FLOW_START, AS_FLOW_STEP, AS_FLOW_END } as_flow_role;

typedef struct {
    as_ticks time;
    uint32_t flow;
    uint32_t lane;
    uint32_t span; /* Once it is bound to one. */
    as_flow_role role;
    bool binds_next; /* To the next span of the lane, and not the one around it. */
} as_flow_point;

/* The sum of one number over the spans of a name, or the peak of a C event's series. */
typedef struct {
    uint32_t phase;
    uint32_t name;
    double value;
    bool is_peak;
} as_trace_counter;

/* What was wrong with a trace that could still be read. */
typedef enum {
    AS_NEVER_ENDS,
    AS_NEVER_BEGINS,
    AS_UNKNOWN_WORD,
    AS_CROSSES,
    AS_UNKNOWN_ID,
    AS_LOOSE_FLOW,
    AS_BACKWARD_NEED,
    AS_CYCLE,
    AS_FLAW_COUNT,
} as_flaw;

typedef struct {
    size_t count;
    uint32_t example; /* The name of the first. */
} as_trace_tally;

typedef struct {
    as_names names;
    AS_LIST(as_span) spans;  /* By lane, then by start, a parent before its children. */
    AS_LIST(as_span) labels; /* Markers that count only towards the open time of their name. */
    AS_LIST(as_lane) lanes;
    AS_LIST(uint32_t) process_titles; /* In the names. */
    AS_LIST(as_need) needs;
    AS_LIST(as_flow_point) flows;
    AS_LIST(as_trace_counter) counters;
    uint32_t track_count;
    uint32_t serial_count;
    as_ticks start;
    as_ticks end;
    double proof_bytes; /* NaN if absent, like the next two. */
    double public_bytes;
    double resident_bytes;
    as_trace_tally flaws[AS_FLAW_COUNT];
    as_trace_tally markers[AS_MARKER_COUNT]; /* Those that are not among the spans. */
    ph_error bad_event; /* The position and fault of the first event that made no sense, if any. */
} as_trace;

void as_trace_free(as_trace *trace);

static inline const char *as_trace_text(const as_trace *trace, uint32_t name)
{
    return trace->names.texts.at[name];
}

void as_note_flaw(as_trace *trace, as_flaw flaw, uint32_t example);

/* Sorts the spans, and sets their tracks and parents, and the trace's start and end. */
void as_nest_spans(as_trace *trace);

/* The shortest span that is open this long after the trace's start, or null. */
const as_span *as_innermost_span(const as_trace *trace, double seconds);

#endif

/* What fronts and workers say to each other: JSON objects, each with a "version".
 *
 * Readers ignore members that they do not know, so adding one needs no new version. An encoder
 * gives text to free(), or null if memory ran out. A decoder fails with PH_BAD_INPUT, and says
 * whether the message is malformed or of another version. */
#ifndef PH_FARM_MESSAGE_H
#define PH_FARM_MESSAGE_H

#include "base/json.h"
#include "farm/names.h"

enum { PH_FARM_VERSION = 1 };

/* Bytes that lie in the payload stream, among those of their job. */
typedef struct {
    char name[PH_TOKEN_SIZE];
    uint64_t size;
    char digest[PH_TOKEN_SIZE]; /* BLAKE2b-256, in hexadecimal. */
} ph_payload;

/* From a front to the work queue: a partition to prove. */
typedef struct {
    char circuit[256];
    char fingerprint[PH_TOKEN_SIZE];
    ph_input_kind kind;
    ph_priority priority;
    ph_payload input;
    double ack_wait; /* The silence after which the front takes a worker for dead. */
} ph_reference;

/* How often a worker shows that it is alive. */
static inline double ph_pulse_interval(double ack_wait)
{
    return ack_wait / 4;
}

char *ph_encode_reference(const ph_reference *reference);
ph_status ph_decode_reference(ph_reference *reference, ph_text text, ph_error *error);

typedef enum {
    PH_REPORT_PROVED,
    PH_REPORT_UNSATISFIED,
    PH_REPORT_FAILED,
    PH_REPORT_SPILLED, /* The true report is too large for a message, and is a payload. */
    PH_OUTCOME_COUNT,
} ph_outcome;

/* From a worker to the results stream: how a partition ended. */
typedef struct {
    ph_outcome outcome;
    char fingerprint[PH_TOKEN_SIZE]; /* Of the key that was used. */
    ph_times times;
    ph_proved proved;
    ph_error failure;
    ph_payload spill;
} ph_report;

char *ph_encode_report(const ph_report *report);
/* Free `report->proved` even if this fails. */
ph_status ph_decode_report(ph_report *report, ph_text text, ph_error *error);

typedef enum {
    PH_NOTE_CLAIM,   /* May I prove it? */
    PH_NOTE_HOLD,    /* I am alive, and still have it. */
    PH_NOTE_RELEASE, /* I have let it go, through no fault of its own. */
    PH_NOTE_FAULT,   /* I tried, and something other than its input went wrong. */
    PH_NOTE_LOST,    /* Its input is missing or damaged. */
    PH_NOTE_DECLINE, /* I cannot prove it, though another worker might. */
    PH_NOTE_ABLE,    /* I could prove it, once I have room. */
    PH_NOTE_KIND_COUNT,
} ph_note_kind;

/* From a worker straight to a front, about one partition. No note is stored. */
typedef struct {
    ph_note_kind kind;
    char attempt[PH_TOKEN_SIZE]; /* Drawn for each delivery. */
    bool is_alone;               /* It is running, and has had the worker to itself. */
    ph_error cause;              /* Of a fault, a loss or a decline. */
} ph_note;

char *ph_encode_note(const ph_note *note);
ph_status ph_decode_note(ph_note *note, ph_text text, ph_error *error);

/* A front's answer to a note. */
typedef enum {
    PH_ANSWER_GO,
    PH_ANSWER_ALONE, /* Go, but with nothing else in the pipeline: it may have killed a worker. */
    PH_ANSWER_WAIT,  /* Hand it back for later. */
    PH_ANSWER_DROP,  /* Nobody wants it any more. */
    PH_ANSWER_COUNT,
} ph_answer;

char *ph_encode_answer(ph_answer answer);
ph_status ph_decode_answer(ph_answer *answer, ph_text text, ph_error *error);

#endif

/* The messages between fronts and workers. Each is a JSON object with a "version".
 *
 * Readers ignore members that they do not know, so adding an optional one needs no new version. An
 * encoder gives text to free(), or null if memory ran out. A decoder fails with PH_BAD_INPUT, and
 * says whether the message is malformed or of a later version. */
#ifndef PH_FARM_MESSAGE_H
#define PH_FARM_MESSAGE_H

#include "base/json.h"
#include "farm/names.h"

enum { PH_FARM_VERSION = 1 };

static inline ph_text ph_string_text(const char *string)
{
    return (ph_text){(const uint8_t *)string, strlen(string)};
}

/* Identifies some bytes in the payload stream. The name is unique within a job. */
typedef struct {
    char name[PH_TOKEN_SIZE];
    uint64_t size;
    char digest[PH_TOKEN_SIZE]; /* BLAKE2b-256, in hexadecimal. */
} ph_payload;

/* From a front to the work queue: a task to prove. Its first partition is in its subject. */
typedef struct {
    char circuit[256];
    char fingerprint[PH_TOKEN_SIZE];
    ph_key_digest key_digest; /* Of the front's copy of the key. It may be empty. */
    char kind[PH_TOKEN_SIZE]; /* The statement's. */
    unsigned partitions;
    ph_priority priority;
    ph_payload input;
    double
        ack_wait; /* After so many seconds of silence, the front takes a worker to have crashed. */
} ph_work_item;

static inline double ph_heartbeat_interval(double ack_wait)
{
    return ack_wait / 4;
}

char *ph_encode_work_item(const ph_work_item *item);
ph_status ph_decode_work_item(ph_work_item *item, ph_text text, ph_error *error);

typedef enum {
    PH_REPORT_PROVED,
    PH_REPORT_UNSATISFIED,
    PH_REPORT_FAILED,  /* Any other failure that ends the job. */
    PH_REPORT_SPILLED, /* The real report is too large for a message, and was sent as a payload. */
    PH_OUTCOME_COUNT,
} ph_outcome;

/* From a worker to the results stream: one partition's result, or why its task failed. */
typedef struct {
    ph_outcome outcome;
    char fingerprint[PH_TOKEN_SIZE]; /* Of the key that was used. */
    ph_times times;                  /* The task's, in its last report. */
    ph_result result;
    ph_error failure;
    bool blames_input; /* Workers of the first release do not say whose fault a failure is. */
    ph_payload spill;
} ph_report;

char *ph_encode_report(const ph_report *report);
/* The caller frees `report->result`. */
ph_status ph_decode_report(ph_report *report, ph_text text, ph_error *error);

typedef enum {
    PH_NOTE_CLAIM,   /* The worker asks whether it may prove the task. */
    PH_NOTE_HOLD,    /* A heartbeat: the worker still has the task. */
    PH_NOTE_RELEASE, /* The worker no longer has the task, and nothing went wrong. */
    PH_NOTE_FAULT,   /* The worker's machine failed while it had the task. */
    PH_NOTE_LOST,    /* The task's input in NATS is missing or damaged. */
    PH_NOTE_DECLINE, /* This worker can never prove the task, though another might. */
    PH_NOTE_ABLE,    /* This worker could prove a task that another has declined. */
    PH_NOTE_KIND_COUNT,
} ph_note_kind;

/* From a worker straight to a front, about one task. Notes are not stored. */
typedef struct {
    ph_note_kind kind;
    char attempt[PH_TOKEN_SIZE]; /* Random, and new for each delivery. */
    bool is_alone;               /* No other task has run on the worker since this one started. */
    ph_error cause;              /* Of a fault, a loss or a decline. */
    bool blames_key;             /* The cause is the key's fault, and not the machine's. */
} ph_note;

char *ph_encode_note(const ph_note *note);
ph_status ph_decode_note(ph_note *note, ph_text text, ph_error *error);

/* A front's answer to a note. */
typedef enum {
    PH_ANSWER_GO,
    PH_ANSWER_ALONE, /* Prove it with no other task running, because it may have crashed a worker.
                      */
    PH_ANSWER_WAIT,  /* Return it to the queue. */
    PH_ANSWER_DROP,  /* It is no longer needed. */
    PH_ANSWER_COUNT,
} ph_answer;

char *ph_encode_answer(ph_answer answer);
ph_status ph_decode_answer(ph_answer *answer, ph_text text, ph_error *error);

#endif

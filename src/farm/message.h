/* The messages between fronts and workers. Each is a JSON object with a "version".
 *
 * Readers ignore members that they do not know, so adding an optional one needs no new version. An
 * encoder gives text to free(), or null if memory ran out. A decoder fails with PH_BAD_INPUT, and
 * says whether the message is malformed or of a later version. */
#ifndef PH_FARM_MESSAGE_H
#define PH_FARM_MESSAGE_H

#include "base/json.h"
#include "farm/names.h"

#include <math.h>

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

/* A task to prove, whose first partition is in its subject. A copy on FARM.queued.QUEUE announces
 * that its queue has work. */
typedef struct {
    char circuit[256];
    char fingerprint[PH_TOKEN_SIZE];
    ph_key_digest key_digest; /* Of the front's copy of the key. It may be empty. */
    char kind[PH_TOKEN_SIZE]; /* The statement's. */
    unsigned partitions;
    ph_priority priority;
    ph_payload input;
    double ack_wait;  /* A worker that is silent for so many seconds is taken to have crashed. */
    bool is_unserved; /* In an announcement: no worker is taking from the queue. */
} ph_work_item;

/* Heartbeats and announcements are repeated this often. */
static inline double ph_heartbeat_interval(double ack_wait)
{
    return fmin(ack_wait / 4, 1);
}

/* FINGERPRINT-TAG-PRIORITY. The tag stands for the circuit's name and the kind of input, which
 * decide the generator that a worker needs. */
ph_subject ph_queue_name(const ph_work_item *item);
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
    char worker[PH_TOKEN_SIZE];      /* Its id. It is empty from the first release. */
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
    PH_NOTE_CLAIM, /* May the worker prove the task? */
    PH_NOTE_FAULT, /* It failed, through the fault of the worker's machine or key. */
    PH_NOTE_BLAME, /* May the worker report that the input is at fault? */
    PH_NOTE_LOST,  /* The task's input in NATS is missing or damaged. */
    PH_NOTE_SKIP,  /* The worker has no disk space for the input, which uses no try. */
    PH_NOTE_KIND_COUNT,
} ph_note_kind;

/* From a worker straight to a front, about one task. Notes are not stored. */
typedef struct {
    ph_note_kind kind;
    char worker[PH_TOKEN_SIZE]; /* Its id. */
    bool is_proven; /* Its previous task from this queue succeeded, with this key file. */
    ph_error cause;
    bool blames_key; /* The cause is the key's fault, and not the machine's. */
} ph_note;

char *ph_encode_note(const ph_note *note);
ph_status ph_decode_note(ph_note *note, ph_text text, ph_error *error);

/* A front's answer to a note. */
typedef enum {
    PH_ANSWER_GO,
    PH_ANSWER_ALONE, /* Prove it with no other task, because it may have crashed a worker. */
    PH_ANSWER_WAIT,  /* Return it to the queue. */
    PH_ANSWER_DROP,  /* It is no longer needed. */
    PH_ANSWER_PAUSE, /* Return it, and leave its queue to others for a while. */
    PH_ANSWER_COUNT,
} ph_answer;

char *ph_encode_answer(ph_answer answer);
ph_status ph_decode_answer(ph_answer *answer, ph_text text, ph_error *error);

/* What a front can expect of a worker, for one queue. */
typedef enum {
    PH_ABLE,
    PH_PAUSED,  /* Its latest tasks failed, and it will try again soon. */
    PH_ABSENT,  /* It has stopped or is silent, and may come back. */
    PH_SICK,    /* Its key is damaged, or its disk is full. */
    PH_LACKING, /* It is not set up for the queue: it lacks the key, the generator or the memory. */
    PH_STANDING_COUNT,
} ph_standing;

extern const char *const PH_STANDING_NAMES[PH_STANDING_COUNT];

/* A heartbeat stays a JSON object. docs/proofhouse/farm.md lists its members. */
ph_status ph_decode_heartbeat(json_t **heartbeat, ph_text text, ph_error *error);
/* Consumes the object, which may be null. */
char *ph_encode_message(json_t *object);

#endif

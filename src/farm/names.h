/* The farm's streams and subjects. docs/proofhouse/farm.md lists them. */
#ifndef PH_FARM_NAMES_H
#define PH_FARM_NAMES_H

#include "engine/engine.h"

enum { PH_TOKEN_SIZE = 65 };

/* Returned by value, so that `ph_name(...).text` can be an argument. */
typedef struct {
    char text[384];
} ph_subject;

/* One partition of one front's job. A task has the address of its first partition. An address is
 * part of a subject, so it is known even if the message's body cannot be read. */
typedef struct {
    char front[PH_TOKEN_SIZE];
    char job[PH_TOKEN_SIZE];
    unsigned partition;
} ph_address;

ph_subject ph_name(const char *format, ...) PH_PRINTF(1, 2);

/* FRONT.JOB.PARTITION */
ph_subject ph_task_name(const ph_address *address);
/* FARM.KIND.FRONT.JOB.PARTITION */
ph_subject ph_task_subject(const char *farm, const char *kind, const ph_address *address);
/* FARM.work.QUEUE.FRONT.JOB.PARTITION */
ph_subject ph_work_subject(const char *farm, const char *queue, const ph_address *address);
/* Reads the last three tokens of a subject, or a task's name. */
bool ph_read_address(ph_address *address, const char *subject);

/* Whether `text` is 1 to 64 letters, digits, '-' and '_', and so safe in any subject or name. */
bool ph_is_token(const char *text);

/* Copies `text` if it is a token. Accepts null. */
bool ph_copy_token(char token[PH_TOKEN_SIZE], const char *text);

#endif

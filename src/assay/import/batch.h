/* What the readers produce: the samples of each thing that was measured, not yet given a role. */
#ifndef AS_IMPORT_BATCH_H
#define AS_IMPORT_BATCH_H

#include "assay/record/record.h"

typedef struct {
    char *workload; /* Batches with the same one can be compared. May be empty. */
    char *label;    /* Tells them apart. May be empty. */
    char *command;  /* Null unless the file gives a real one. */
    char *metric;   /* The one to judge, or null for wall. */
    as_case *data;  /* Its baseline arm has the samples. */
    as_record owner;
} as_batch;

/* The files on one side of "--". Start from zeros, but for the first two fields. */
typedef struct {
    const as_plan *plan; /* The user's options. */
    bool has_both_arms;
    as_batch **batches;
    size_t count;
    json_t *positions; /* Of the batches, by workload and label. */
    json_t *files;     /* A list of "HASH  NAME". */
} as_side;

/* Texts are copied, and null counts as empty. Batches never move. */
as_batch *as_side_add(as_side *side, const char *workload, const char *label);
as_batch *as_side_find(const as_side *side, const char *workload, const char *label);
as_batch *as_side_find_or_add(as_side *side, const char *workload, const char *label);
void as_side_free(as_side *side);

static inline as_arm *as_batch_samples(const as_batch *batch)
{
    return &batch->data->arms[AS_BASELINE];
}

/* Starts a sample in which nothing is measured yet. */
void as_batch_begin(as_batch *batch, as_run run);

/* Sets a value of the newest sample. Returns null, and notes a deviation, if the batch has no room
 * for the metric or has it in another unit. */
as_metric *as_batch_set(as_batch *batch, const char *name, const char *unit, double value);

/* A value of the newest sample, or NaN. */
double as_batch_get(const as_batch *batch, const char *name);

/* Gives the newest sample its user, system and cpu times. */
void as_batch_set_cpu(as_batch *batch, double user, double system);

/* Accepts null. A batch from several machines names them all. */
void as_batch_set_hardware(as_batch *batch, const char *hardware);

/* Sets a text such as `command` or `metric`, unless it is set already or `text` is null. */
void as_keep_first(char **field, const char *text);

/* A status that is NaN stands for an unknown signal. */
as_run as_run_from_status(double status);

/* Whether a name or a unit, such as "MB/s", is that of a rate of work. */
bool as_is_throughput(const char *name);

/* The arm that a name such as "Before" or "new_time" stands for, or AS_ARM_COUNT. */
as_arm_id as_role_in_name(const char *name);

#endif

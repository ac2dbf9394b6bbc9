/* What the readers produce: the samples of each thing that was measured, not yet given a role. */
#ifndef AS_IMPORT_BATCH_H
#define AS_IMPORT_BATCH_H

#include "assay/record/record.h"

enum { AS_MOST_BATCHES = 10000 };

/* The metric that a benchmark is judged on, unless its harness has a name of its own for it. */
#define AS_TIME_PER_OPERATION "time/op"
/* The one setting in which the arms are expected to differ. */
#define AS_COMMAND_SETTING "the command"
#define AS_GO "Go"
#define AS_CRITERION "criterion"

typedef struct {
    char *workload; /* Batches with the same one can be compared. May be empty. */
    char *label;    /* Tells them apart. May be empty. */
    char *command;  /* Null unless the file gives a real one. */
    char *metric;   /* The one to judge, or null for wall. */
    as_case *data;  /* Its baseline arm has the samples, and its conditions are the settings. */
    as_record owner;
    bool is_pooled;        /* Whether --pool was given. */
    bool has_bare_values;  /* The judged metric had no unit, so its unit was assumed. */
    json_t *failure_signs; /* A set of those that deviations quote. May be null. */

    /* These are only for a table, and may be null. Both have a member for each heading. */
    json_t *cell_counts;  /* How often each value occurs, in the columns that give no figure. */
    json_t *unused_cells; /* A set of those values that the other arm should have too. */

    /* The rest is only for a harness's benchmark, whose samples are repetitions in a process. */
    const char *harness;
    char *name_in_harness;  /* What the harness's filter matches, or null. */
    char *package;          /* Go's, with which the workload then starts. May be null. */
    bool may_be_stale;      /* It is from a folder that keeps the results of earlier runs. */
    json_t *process_starts; /* The index of each process's first repetition. */
    size_t process;         /* The side's `process` at the newest repetition. */
} as_batch;

/* The files on one side of "--". Start from zeros, but for the first two fields. The sets are
 * JSON objects, or null while empty. */
typedef struct {
    const as_plan *plan; /* The user's options. */
    bool has_both_arms;
    as_batch **batches;
    size_t count;
    json_t *positions;       /* Of the batches, by workload and label. */
    json_t *files;           /* A set of "HASH  NAME". */
    json_t *doubts;          /* A set of those that concern every case. */
    json_t *deviations;      /* A set of those that concern no case in particular. */
    json_t *skipped;         /* A set of the benchmarks that the harness skipped. */
    json_t *units_used;      /* A set of the values of --unit that named a column. */
    size_t process;          /* A reader increases it where the output of another process starts. */
    bool has_finished_log;   /* Some Go log has its closing line. */
    bool has_unfinished_log; /* Some Go log has its opening lines, but no closing one. */
} as_side;

/* Texts are copied, and null counts as empty. Batches never move. A side that has more than
 * AS_MOST_BATCHES stops growing, and returns its last batch: as_import_file then fails. */
as_batch *as_side_add(as_side *side, const char *workload, const char *label);
as_batch *as_side_find(const as_side *side, const char *workload, const char *label);
as_batch *as_side_find_or_add(as_side *side, const char *workload, const char *label);
/* Finds or adds a benchmark. `harness` must outlive the side. */
as_batch *as_side_benchmark(as_side *side, const char *harness, const char *name,
                            const char *label);
void as_side_free(as_side *side);

/* They are worded as for as_case_note_doubt and as_case_note_deviation. */
void as_side_note_doubt(as_side *side, const char *format, ...) PH_PRINTF(2, 3);
void as_side_note_deviation(as_side *side, const char *format, ...) PH_PRINTF(2, 3);

/* Adds a key to a JSON object, which is made if it is null. */
void as_set_add(json_t **set, const char *text);

static inline as_arm *as_batch_samples(const as_batch *batch)
{
    return &batch->data->arms[AS_BASELINE];
}

/* Starts a sample in which nothing is measured yet. */
void as_batch_begin(as_batch *batch, as_run run);

/* The same, for a repetition in the side's current process. */
void as_batch_begin_repetition(as_batch *batch, const as_side *side, as_run run);

/* Sets a value of the newest sample. Returns null, and notes a doubt, if the batch has no room
 * for the metric or has it in another unit. */
as_metric *as_batch_set(as_batch *batch, const char *name, const char *unit, double value);

/* A value of the newest sample, or NaN. */
double as_batch_get(const as_batch *batch, const char *name);

/* Gives the newest sample its user, system and cpu times. */
void as_batch_set_cpu(as_batch *batch, double user, double system);

/* Accepts null. A batch from several machines names them all. */
void as_batch_set_hardware(as_batch *batch, const char *hardware);

/* Records something that all of a batch's samples should share, such as a thread count. A second
 * value is a doubt, unless --pool was given. A null value is ignored. */
void as_batch_set_setting(as_batch *batch, const char *name, const char *value);

/* Sets a text such as `command` or `metric`, unless it is set already or `text` is null. */
void as_keep_first(char **field, const char *text);

/* A status that is NaN stands for an unknown signal. */
as_run as_run_from_status(double status);

/* Returns a run that failed without an exit status, and notes a deviation that quotes the sign:
 * the field that showed the failure and its text. The field may be empty, and the text null. */
as_run as_batch_reported_failure(as_batch *batch, const char *field, const char *text);

#endif

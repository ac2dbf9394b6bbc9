/* What a column of a table holds, going by its heading and its cells. */
#ifndef AS_IMPORT_COLUMN_H
#define AS_IMPORT_COLUMN_H

#include "assay/import/grid.h"
#include "assay/import/quantity.h"
#include "assay/plan/plan.h"

typedef enum {
    AS_COLUMN_INDEX,  /* Run numbers, or nothing. */
    AS_COLUMN_UNUSED, /* Dates, notes, ratios and the like. The report says that it is ignored. */
    AS_COLUMN_TEXT,   /* Unknown. It may name the arm or the case. */
    AS_COLUMN_ARM,
    AS_COLUMN_WORKLOAD,
    AS_COLUMN_UNIT,    /* That of the judged value in the same row. */
    AS_COLUMN_STATUS,  /* An exit status, an HTTP status or a word. */
    AS_COLUMN_SUCCESS, /* True where a run succeeded. */
    AS_COLUMN_FAILURE, /* True, or a message, where a run failed. */
    AS_COLUMN_VALUES,
} as_column_kind;

/* The texts are freed by as_column_free. */
typedef struct {
    as_column_kind kind;
    char *name;           /* The heading less a unit of time or size. */
    char *subject;        /* The same, less a word such as "before". */
    char *other_unit;     /* One such as "ops/s" or "points", or null. */
    const char *metric;   /* The judge's name for it, or null. */
    const char *declared; /* The value of --unit that gave its unit, or null. */
    as_arm_id role;       /* The arm that the heading names, or AS_ARM_COUNT. */
    as_unit unit;         /* Of a bare number. */
    bool needs_units;     /* Only its cells give the unit, so a bare number would be a guess. */
    bool has_two_units;   /* Its heading and the row of units disagree. */
    bool is_rate;
    bool is_parameter; /* Its heading, such as "threads", suggests an input and not a result. */
    bool has_only_integers;
} as_column;

as_column as_describe_column(const as_grid *grid, size_t index, const as_plan *plan);
void as_column_free(as_column *column);

/* Whether a cell says that nothing was measured. */
bool as_is_missing(const char *cell);

/* Whether a row's first cell, such as "mean", says that it sums up the others. */
bool as_is_summary(const char *cell);

/* Whether a heading, such as "passed", is that of a count that must not fall. */
bool as_counts_successes(const char *heading);

/* Whether its heading, such as "ratio", says that it is worked out from the other columns. */
bool as_is_derived(const as_column *column);

/* Whether a cell of a STATUS, SUCCESS or FAILURE column says that its run failed. */
bool as_shows_failure(const as_column *column, const char *cell);

/* Whether such a cell is a process's exit status other than zero. An HTTP status, a signal's number
 * and a word are not. */
bool as_is_exit_status(const as_column *column, const char *cell);

#endif

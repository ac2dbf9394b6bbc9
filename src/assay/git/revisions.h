/* The two arms of --git, each checked out and built in the bench's scratch folder. */
#ifndef AS_GIT_REVISIONS_H
#define AS_GIT_REVISIONS_H

#include "assay/git/range.h"

/* All zero when empty. */
typedef struct {
    as_range range;
    char *folders[AS_ARM_COUNT]; /* Each copy's counterpart of the current folder. */
    char *labels[AS_ARM_COUNT];  /* Short, and different whenever the files are. */
} as_revisions;

/* `own_files` is as in as_checkout. */
ph_status as_revisions_check_out(as_revisions *revisions, const as_bench *bench, const char *range,
                                 const json_t *own_files, ph_error *error);

/* Runs a shell command in each. If it fails, prints its last lines on standard error. */
ph_status as_revisions_build(const as_revisions *revisions, const as_bench *bench,
                             const char *command, ph_error *error);

/* Notes the commits in a case and its steps. */
void as_note_revisions(as_case *c, const as_revisions *revisions);

void as_revisions_free(as_revisions *revisions);

#endif

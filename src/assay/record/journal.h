/* A record that is still growing: one line with the record so far, then a line for each change.
 * It is only ever appended to, so a kill can at worst tear the last line. */
#ifndef AS_RECORD_JOURNAL_H
#define AS_RECORD_JOURNAL_H

#include "assay/record/record.h"

#include <stdio.h>

/* All zero when closed. */
typedef struct {
    char *path;
    FILE *file;
    const as_record *record;
} as_journal;

/* Opens and locks the file without changing it. PH_FILE_EXISTS means that another assay has it. */
ph_status as_journal_open(as_journal *journal, const char *path, ph_error *error);

/* Replaces the content with this record, which the journal then borrows. */
ph_status as_journal_start(as_journal *journal, const as_record *record, ph_error *error);

/* Goes on after the last whole line, for the record that as_read_record made of this journal. */
ph_status as_journal_continue(as_journal *journal, const as_record *record, ph_error *error);

/* Notes the arm's newest sample. `c` is one of the record's cases, steps or variants. */
ph_status as_journal_sample(as_journal *journal, const as_case *c, as_arm_id arm, ph_error *error);

/* Notes everything else about a case. */
ph_status as_journal_state(as_journal *journal, const as_case *c, ph_error *error);

/* Removes the file if it is empty. */
void as_journal_close(as_journal *journal);

/* Makes a new record from an exported one or from a journal. */
ph_status as_read_record(as_record *record, const char *path, ph_error *error);

#endif

/* What the user sees while an experiment runs, and how much room there is for it. */
#ifndef AS_CLI_SCREEN_H
#define AS_CLI_SCREEN_H

#include "assay/record/record.h"

#include <stdio.h>

/* The columns that a line may fill: the terminal's, up to a width that is easy to read. */
size_t as_screen_width(FILE *stream);

/* Progress on standard error: one line that is redrawn, or in a log, one now and then. */
typedef struct {
    bool is_terminal;
    double next_draw;
} as_display;

as_display as_display_open(void);
void as_display_close(const as_display *display);

/* The callbacks of an as_experiment whose `user` is a display. */
void as_display_progress(void *user, const as_case *c, double seconds);
void as_display_suite_progress(void *user, size_t rounds, size_t undecided, size_t cases,
                               double seconds);
void as_display_notice(void *user, const char *text);

#endif

/* Cases that no program ran. */
#ifndef AS_TESTS_MADE_UP_H
#define AS_TESTS_MADE_UP_H

#include "assay/judge/verdict.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { USUAL_OUTPUT = 0xfeed };

/* One run. Figures left at zero are not measured, and an output left at zero is the usual one. */
typedef struct {
    double wall;
    double mebibytes;
    double score;
    as_run run;
} sample;

/* Options are pairs of words, as in "claim memory runs 3". A flag takes the word "yes".
 * The result is a finished, paired case, which lasts until the next one or until free_case. */
as_case *new_case(const char *options);
/* With the options of the sweep. */
as_case *new_step(as_case *sweep);
int free_case(void **state);

void add_pairs(as_case *c, size_t count, sample baseline, sample candidate);
void amend(as_case *c, const char *options);

#endif

/* Recognises a command that runs a benchmark harness, whose duration says nothing about speed. */
#ifndef AS_MEASURE_HARNESS_H
#define AS_MEASURE_HARNESS_H

#include "assay/measure/bench.h"

/* Sets the condition AS_SEEN_HARNESS, going by the commands and by what the last run printed. */
void as_note_harness(as_case *c, const as_bench *bench);

#endif

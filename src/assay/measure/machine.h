/* The conditions of an experiment. Nothing here comes from environment variables. */
#ifndef AS_MEASURE_MACHINE_H
#define AS_MEASURE_MACHINE_H

#include "assay/record/record.h"

/* The processor, usable cores and memory, to free(). Equal texts count as the same hardware. */
char *as_describe_hardware(void);

/* The machine's memory, or this cgroup's limit if that is lower. */
double as_usable_memory(void);

/* The part of that which could be had now, without swapping. */
double as_available_memory(void);

/* Notes the software, drivers, power and thermal state, and load. */
void as_note_machine(as_case *c);

/* Notes a deviation for any of those that changed in a way that matters. */
void as_note_machine_changes(as_case *c);

#endif

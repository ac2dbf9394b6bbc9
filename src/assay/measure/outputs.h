/* Reads what a run wrote: its hash, the figures to extract, and signs of running short. */
#ifndef AS_MEASURE_OUTPUTS_H
#define AS_MEASURE_OUTPUTS_H

#include "assay/record/record.h"
#include "assay/support/pattern.h"

typedef struct as_output_reader as_output_reader;

/* Adds a metric for each extract. A name that ends in -bytes or -seconds gives it that unit. */
ph_status as_output_reader_create(as_output_reader **out, as_case *c, ph_error *error);

/* Sets the run's hash and signs, and the values of the extracts. The run's outcome is set already.
 * Declared output files are relative to `folder`. */
void as_read_outputs(as_output_reader *reader, as_run *run, double *values, const char *folder,
                     const char *output_path, const char *errors_path);

/* The hash of a text that stands for the whole output, such as a service's reply. */
uint64_t as_hash_output(const as_output_reader *reader, as_slice output);

/* Accepts null. */
void as_output_reader_free(as_output_reader *reader);

bool as_file_matches(const char *path, as_pattern *pattern);

as_errors_kind as_classify_errors(const as_output_reader *reader, const char *path);

/* The last line of a file that has any text, to free(). */
char *as_last_line(const char *path);

#endif

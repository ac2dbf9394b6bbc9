/* Columns of text that give no figure, but may show a failure or that the arms were not alike. */
#ifndef AS_IMPORT_UNUSED_H
#define AS_IMPORT_UNUSED_H

#include "assay/import/layout.h"
#include "assay/import/pairs.h"

/* Keeps a cell that gives the batch's newest sample no figure, for as_compare_unused_columns. */
void as_keep_cell(as_batch *batch, const as_table *t, const as_row *row, size_t index);

/* Notes a doubt for each unused column in which the candidate has a value that the baseline never
 * has, unless the column is expected to differ. With --pool it is a deviation. The pair must have
 * both arms. */
void as_compare_unused_columns(as_case *c, const as_pair *pair);

#endif

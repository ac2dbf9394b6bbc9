/* Looks for what one arm of an imported case lacks, or has otherwise than the other. */
#ifndef AS_IMPORT_GAPS_H
#define AS_IMPORT_GAPS_H

#include "assay/import/pairs.h"

/* Notes doubts and deviations on the pair's case, whose arms have been filled. */
void as_note_gaps(as_case *c, const as_pair *pair, const as_side sides[AS_ARM_COUNT]);

#endif

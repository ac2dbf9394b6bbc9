#ifndef PH_FILECOIN_POREP_PHASE1_READ_H
#define PH_FILECOIN_POREP_PHASE1_READ_H

#include "filecoin/common/json_tree.h"
#include "filecoin/porep/phase1.h"

/* Reads lotus-bench's c1.json, or the bare output inside it, and checks its shape and that its
 * values are in the field. */
ph_status ph_phase1_read(ph_phase1 *phase1, const ph_input *input, ph_job *job);

/* The same, for a file that has been parsed. It may replace the document with the one inside. */
ph_status ph_phase1_read_document(ph_phase1 *phase1, ph_json_tree *document, ph_job *job);

#endif

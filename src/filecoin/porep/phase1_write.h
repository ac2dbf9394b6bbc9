#ifndef PH_FILECOIN_POREP_PHASE1_WRITE_H
#define PH_FILECOIN_POREP_PHASE1_WRITE_H

#include "base/output.h"
#include "filecoin/porep/phase1.h"

/* Writes lotus-bench's c1.json for a sample, with every field that Filecoin's own reader wants and
 * one that says it is made up. */
ph_status ph_phase1_write(ph_output *output, const ph_phase1 *phase1, const ph_scalar_field *field,
                          ph_error *error);

#endif

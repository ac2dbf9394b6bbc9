#ifndef PH_FILECOIN_POREP_SAMPLE_H
#define PH_FILECOIN_POREP_SAMPLE_H

#include "filecoin/porep/phase1.h"
#include "filecoin/sample.h"

/* Makes up an input that satisfies every partition's circuit, the same each time. Only the opened
 * nodes exist, and neither they nor their parents are the ones that Filecoin would derive. */
ph_status ph_phase1_make_up(ph_phase1 *phase1, const ph_sector *sector,
                            const ph_scalar_field *field, ph_job *job);

ph_sample_writer ph_porep_write_sample;

#endif

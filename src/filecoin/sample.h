#ifndef PH_FILECOIN_SAMPLE_H
#define PH_FILECOIN_SAMPLE_H

#include "base/job.h"
#include "filecoin/phase1.h"

/* Makes up an input that satisfies every partition's circuit, the same each time. Only the opened
 * nodes exist, and neither they nor their parents are the ones that Filecoin would derive. */
ph_status ph_phase1_make_up(ph_phase1 *phase1, const ph_sector *sector,
                            const ph_scalar_field *field, ph_job *job);

#endif

#ifndef PH_FILECOIN_POREP_SAMPLE_H
#define PH_FILECOIN_POREP_SAMPLE_H

#include "filecoin/common/sample.h"
#include "filecoin/porep/phase1.h"

/* Makes up an input that satisfies every partition's circuit, the same each time. Only the opened
 * nodes exist. Unless `miner` is zero, they are the ones that Filecoin derives for that miner's
 * interactive PoRep, and `sector` must be an element of ph_sectors. */
ph_status ph_phase1_make_up(ph_phase1 *phase1, const ph_sector *sector, uint64_t miner,
                            const ph_scalar_field *field, ph_job *job);

ph_sample_writer ph_porep_write_sample;

#endif

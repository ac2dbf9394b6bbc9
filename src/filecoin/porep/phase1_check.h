#ifndef PH_FILECOIN_POREP_PHASE1_CHECK_H
#define PH_FILECOIN_POREP_PHASE1_CHECK_H

#include "filecoin/porep/phase1.h"

/* Checks that the public inputs are those that verify_seal derives for this miner. It fails with
 * PH_INVALID at the first that differs, and with PH_BAD_INPUT without a sector number, a ticket or
 * a seed. If the output names no version, it sets the one that gives its replica id. */
ph_status ph_phase1_check(ph_phase1 *phase1, uint64_t miner, ph_error *error);

#endif

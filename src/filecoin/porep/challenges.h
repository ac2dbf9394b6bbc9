/* The replica id and the challenged nodes, as Filecoin's verify_seal derives them. Both functions
 * need every part of the phase-1 output's `seal`, and a sector that is an element of ph_sectors. */
#ifndef PH_FILECOIN_POREP_CHALLENGES_H
#define PH_FILECOIN_POREP_CHALLENGES_H

#include "filecoin/porep/phase1.h"

/* It also depends on comm_d. */
ph_scalar ph_replica_id(const ph_phase1 *phase1, uint64_t miner);

/* `number` counts challenges across the partitions. The node depends on replica_id, and in
 * synthetic PoRep also on comm_r. It is never node 0. */
uint32_t ph_challenged_node(const ph_phase1 *phase1, uint32_t number);

#endif

/* The circuit of one SnapDeals partition, row for row that of rust-fil-proofs. The vanilla's
 * `opened` is a ph_snap_update, or null. */
#ifndef PH_FILECOIN_SNAP_CIRCUIT_H
#define PH_FILECOIN_SNAP_CIRCUIT_H

#include "filecoin/common/kind.h"
#include "filecoin/snap/update.h"

/* The partition's number packed with the choice of prefix, and then the three commitments. */
enum { PH_SNAP_INPUTS = 1 + PH_SNAP_TREES };

ph_circuit ph_snap_circuit(const ph_partition *partition, const ph_scalar_field *field);
void ph_snap_inputs(ph_scalar *inputs, const ph_partition *partition);

#endif

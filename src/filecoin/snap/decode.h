/* From a SnapDeals request to the update that it opens. */
#ifndef PH_FILECOIN_SNAP_DECODE_H
#define PH_FILECOIN_SNAP_DECODE_H

#include "filecoin/common/request.h"
#include "filecoin/snap/update.h"

/* Fails with PH_BAD_INPUT if the request is malformed. Fails with PH_INVALID if its proofs state
 * other roots than its commitments, or open other nodes than the network will challenge. It does
 * not hash the paths. The caller frees update->partitions. */
ph_status ph_snap_decode(ph_snap_update *update, const ph_sector *sector,
                         const ph_filecoin_request *request, ph_error *error);

#endif

/* SnapDeals, which Filecoin's crates call an empty sector update. */
#ifndef PH_FILECOIN_SNAP_KIND_H
#define PH_FILECOIN_SNAP_KIND_H

#include "filecoin/common/kind.h"

extern const ph_filecoin_kind ph_snap_kind;

#endif

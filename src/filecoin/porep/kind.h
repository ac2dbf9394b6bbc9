/* Seal commit phase 2. Its one vanilla proof is the JSON that phase 1 gives. */
#ifndef PH_FILECOIN_POREP_KIND_H
#define PH_FILECOIN_POREP_KIND_H

#include "filecoin/common/kind.h"

/* A vanilla's `opened` is a ph_phase1. */
extern const ph_filecoin_kind ph_porep_kind;

#endif

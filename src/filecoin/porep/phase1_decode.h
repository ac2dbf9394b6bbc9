#ifndef PH_FILECOIN_POREP_PHASE1_DECODE_H
#define PH_FILECOIN_POREP_PHASE1_DECODE_H

#include "filecoin/common/json_tree.h"
#include "filecoin/porep/phase1.h"

/* Takes a bare phase-1 output, as filecoin-proofs-api or filecoin-proofs serialises it. */
ph_status ph_phase1_decode(ph_phase1 *phase1, const ph_json_tree *document, ph_error *error);

/* What follows the size in the name of a type, as in StackedDrg32GiBV1_1. */
extern const char *const ph_seal_version_names[PH_SEAL_VERSION_COUNT];

/* The key for a Merkle proof with this many upper levels, and those of its parts. */
typedef struct {
    const char *variant;
    const char *parts[3];
} ph_proof_layout;

extern const ph_proof_layout ph_proof_layouts[3];

#endif

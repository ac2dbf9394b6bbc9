/* What seal commit phase 1 hands to phase 2: the challenged nodes, opened. Values are plain. */
#ifndef PH_FILECOIN_POREP_PHASE1_H
#define PH_FILECOIN_POREP_PHASE1_H

#include "base/input.h"
#include "filecoin/common/path.h"

enum {
    PH_MOST_LAYERS = 11,
    PH_DRG_PARENTS = 6,
    PH_PARENTS = PH_DRG_PARENTS + 8, /* The expander parents follow the DRG ones. */
    PH_LABEL_PARENTS = 37, /* A label hashes its parents over and over, up to this many. */
};

/* A node's label in each layer, and where their hash is in tree C. */
typedef struct {
    ph_scalar labels[PH_MOST_LAYERS];
    ph_path path;
} ph_column;

typedef struct {
    uint64_t node;
    ph_scalar data;
    ph_path in_d;
    ph_path in_r;
    ph_column column;
    ph_column parents[PH_PARENTS];
} ph_challenge;

/* In the order of Filecoin's numbers for the types of seal proof, which have five sizes each. */
typedef enum { PH_SEAL_V1, PH_SEAL_V1_1, PH_SEAL_SYNTHETIC, PH_SEAL_VERSION_COUNT } ph_seal_version;

/* What the network derives the challenges from, besides the miner and the commitments. Proving
 * needs none of it, so an input may lack any part. */
typedef struct {
    bool has_version;
    bool has_number;
    bool has_ticket;
    bool has_seed;
    ph_seal_version version;
    uint64_t number; /* The sector's. */
    uint8_t ticket[32];
    uint8_t seed[32];
} ph_seal;

/* All zero when empty. */
typedef struct {
    const ph_sector *sector;
    ph_seal seal;
    ph_scalar replica_id;
    ph_scalar comm_d;
    ph_scalar comm_r;
    ph_scalar comm_c;
    ph_scalar comm_r_last;
    ph_buffer challenges;
} ph_phase1;

static inline ph_challenge *ph_challenge_at(const ph_phase1 *phase1, size_t partition, size_t index)
{
    return (ph_challenge *)phase1->challenges.data + partition * phase1->sector->challenges + index;
}

/* How many different parents a label of this layer has, counting layers from 0. */
static inline size_t ph_parents_in_layer(unsigned layer)
{
    return layer == 0 ? PH_DRG_PARENTS : PH_PARENTS;
}

/* The layer of that parent's label: an expander parent gives the one before. */
static inline unsigned ph_parent_layer(size_t parent, unsigned layer)
{
    return parent < PH_DRG_PARENTS ? layer : layer - 1;
}

/* The label that goes at `place`, below PH_LABEL_PARENTS, in the hash of the node's own. */
static inline const ph_scalar *ph_parent_label(const ph_challenge *challenge, unsigned layer,
                                               size_t place)
{
    const size_t parent = place % ph_parents_in_layer(layer);
    return &challenge->parents[parent].labels[ph_parent_layer(parent, layer)];
}

static inline void ph_phase1_free(ph_phase1 *phase1)
{
    ph_buffer_free(&phase1->challenges);
    explicit_bzero(phase1, sizeof *phase1);
}

#endif

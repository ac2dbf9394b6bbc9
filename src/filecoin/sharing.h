/* The shared pass of a sector: finding the wire sums of its partitions together. */
#ifndef PH_FILECOIN_SHARING_H
#define PH_FILECOIN_SHARING_H

#include "filecoin/key.h"

typedef struct {
    bool has_sums;
    ph_wire_sums sums;
} ph_partition_sums;

/* The most memory that synthesising one partition takes, with its assignment. */
uint64_t ph_synthesis_bytes(const ph_filecoin_key *key);

/* Synthesises each partition that is not done, so it fails if any is unsatisfied. It sums as many
 * together as fit in `room` bytes, which is at least ph_synthesis_bytes, and none if two do not.
 * Both arrays have an item for each of the sector's partitions, and `sums` starts as zeros. */
ph_status ph_share_partitions(ph_partition_sums *sums, const ph_filecoin_key *key,
                              const ph_vanilla *vanilla, const bool *is_done, uint64_t room,
                              ph_job *job);

#endif

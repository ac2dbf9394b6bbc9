/* Seal commit phase 2, a partition at a time. */
#ifndef PH_FILECOIN_PHASE2_H
#define PH_FILECOIN_PHASE2_H

#include "filecoin/params.h"
#include "filecoin/points.h"
#include "filecoin/porep.h"

/* A size's parameters, ready for any number of proofs. All zero when closed; may not move. */
typedef struct {
    const ph_sector *sector;
    ph_circuit_size size;
    ph_params params;
} ph_sector_key;

/* Refuses parameters of another size, unless `sector` is null. Borrows the input. */
ph_status ph_sector_key_open(ph_sector_key *key, const ph_sector *sector, const ph_input *input,
                             const ph_backend *backend, ph_job *job);

/* Refuses a sector of another size. */
ph_status ph_sector_key_expect(const ph_sector_key *key, const ph_sector *sector, ph_error *error);

void ph_sector_key_close(ph_sector_key *key);

/* The key's sector is that of `phase1`. */
ph_status ph_partition_synthesize(ph_assignment *assignment, const ph_sector_key *key,
                                  const ph_phase1 *phase1, unsigned partition, ph_job *job);

/* Writes the proof only once it has verified. */
ph_status ph_partition_prove(uint8_t proof[PH_FILECOIN_PROOF_BYTES], const ph_sector_key *key,
                             const ph_assignment *assignment, ph_job *job);

/* Verifies against the indices that `phase1` gives, without deriving them from its seed. */
ph_status ph_partition_verify(const ph_verifying_key *key,
                              const uint8_t proof[PH_FILECOIN_PROOF_BYTES], const ph_phase1 *phase1,
                              unsigned partition, ph_job *job);

/* The same for `count` partitions, under a .vk or a .params. `proofs` holds just theirs, or the
 * whole sector's. */
ph_status ph_sector_verify(const ph_input *key_file, const ph_phase1 *phase1, unsigned first,
                           unsigned count, const ph_input *proofs, const ph_backend *backend,
                           ph_job *job);

#endif

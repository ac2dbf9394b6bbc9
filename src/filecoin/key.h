/* Filecoin's parameters for one kind and size, and proving and verifying a partition under them. */
#ifndef PH_FILECOIN_KEY_H
#define PH_FILECOIN_KEY_H

#include "filecoin/common/kind.h"
#include "filecoin/common/params.h"
#include "filecoin/common/points.h"

/* It serves any number of proofs. All zero when closed, and it may not move. */
typedef struct {
    const ph_filecoin_kind *kind;
    const ph_sector *sector;
    ph_circuit_size size;
    ph_params params;
} ph_filecoin_key;

/* Refuses parameters of another kind, or of another size unless `sector` is null. It borrows the
 * input. */
ph_status ph_filecoin_key_open(ph_filecoin_key *key, const ph_filecoin_kind *kind,
                               const ph_sector *sector, const ph_input *input,
                               const ph_backend *backend, ph_job *job);
void ph_filecoin_key_close(ph_filecoin_key *key);

/* For a key that has only its kind and open parameters. Finds its sector from the arrays' counts,
 * or checks the one that is set. */
ph_status ph_filecoin_key_fit(ph_filecoin_key *key, const ph_input *input, ph_job *job);

/* Refuses an input of another kind or size than the key's. The next two need one that passes. */
ph_status ph_filecoin_key_expect(const ph_filecoin_key *key, const ph_vanilla *vanilla,
                                 ph_error *error);

ph_status ph_partition_synthesize(ph_assignment *assignment, const ph_filecoin_key *key,
                                  const ph_partition *partition, ph_job *job);

/* Writes the proof only once it has verified. `sums` is null, or those of the assignment. */
ph_status ph_partition_prove(uint8_t proof[PH_FILECOIN_PROOF_BYTES], const ph_filecoin_key *key,
                             const ph_assignment *assignment, const ph_wire_sums *sums,
                             ph_job *job);

/* A new array of the partition's plain public inputs. */
ph_status ph_partition_inputs(ph_buffer *inputs, const ph_partition *partition, ph_error *error);

ph_status ph_partition_verify(const ph_verifying_key *key,
                              const uint8_t proof[PH_FILECOIN_PROOF_BYTES],
                              const ph_partition *partition, ph_job *job);

/* Verifies `count` partitions under a .vk or a .params. `proofs` holds just theirs, or all. */
ph_status ph_filecoin_verify(const ph_input *key_file, const ph_vanilla *vanilla, unsigned first,
                             unsigned count, const ph_input *proofs, const ph_backend *backend,
                             ph_job *job);

#endif

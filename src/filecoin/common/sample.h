/* Inputs of the true shape that are made up without sealing a sector. They are the same each time.
 * Only the command's development tools use them. */
#ifndef PH_FILECOIN_COMMON_SAMPLE_H
#define PH_FILECOIN_COMMON_SAMPLE_H

#include "base/output.h"
#include "filecoin/common/bincode.h"
#include "filecoin/common/kind.h"

typedef struct {
    const ph_filecoin_kind *kind;
    const ph_sector *sector;
    uint64_t miner; /* Zero if it was not given. */
    const ph_scalar_field *field;
} ph_sample_order;

/* Writes the whole file, and leaves the output to commit. */
typedef ph_status ph_sample_writer(ph_output *output, const ph_sample_order *order, ph_job *job);

/* Writes a request file that is marked as a sample. `proofs` holds `count` vanilla proofs of equal
 * length. If writing them failed, that failure is returned. Messages go to its `error`. */
ph_status ph_sample_write_request(ph_output *output, const ph_filecoin_request *request,
                                  const ph_bincode_writer *proofs, size_t count);

#endif

/* Reads a request file of any kind. */
#ifndef PH_FILECOIN_REQUEST_READ_H
#define PH_FILECOIN_REQUEST_READ_H

#include "filecoin/common/request.h"

/* Reads a request file or an output of seal commit phase 1, and decodes it. `miner` may be zero.
 * Otherwise it is the miner's id, and a file that states another is refused. */
ph_status ph_vanilla_read(ph_vanilla *vanilla, const ph_input *input, uint64_t miner, ph_job *job);
void ph_vanilla_free(ph_vanilla *vanilla);

/* The most that ph_vanilla_read allocates for a file of this size. */
uint64_t ph_vanilla_reading_bytes(const ph_filecoin_kind *kind, const ph_sector *sector,
                                  uint64_t file_bytes);

#endif

/* A folder of tapes, each named after its module's hash. Whatever goes wrong there costs only time.
 */
#ifndef PH_CIRCOM_WITNESS_CACHE_H
#define PH_CIRCOM_WITNESS_CACHE_H

#include "circom/witness/tape.h"

/* Beyond this, the tapes that were used longest ago are deleted. */
#define PH_LARGEST_TAPE_CACHE ((uint64_t)1 << 30)

/* Loads the module's tape, or else records and stores it. It leaves the tape empty if the circuit
 * can have none, if that needs more than `most_bytes`, or if it could not be stored. It fails only
 * if the job is cancelled. */
ph_status ph_find_cached_tape(ph_witness_tape *tape, const char *folder, const ph_module *module,
                              ph_run_settings settings, uint64_t most_bytes, ph_job *job);

/* Returns whether the file holds a whole and valid tape for the module. */
bool ph_tape_read(ph_witness_tape *tape, const ph_input *file, const ph_module *module,
                  const ph_module_hash *hash, uint64_t most_bytes);

#endif

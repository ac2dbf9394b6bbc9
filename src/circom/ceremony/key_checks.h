/* The checks of a key that need no other file. Each returns PH_INVALID, and says what failed. */
#ifndef PH_CIRCOM_CEREMONY_KEY_CHECKS_H
#define PH_CIRCOM_CEREMONY_KEY_CHECKS_H

#include "circom/key_history.h"

/* Every point of the header and of the arrays is in its subgroup, and no constant is infinity. */
ph_status ph_check_key_points(const ph_zkey_file *key, const ph_cpu *cpu, ph_job *job);

/* That, and each contribution follows from those before it, and the last gives the key's delta. */
ph_status ph_check_key_history(const ph_zkey_file *key, const ph_key_history *history,
                               const ph_cpu *cpu, ph_job *job);

/* The memory of either. */
uint64_t ph_key_checks_bytes(const ph_key_history *history, const ph_cpu *cpu, const ph_job *job);

#endif

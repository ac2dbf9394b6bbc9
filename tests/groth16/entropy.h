/* Replaces the system's generator by a script, and after it by the tests' seeded generator. */
#ifndef PH_TESTS_ENTROPY_H
#define PH_TESTS_ENTROPY_H

#include "support/big.h"

/* Call before anything else uses libsodium. */
void entropy_install(void);

/* Each of the next draws gives one of these 256-bit values. */
void entropy_script(const big *draws, size_t count);
size_t entropy_unused_draws(void);

#endif

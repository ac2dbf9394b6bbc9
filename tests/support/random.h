/* The tests' one seeded generator. It restarts before each test, so a failure repeats alone. */
#ifndef PH_TESTS_RANDOM_H
#define PH_TESTS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

void random_restart(void);
uint64_t random_word(void);
uint64_t random_below(uint64_t bound);
void random_bytes(void *bytes, size_t size);

/* Long runs of equal bits, which provoke the carries that uniform values almost never do. */
void random_runs(uint64_t *words, size_t count);

#endif

/* Times WindowPoSt and PoRep on a device, in shapes that grow to those of 32 GiB sectors. */
#ifndef PH_BENCH_FILECOIN_H
#define PH_BENCH_FILECOIN_H

#include "kernel/backend.h"

typedef struct {
    const char *name; /* As --backend takes it. */
    bool is_gpu;      /* Any other device gets only the smallest WindowPoSt. */
    const ph_backend *cpu;
    ph_pool *pool;
    double seconds; /* For each of the two kinds. */
} filecoin_subject;

/* For each kind, it compares the smallest shape with the CPU, and goes on to each larger one that
 * it expects to fit the time and the host's memory. It prints the results, and returns how many
 * kinds failed. */
unsigned time_filecoin(const filecoin_subject *subject);

#endif

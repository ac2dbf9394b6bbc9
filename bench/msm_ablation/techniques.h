/* The product's MSM, with switches that the product does not have. */
#ifndef PH_BENCH_TECHNIQUES_H
#define PH_BENCH_TECHNIQUES_H

#include "kernel/cpu.h"

typedef struct {
    bool folds;   /* Scalars above r/2 are negated, with their points. */
    bool sorts;   /* Scalars are sorted by length, and a window reads only those that reach it. */
    bool batches; /* An inversion is shared by a whole batch of additions, and not by four. */
    bool uses_lanes; /* Field arithmetic is four elements wide, and not one. */
} techniques;

/* Makes every later MSM in this process use just these, and gives a BN254 back end for G1. One
 * thread may use it. */
ph_status choose_techniques(ph_cpu *cpu, techniques wanted, ph_error *error);

#endif

/* A sparse matrix times a vector of points: many sums, whose terms come in any order and from any
 * thread. Each thread gathers its terms, so it is quickest if a sum's terms come close together.
 * Time depends on the scalars. */
#ifndef PH_KERNEL_SPARSE_H
#define PH_KERNEL_SPARSE_H

#include "kernel/cpu.h"

#include <pthread.h>

typedef struct {
    const ph_group *group;
    const ph_affine_kernel *kernel;
    const ph_scalar *modulus;
    size_t gather_capacity;
    struct ph_sparse_worker *workers;
    pthread_mutex_t lock;
    uint8_t *sums; /* Packed, and infinity at first. */
    ph_buffer memory;
} ph_sparse;

ph_status ph_sparse_create(ph_sparse *sparse, const ph_cpu *cpu, ph_group_id group,
                           uint32_t sum_count, ph_job *job);
void ph_sparse_free(ph_sparse *sparse);
size_t ph_sparse_bytes(const ph_cpu *cpu, ph_group_id group, uint32_t sum_count, const ph_job *job);

/* Adds scalar * point to a sum, from one of the job's tasks. The point is packed, and is copied.
 * It is on the curve. One outside the subgroup may give a wrong sum. */
void ph_sparse_add(ph_sparse *sparse, unsigned worker, uint32_t sum, ph_scalar scalar,
                   const void *point);

/* Completes the sums, in one step of the job for each thread. */
ph_status ph_sparse_finish(ph_sparse *sparse, ph_job *job);

#endif

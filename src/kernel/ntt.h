/* Number-theoretic transforms on the CPU, in place on packed vectors.
 *
 * No table grows with the vector: twiddles cover one block, and those between passes are running
 * products. */
#ifndef PH_KERNEL_NTT_H
#define PH_KERNEL_NTT_H

#include "base/memory.h"
#include "kernel/cpu.h"

/* Tables and scratch for one size, and for one job at a time. */
typedef struct {
    const ph_ntt_kernel *kernel;
    const ph_scalar_field *field;
    unsigned log_size;
    unsigned pass_count;
    ph_ntt_direction forward;
    ph_ntt_direction inverse;
    void *scales; /* Of the turn in progress. */
    uint8_t *blocks;
    ph_buffer memory;
} ph_ntt;

/* `root` has order 2^log_size. */
ph_status ph_ntt_create(ph_ntt *ntt, const ph_cpu *cpu, unsigned log_size,
                        const ph_mont_scalar *root, ph_job *job);
void ph_ntt_free(ph_ntt *ntt);
size_t ph_ntt_bytes(const ph_cpu *cpu, unsigned log_size, unsigned threads);

/* Replaces values[reverse(k)] by the sum of values[i] * w^(ik), for the root w of `direction`. */
ph_status ph_ntt_to_reversed(const ph_ntt *ntt, ph_mont_scalar *values,
                             const ph_ntt_direction *direction, ph_job *job);

/* Takes a polynomial's values at root^i to its values at shift * root^i. */
ph_status ph_ntt_shift(const ph_ntt *ntt, ph_mont_scalar *values, const ph_mont_scalar *shift,
                       ph_job *job);

/* With c = a * b on the domain, replaces `a` by the plain values of ab - c on the coset of `shift`.
 * It is quicker than three shifts, since it forms the products inside their outer passes, and so
 * needs a transform of more than one pass. `b` and `spare` are overwritten. It calls
 * ph_job_expect. */
ph_status ph_ntt_coset_difference(const ph_ntt *ntt, ph_mont_scalar *a, ph_mont_scalar *b,
                                  ph_mont_scalar *spare, const ph_mont_scalar *shift, ph_job *job);
size_t ph_ntt_coset_difference_bytes(const ph_cpu *cpu, unsigned log_size, unsigned threads);

/* The job steps that one ph_ntt_shift takes. */
uint64_t ph_ntt_shift_steps(const ph_ntt *ntt);

#endif

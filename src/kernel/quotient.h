/* From the rows a, b and c to the scalars for H, in host memory. */
#ifndef PH_KERNEL_QUOTIENT_H
#define PH_KERNEL_QUOTIENT_H

#include "kernel/cpu.h"

/* Stand-ins for ph_ntt_shift, and for ph_ntt_to_reversed in the inverse direction. */
typedef struct {
    ph_status (*shift)(void *data, ph_mont_scalar *values, ph_job *job);
    ph_status (*invert)(void *data, ph_mont_scalar *values, ph_job *job);
    void *data;
} ph_transforms;

/* As in ph_backend_ops. With null `transforms`, the CPU does those too. */
ph_status ph_quotient(const ph_cpu *cpu, ph_buffer *h, const ph_row_source *rows, const ph_qap *qap,
                      const ph_transforms *transforms, ph_job *job);
size_t ph_quotient_bytes(const ph_cpu *cpu, const ph_qap *qap, bool has_c, const ph_job *job);

/* What takes the inverse transform of ab - c on the coset to h: coefficient j is multiplied by
 * first * ratio^j. */
typedef struct {
    ph_mont_scalar first;
    ph_mont_scalar ratio;
} ph_scaling;

ph_scaling ph_final_scaling(const ph_scalar_field *field, const ph_qap *qap);

#endif

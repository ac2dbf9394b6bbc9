/* From the rows of a proof to the scalars of its H points, on the CPU. */
#ifndef PH_KERNEL_QUOTIENT_H
#define PH_KERNEL_QUOTIENT_H

#include "kernel/cpu.h"

/* As ph_backend_ops.quotient. It allocates ph_ntt_bytes. */
ph_status ph_quotient(const ph_cpu *cpu, ph_scalar *const rows[3], bool has_c, const ph_qap *qap,
                      ph_job *job);

#endif

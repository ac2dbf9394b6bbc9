/* The back ends that run on the CPU, one for each instruction set. */
#ifndef PH_KERNEL_CPU_H
#define PH_KERNEL_CPU_H

#include "kernel/affine_kernel.h"
#include "kernel/backend.h"
#include "kernel/jacobian_kernel.h"
#include "kernel/ntt_kernel.h"

typedef struct {
    ph_backend backend;
    const ph_ntt_kernel *ntt;
    const ph_affine_kernel *affine[PH_GROUP_COUNT];
    const ph_jacobian_kernel *jacobian[PH_GROUP_COUNT];
} ph_cpu;

/* The CPU back end with the same curve and instruction set as any back end. */
const ph_cpu *ph_cpu_beside(const ph_backend *backend);

/* Reads packed points in the form that ph_enter_points takes for that source. */
static inline ph_status ph_read_for_kernel(const ph_point_source *source, void *out, uint64_t first,
                                           size_t count, ph_error *error)
{
    return (source->read_plain ? source->read_plain : source->read)(source->data, out, first, count,
                                                                    error);
}

static inline void ph_enter_points(const ph_affine_kernel *kernel, void *points,
                                   const ph_point_source *source, const void *packed, size_t count)
{
    (source->read_plain ? kernel->enter_plain : kernel->enter)(points, packed, count);
}

extern const ph_cpu ph_cpu_portable[PH_CURVE_COUNT];
#ifdef __x86_64__
extern const ph_cpu ph_cpu_adx[PH_CURVE_COUNT];
extern const ph_cpu ph_cpu_avx2[PH_CURVE_COUNT]; /* Needs ADX too, like the next. */
extern const ph_cpu ph_cpu_ifma[PH_CURVE_COUNT];
#endif

#endif

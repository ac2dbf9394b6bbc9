#include "kernel/cpu.h"

#include "kernel/fixed_base.h"
#include "kernel/msm.h"
#include "kernel/ntt.h"
#include "kernel/quotient.h"

#include <stdlib.h>

struct ph_vector {
    ph_buffer elements;
};

/* Points are read from their source as they are needed, and never kept. */
struct ph_points {
    ph_group_id group;
    ph_point_source source;
};

static const ph_cpu *cpu_of(const ph_backend *backend)
{
    return (const ph_cpu *)backend;
}

static ph_status vector_create(const ph_backend *backend, ph_vector **out, uint64_t count,
                               ph_job *job)
{
    (void)backend;
    ph_buffer elements;
    PH_TRY(ph_buffer_create(&elements, count, sizeof(ph_scalar), &job->error));
    *out = malloc(sizeof **out);
    if (!*out) {
        ph_buffer_free(&elements);
        return ph_fail_memory(&job->error);
    }
    (*out)->elements = elements;
    return PH_OK;
}

static ph_scalar *vector_host(ph_vector *vector)
{
    return vector->elements.data;
}

static void vector_free(ph_vector *vector)
{
    if (vector)
        ph_buffer_free(&vector->elements);
    free(vector);
}

static ph_status points_open(const ph_backend *backend, ph_points **out, ph_group_id group,
                             ph_point_source source, ph_job *job)
{
    (void)backend;
    *out = malloc(sizeof **out);
    if (!*out)
        return ph_fail_memory(&job->error);
    **out = (ph_points){group, source};
    return PH_OK;
}

static void points_close(ph_points *points)
{
    free(points);
}

static ph_status quotient(const ph_backend *backend, ph_vector *const rows[3], bool has_c,
                          const ph_qap *qap, ph_job *job)
{
    ph_scalar *const elements[] = {vector_host(rows[0]), vector_host(rows[1]),
                                   vector_host(rows[2])};
    return ph_quotient(cpu_of(backend), elements, has_c, qap, job);
}

static size_t quotient_bytes(const ph_backend *backend, const ph_qap *qap, unsigned threads)
{
    return ph_ntt_bytes(cpu_of(backend), qap->log_size, threads);
}

static ph_status msm(const ph_backend *backend, ph_point *sum, const ph_msm_part *parts,
                     size_t part_count, ph_job *job)
{
    ph_msm_input inputs[PH_MOST_MSM_PARTS];
    for (size_t i = 0; i < part_count; i++) {
        const ph_point_source points = parts[i].points->source;
        const ph_vector *vector = parts[i].vector;
        inputs[i] =
            (ph_msm_input){points, vector ? ph_scalars_dense(vector->elements.data, points.count)
                                          : parts[i].scalars};
    }
    return ph_msm(cpu_of(backend), sum, parts[0].points->group, inputs, part_count, job);
}

static size_t msm_bytes(const ph_backend *backend, ph_group_id group, uint64_t count,
                        unsigned threads)
{
    return ph_msm_bytes(cpu_of(backend), group, count, threads);
}

static ph_status fixed_base(const ph_backend *backend, const ph_point_sink *sink, ph_group_id group,
                            const ph_scalar_source *scalars, ph_job *job)
{
    return ph_fixed_base(cpu_of(backend), sink, group, scalars, job);
}

static size_t fixed_base_bytes(const ph_backend *backend, ph_group_id group, uint64_t count,
                               unsigned threads)
{
    return ph_fixed_base_bytes(cpu_of(backend), group, count, threads);
}

static const ph_backend_ops OPS = {
    .vector_create = vector_create,
    .vector_host = vector_host,
    .vector_free = vector_free,
    .points_open = points_open,
    .points_close = points_close,
    .quotient = quotient,
    .quotient_bytes = quotient_bytes,
    .msm = msm,
    .msm_bytes = msm_bytes,
    .fixed_base = fixed_base,
    .fixed_base_bytes = fixed_base_bytes,
};

#define DECLARE_KERNELS(curve, isa)                                                                \
    extern const ph_ntt_kernel ph_ntt_kernel_##curve##_##isa;                                      \
    extern const ph_affine_kernel ph_affine_kernel_##curve##_g1_##isa,                             \
        ph_affine_kernel_##curve##_g2_##isa

#define KERNELS(curve, isa)                                                                        \
    .ntt = &ph_ntt_kernel_##curve##_##isa, .affine[PH_G1] = &ph_affine_kernel_##curve##_g1_##isa,  \
    .affine[PH_G2] = &ph_affine_kernel_##curve##_g2_##isa

#define DEFINE_CPU(isa, curves)                                                                    \
    DECLARE_KERNELS(bn254, isa);                                                                   \
    DECLARE_KERNELS(bls12_381, isa);                                                               \
    const ph_cpu ph_cpu_##isa[PH_CURVE_COUNT] = {                                                  \
        {.backend = {&OPS, &(curves)[PH_BN254]}, KERNELS(bn254, isa)},                             \
        {.backend = {&OPS, &(curves)[PH_BLS12_381]}, KERNELS(bls12_381, isa)},                     \
    }

DEFINE_CPU(portable, ph_curves_portable);
#ifdef __x86_64__
DEFINE_CPU(adx, ph_curves_adx);
DEFINE_CPU(avx2, ph_curves_adx);
#endif

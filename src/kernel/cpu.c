#include "kernel/cpu.h"

#include "kernel/fixed_base.h"
#include "kernel/msm.h"
#include "kernel/msm_copied.h"
#include "kernel/msm_merged.h"
#include "kernel/msm_periodic.h"
#include "kernel/msm_shared.h"
#include "kernel/quotient.h"
#include "kernel/repeats.h"

#include <assert.h>
#include <stdlib.h>

static const ph_cpu *cpu_of(const ph_backend *backend)
{
    return (const ph_cpu *)backend;
}

/* Points are read from their source as they are needed, and never kept. */
static ph_status points_open(const ph_backend *backend, ph_points **out, ph_group_id group,
                             ph_point_source source, ph_job *job)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return ph_fail_memory(&job->error);
    **out = (ph_points){.backend = backend, .group = group, .source = source};
    return PH_OK;
}

static void points_close(ph_points *points)
{
    free(points);
}

static ph_status dispatch(const ph_backend *backend, const ph_workload *workload, ph_job *job)
{
    PH_TRY(workload->run(backend, workload->context, job));
    return ph_workload_check(workload, job);
}

static unsigned device_count(const ph_backend *backend, uint64_t rows, unsigned threads)
{
    (void)backend, (void)rows, (void)threads;
    return 0;
}

static ph_status quotient(const ph_backend *backend, ph_vector *h, const ph_row_source *rows,
                          const ph_qap *qap, ph_job *job)
{
    *h = (ph_vector){0};
    return ph_quotient(cpu_of(backend), &h->host, rows, qap, NULL, job);
}

static size_t quotient_bytes(const ph_backend *backend, const ph_qap *qap, bool has_c,
                             const ph_job *job)
{
    return ph_quotient_bytes(cpu_of(backend), qap, has_c, job);
}

static void vector_free(const ph_backend *backend, ph_vector *vector)
{
    (void)backend;
    ph_buffer_free(&vector->host);
}

/* Records whether the set's scalars are dense. It samples only the set's second MSM, its fourth,
 * and so on, so a process that makes one proof spends no time on this. */
static ph_status watch_density(ph_points *points, const ph_msm_input *input, ph_job *job)
{
    const unsigned count = ++points->msm_count;
    if (count == 1 || (count & (count - 1)) != 0 || job->is_lean || input->scalars.tail.length > 0)
        return PH_OK;
    bool is_dense = false;
    PH_TRY(ph_find_density(&is_dense, input, &points->backend->curve->fr->modulus, &job->error));
    points->has_dense_scalars = is_dense;
    return PH_OK;
}

/* Null unless the set has copies, and they keep the MSM within its stated memory. */
static const ph_copies *usable_copies(const ph_cpu *cpu, const ph_points *points, const ph_job *job)
{
    const ph_copies *copies = points->copies;
    return copies && ph_msm_copied_bytes(cpu, points->group, copies->shape, job) <=
                         ph_msm_bytes(cpu, points->group, points->source.count, job)
               ? copies
               : NULL;
}

static ph_status msm(const ph_backend *backend, ph_point *sum, const ph_msm_part *parts,
                     size_t part_count, ph_job *job)
{
    assert(part_count >= 1 && part_count <= PH_MOST_MSM_PARTS);
    const ph_cpu *cpu = cpu_of(backend);
    const ph_group_id group = parts[0].points->group;
    ph_msm_input inputs[PH_MOST_MSM_PARTS];
    ph_copied_input copied[PH_MOST_MSM_PARTS];
    size_t input_count = 0;
    size_t copied_count = 0;
    for (size_t i = 0; i < part_count; i++) {
        assert(parts[i].points->group == group);
        const ph_msm_input input = {parts[i].points->source, ph_part_scalars(&parts[i])};
        const ph_copies *copies = usable_copies(cpu, parts[i].points, job);
        PH_TRY(watch_density((ph_points *)parts[i].points, &input, job));
        if (copies)
            copied[copied_count++] = (ph_copied_input){copies, input.scalars};
        else
            inputs[input_count++] = input;
    }
    /* A quotient's scalars look random, so there are no repeats to merge. Merging would also need
     * memory that the proof's estimate does not allow for while it keeps the quotient's vectors. */
    if (copied_count == 0 && part_count == 1 && parts[0].vector)
        return ph_msm(cpu, sum, group, inputs, input_count, job);
    if (copied_count == 0)
        return ph_msm_periodic(cpu, sum, group, inputs, input_count, job);
    ph_point rest = {{0}};
    ph_status status = ph_msm_copied(cpu, sum, group, copied, copied_count, job);
    if (status == PH_OK && input_count > 0)
        status = ph_msm_periodic(cpu, &rest, group, inputs, input_count, job);
    if (status == PH_OK)
        ph_point_add_var(backend->curve->group[group], sum, sum, &rest);
    explicit_bzero(&rest, sizeof rest);
    return status;
}

static size_t msm_bytes(const ph_backend *backend, ph_group_id group, uint64_t count,
                        const ph_job *job)
{
    return ph_msm_merged_bytes(cpu_of(backend), group, count, job);
}

static ph_status msm_shared(const ph_backend *backend, ph_point *sums, const ph_shared_input *input,
                            ph_job *job)
{
    return ph_msm_shared(cpu_of(backend), sums, input, job);
}

static size_t msm_shared_bytes(const ph_backend *backend, const ph_points *points,
                               ph_shared_size size, const ph_job *job)
{
    return ph_msm_shared_bytes(cpu_of(backend), points, size, job);
}

static ph_status fixed_base(const ph_backend *backend, const ph_point_sink *sink, ph_group_id group,
                            const ph_scalar_source *scalars, ph_job *job)
{
    return ph_fixed_base(cpu_of(backend), sink, group, scalars, job);
}

static size_t fixed_base_bytes(const ph_backend *backend, ph_group_id group, uint64_t count,
                               const ph_job *job)
{
    return ph_fixed_base_bytes(cpu_of(backend), group, count, job);
}

static const ph_backend_ops OPS = {
    .points_open = points_open,
    .points_close = points_close,
    .dispatch = dispatch,
    .device_count = device_count,
    .quotient = quotient,
    .quotient_bytes = quotient_bytes,
    .vector_free = vector_free,
    .msm = msm,
    .msm_bytes = msm_bytes,
    .msm_shared = msm_shared,
    .msm_shared_bytes = msm_shared_bytes,
    .fixed_base = fixed_base,
    .fixed_base_bytes = fixed_base_bytes,
};

#define DECLARE_KERNELS(curve, isa)                                                                \
    extern const ph_ntt_kernel ph_ntt_kernel_##curve##_##isa;                                      \
    extern const ph_affine_kernel ph_affine_kernel_##curve##_g1_##isa,                             \
        ph_affine_kernel_##curve##_g2_##isa;                                                       \
    extern const ph_jacobian_kernel ph_jacobian_kernel_##curve##_g1_##isa,                         \
        ph_jacobian_kernel_##curve##_g2_##isa

#define KERNELS(curve, isa)                                                                        \
    .ntt = &ph_ntt_kernel_##curve##_##isa, .affine[PH_G1] = &ph_affine_kernel_##curve##_g1_##isa,  \
    .affine[PH_G2] = &ph_affine_kernel_##curve##_g2_##isa,                                         \
    .jacobian[PH_G1] = &ph_jacobian_kernel_##curve##_g1_##isa,                                     \
    .jacobian[PH_G2] = &ph_jacobian_kernel_##curve##_g2_##isa

#define DEFINE_CPU(isa, id, curves)                                                                \
    DECLARE_KERNELS(bn254, isa);                                                                   \
    DECLARE_KERNELS(bls12_381, isa);                                                               \
    const ph_cpu ph_cpu_##isa[PH_CURVE_COUNT] = {                                                  \
        {.backend = {&OPS, &(curves)[PH_BN254], (id)}, KERNELS(bn254, isa)},                       \
        {.backend = {&OPS, &(curves)[PH_BLS12_381], (id)}, KERNELS(bls12_381, isa)},               \
    }

DEFINE_CPU(portable, PH_ISA_PORTABLE, ph_curves_portable);
#ifdef __x86_64__
DEFINE_CPU(adx, PH_ISA_ADX, ph_curves_adx);
DEFINE_CPU(avx2, PH_ISA_AVX2, ph_curves_adx);
DEFINE_CPU(ifma, PH_ISA_IFMA, ph_curves_adx);
#endif

const ph_cpu *ph_cpu_beside(const ph_backend *backend)
{
    static const ph_cpu *const by_isa[] = {
        [PH_ISA_PORTABLE] = ph_cpu_portable,
#ifdef __x86_64__
        [PH_ISA_ADX] = ph_cpu_adx,
        [PH_ISA_AVX2] = ph_cpu_avx2,
        [PH_ISA_IFMA] = ph_cpu_ifma,
#endif
    };
    return &by_isa[backend->isa][backend->curve->id];
}

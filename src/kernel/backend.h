/* The bulk operations of a prover, on one curve and one kind of hardware.
 *
 * Every operation can fail, polls its job for cancellation, and reports progress through it. The
 * *_bytes functions give beforehand the most host memory that an operation takes under a job,
 * before any rounding to pages. Threads may share a back end and its point sets. */
#ifndef PH_KERNEL_BACKEND_H
#define PH_KERNEL_BACKEND_H

#include "base/job.h"
#include "kernel/qap.h"
#include "kernel/sources.h"

typedef struct ph_backend ph_backend;

typedef struct ph_copies ph_copies;

/* A back end may keep the points until the set is closed. */
typedef struct {
    const ph_backend *backend;
    ph_group_id group;
    ph_point_source source;
    /* The CPU's MSMs keep these two, for copies.h. Dense scalars are mostly wide and distinct. */
    atomic_uint msm_count;
    atomic_bool has_dense_scalars;
    const ph_copies *_Atomic copies; /* Optional. */
} ph_points;

/* Plain scalars, in host memory or else on a device. All zero when empty. */
typedef struct {
    ph_buffer host;
    void *on_device;
} ph_vector;

/* One point for each scalar. The scalars are the start of `vector` if there is one. */
typedef struct {
    const ph_points *points;
    ph_scalar_source scalars;
    const ph_vector *vector;
} ph_msm_part;

/* Several witnesses of one circuit, which therefore have the same wide wires, and a point for each
 * wire that the density keeps. Without a density, each wire from `first_wire` on has one. */
typedef struct {
    const ph_points *points;
    const ph_density *density;
    uint64_t first_wire;
    const ph_bit_values *witnesses;
    size_t witness_count; /* At least 1. */
} ph_shared_input;

typedef struct {
    size_t witness_count;
    size_t wide_count; /* In each witness. */
} ph_shared_size;

enum { PH_MOST_MSM_PARTS = 2, PH_MOST_POINT_SETS = 4 };

/* Operations that must share hardware, such as one proof's. */
typedef struct {
    uint64_t rows;
    const ph_points *sets[PH_MOST_POINT_SETS]; /* Those worth caching, or null. */
    /* May use `quotient`, `vector_free`, `msm` and `msm_shared`. It is called again if a device
     * fails. */
    ph_status (*run)(const ph_backend *backend, void *context, ph_job *job);
    /* Optional. Follows each successful `run`, once the device is free for other work. Returns
     * PH_INVALID if the results are wrong. */
    ph_status (*check)(void *context, ph_job *job);
    void *context;
} ph_workload;

typedef struct {
    /* The source outlives the set. */
    ph_status (*points_open)(const ph_backend *backend, ph_points **out, ph_group_id group,
                             ph_point_source source, ph_job *job);
    /* Accepts null. */
    void (*points_close)(ph_points *points);

    /* Runs a workload on the hardware that suits it. Outside one, operations run on the CPU.
     * If a device's results fail the check, the CPU repeats the work. So PH_INVALID always means
     * that the CPU's results failed it. */
    ph_status (*dispatch)(const ph_backend *backend, const ph_workload *workload, ph_job *job);
    /* How many of the devices started so far would take a workload of so many rows. */
    unsigned (*device_count)(const ph_backend *backend, uint64_t rows, unsigned threads);

    /* Finds the scalars for H, in the phases "rows" and "quotient". */
    ph_status (*quotient)(const ph_backend *backend, ph_vector *h, const ph_row_source *rows,
                          const ph_qap *qap, ph_job *job);
    size_t (*quotient_bytes)(const ph_backend *backend, const ph_qap *qap, bool has_c,
                             const ph_job *job);
    void (*vector_free)(const ph_backend *backend, ph_vector *vector);

    /* The sum over all parts, which are in one group. Time depends on the scalars. */
    ph_status (*msm)(const ph_backend *backend, ph_point *sum, const ph_msm_part *parts,
                     size_t part_count, ph_job *job);
    /* This is null in the back end that a workload gets on a device, and in no other. */
    size_t (*msm_bytes)(const ph_backend *backend, ph_group_id group, uint64_t count,
                        const ph_job *job);

    /* One sum for each witness, in a single pass over the points. Time depends on the witnesses. */
    ph_status (*msm_shared)(const ph_backend *backend, ph_point *sums, const ph_shared_input *input,
                            ph_job *job);
    size_t (*msm_shared_bytes)(const ph_backend *backend, const ph_points *points,
                               ph_shared_size size, const ph_job *job);

    /* Writes each scalar times the generator. Time depends on the scalars. */
    ph_status (*fixed_base)(const ph_backend *backend, const ph_point_sink *sink, ph_group_id group,
                            const ph_scalar_source *scalars, ph_job *job);
    size_t (*fixed_base_bytes)(const ph_backend *backend, ph_group_id group, uint64_t count,
                               const ph_job *job);
} ph_backend_ops;

typedef enum { PH_ISA_PORTABLE, PH_ISA_ADX, PH_ISA_AVX2, PH_ISA_IFMA } ph_isa;

struct ph_backend {
    const ph_backend_ops *ops;
    const ph_curve *curve;
    ph_isa isa; /* The instruction set of whatever runs on the CPU. */
};

static inline ph_status ph_workload_check(const ph_workload *workload, ph_job *job)
{
    return workload->check ? workload->check(workload->context, job) : PH_OK;
}

/* For a part whose scalars are in host memory. */
static inline ph_scalar_source ph_part_scalars(const ph_msm_part *part)
{
    return part->vector ? ph_scalars_dense(part->vector->host.data, part->points->source.count)
                        : part->scalars;
}

#endif

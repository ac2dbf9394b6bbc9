/* The bulk operations of a prover, on one curve and one kind of hardware.
 *
 * A back end owns its vectors and point sets, so that they can stay on a device between operations.
 * Every operation can fail, polls its job for cancellation, and reports progress through it. The
 * *_bytes functions give an operation's most working memory beforehand, before any rounding to
 * pages. Threads may share a back
 * end and its point sets. */
#ifndef PH_KERNEL_BACKEND_H
#define PH_KERNEL_BACKEND_H

#include "base/job.h"
#include "kernel/qap.h"
#include "kernel/sources.h"

typedef struct ph_backend ph_backend;
typedef struct ph_vector ph_vector;
typedef struct ph_points ph_points;

/* One point for each scalar. The scalars are the start of `vector` if there is one. */
typedef struct {
    const ph_points *points;
    ph_scalar_source scalars;
    const ph_vector *vector;
} ph_msm_part;

enum { PH_MOST_MSM_PARTS = 2 };

typedef struct {
    /* A vector of zeros, 32 bytes an element. */
    ph_status (*vector_create)(const ph_backend *backend, ph_vector **out, uint64_t count,
                               ph_job *job);
    /* The elements in host memory, to fill before the vector's first operation. */
    ph_scalar *(*vector_host)(ph_vector *vector);
    /* Accepts null. */
    void (*vector_free)(ph_vector *vector);

    /* The source outlives the set. */
    ph_status (*points_open)(const ph_backend *backend, ph_points **out, ph_group_id group,
                             ph_point_source source, ph_job *job);
    /* Accepts null. */
    void (*points_close)(ph_points *points);

    /* Takes the rows a, b and c in Montgomery form, and leaves the plain scalars for H in rows[0].
     * Unless `has_c`, it first sets c to a * b. */
    ph_status (*quotient)(const ph_backend *backend, ph_vector *const rows[3], bool has_c,
                          const ph_qap *qap, ph_job *job);
    size_t (*quotient_bytes)(const ph_backend *backend, const ph_qap *qap, unsigned threads);

    /* The sum over all parts, which are in one group. Time depends on the scalars. */
    ph_status (*msm)(const ph_backend *backend, ph_point *sum, const ph_msm_part *parts,
                     size_t part_count, ph_job *job);
    size_t (*msm_bytes)(const ph_backend *backend, ph_group_id group, uint64_t count,
                        unsigned threads);

    /* Writes each scalar times the generator. Time depends on the scalars. */
    ph_status (*fixed_base)(const ph_backend *backend, const ph_point_sink *sink, ph_group_id group,
                            const ph_scalar_source *scalars, ph_job *job);
    size_t (*fixed_base_bytes)(const ph_backend *backend, ph_group_id group, uint64_t count,
                               unsigned threads);
} ph_backend_ops;

struct ph_backend {
    const ph_backend_ops *ops;
    const ph_curve *curve;
};

#endif

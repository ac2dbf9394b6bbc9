/* Times one kernel on random input, and prints the median of its runs in seconds.
 * peers/go/kernels takes the same arguments, and times gnark-crypto. */
#include "backend/select.h"
#include "base/timeline.h"
#include "groth16/random.h"
#include "kernel/ntt.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_RUNS = 101,
    LARGEST_LOG_SIZE = 26,
    DISTINCT_POINTS = 1 << 12 /* As in peers/go/kernels. */
};

typedef struct {
    const ph_backend *backend;
    ph_job job;
    unsigned log_size;
    uint64_t size;
    ph_buffer scalars;
    ph_buffer points;
    size_t point_bytes;
    size_t points_written;
    ph_points *point_set;
    ph_ntt ntt;
} bench;

static ph_status keep_points(void *data, const void *points, size_t count, ph_error *error)
{
    (void)error;
    bench *b = data;
    memcpy((uint8_t *)b->points.data + b->points_written * b->point_bytes, points,
           count * b->point_bytes);
    b->points_written += count;
    return PH_OK;
}

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    (void)error;
    const bench *b = data;
    memcpy(out, (const uint8_t *)b->points.data + first * b->point_bytes, count * b->point_bytes);
    return PH_OK;
}

/* The powers of one random scalar, which are quicker to make than many random ones. */
static ph_status draw_scalars(bench *b)
{
    const ph_scalar_field *field = b->backend->curve->fr;
    ph_scalar *scalars = b->scalars.data;
    PH_TRY(ph_random_scalars(field, scalars, 1, &b->job.error));
    ph_mont_scalar ratio;
    field->to_montgomery(&ratio, &scalars[0]);
    for (uint64_t i = 1; i < b->size; i++)
        field->mixed_mul(&scalars[i], &scalars[i - 1], &ratio);
    return PH_OK;
}

static ph_status prepare_msm(bench *b, ph_group_id group)
{
    const ph_backend *backend = b->backend;
    const size_t distinct = ph_min(b->size, DISTINCT_POINTS);
    const ph_scalar_source logarithms = ph_scalars_dense(b->scalars.data, distinct);
    b->point_bytes = backend->curve->group[group]->point_bytes;
    PH_TRY(ph_buffer_create(&b->points, b->size, b->point_bytes, &b->job.error));
    PH_TRY(backend->ops->fixed_base(backend, &(ph_point_sink){keep_points, b, NULL}, group,
                                    &logarithms, &b->job));
    while (b->points_written < b->size)
        keep_points(b, b->points.data, distinct, &b->job.error);
    PH_TRY(draw_scalars(b));
    return backend->ops->points_open(backend, &b->point_set, group,
                                     (ph_point_source){read_points, b, b->size, NULL}, &b->job);
}

static ph_status prepare(bench *b, const char *kernel)
{
    PH_TRY(ph_buffer_create(&b->scalars, b->size, sizeof(ph_scalar), &b->job.error));
    PH_TRY(draw_scalars(b));
    if (strcmp(kernel, "g1") == 0 || strcmp(kernel, "g2") == 0)
        return prepare_msm(b, kernel[1] == '1' ? PH_G1 : PH_G2);
    if (strcmp(kernel, "ntt") != 0)
        return ph_fail(&b->job.error, PH_BAD_ARGUMENT, "there is no kernel %s", kernel);
    const ph_qap qap = ph_qap_circom(b->backend->curve, b->log_size);
    return ph_ntt_create(&b->ntt, (const ph_cpu *)b->backend, b->log_size, &qap.root, &b->job);
}

static ph_status run_once(bench *b)
{
    if (!b->point_set)
        return ph_ntt_to_reversed(&b->ntt, b->scalars.data, &b->ntt.forward, &b->job);
    ph_point sum;
    const ph_msm_part part = {b->point_set, ph_scalars_dense(b->scalars.data, b->size), NULL};
    return b->backend->ops->msm(b->backend, &sum, &part, 1, &b->job);
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static ph_status measure(bench *b, size_t runs)
{
    double times[MOST_RUNS];
    for (size_t i = 0; i < runs; i++) {
        ph_timeline clock;
        ph_timeline_start(&clock);
        PH_TRY(run_once(b));
        times[i] = ph_timeline_now(&clock);
    }
    qsort(times, runs, sizeof *times, compare_times);
    printf("%.6f\n", times[runs / 2]);
    return PH_OK;
}

static ph_status run(bench *b, int argc, char **argv)
{
    const bool has_arguments = argc == 6 || argc == 7;
    const unsigned long log_size = has_arguments ? strtoul(argv[3], NULL, 10) : 0;
    const unsigned long runs = has_arguments ? strtoul(argv[5], NULL, 10) : 0;
    const bool is_bls = has_arguments && strcmp(argv[1], "bls12381") == 0;
    if (runs < 1 || runs > MOST_RUNS || log_size > LARGEST_LOG_SIZE ||
        (!is_bls && strcmp(argv[1], "bn128") != 0))
        return ph_fail(&b->job.error, PH_BAD_ARGUMENT,
                       "usage: kernels bn128|bls12381 g1|g2|ntt LOG_SIZE THREADS RUNS [BACKEND]");
    ph_backend_choice backends;
    PH_TRY(ph_backend_select(&backends, argc == 7 ? argv[6] : "auto", &b->job.error));
    PH_TRY(ph_pool_create(&b->job.pool, (unsigned)strtoul(argv[4], NULL, 10), &b->job.error));
    b->backend = backends.on_curve[is_bls ? PH_BLS12_381 : PH_BN254];
    b->log_size = (unsigned)log_size;
    b->size = ph_power_of_two(b->log_size);
    PH_TRY(prepare(b, argv[2]));
    return measure(b, runs);
}

int main(int argc, char **argv)
{
    static bench b; /* Everything in it lasts until the exit. */
    if (run(&b, argc, argv) == PH_OK)
        return 0;
    fprintf(stderr, "%s\n", b.job.error.message);
    return 2;
}

/* Runs one G1 MSM of BN254 on one thread, with any of four techniques switched off. It prints the
 * sum, which none of them may change, and on standard error the MSM's time. */
#include "backend/select.h"
#include "base/timeline.h"
#include "kernel/msm.h"
#include "techniques.h"

#include <stdio.h>
#include <stdlib.h>

#define USAGE                                                                                      \
    "usage: msm-ablation [--log-size N] [--seed N] [--no-fold] [--no-sort] [--no-batch] "          \
    "[--no-lanes]"

enum { LARGEST_LOG_SIZE = 24 };

typedef struct {
    techniques wanted;
    uint64_t log_size;
    uint64_t random; /* The generator's state, which starts as the seed. */
    ph_job job;
    ph_buffer scalars;
    ph_buffer points;
    size_t point_bytes;
    size_t points_written;
} ablation;

/* SplitMix64. */
static uint64_t draw_word(ablation *a)
{
    uint64_t x = a->random += 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static ph_scalar draw_element(ablation *a, const ph_scalar_field *field)
{
    ph_scalar element;
    do {
        for (size_t i = 0; i < PH_SCALAR_WORDS; i++)
            element.word[i] = draw_word(a);
        element.word[PH_SCALAR_WORDS - 1] >>= 2;
    } while (!ph_scalar_is_reduced_var(field, &element));
    return element;
}

/* As in a circuit that mixes bit decompositions, comparisons and an algebraic hash: 40% bits, 15%
 * words of 32 bits, 15% small negative numbers, and 30% field elements. */
static ph_scalar draw_wire(ablation *a, const ph_scalar_field *field)
{
    const uint64_t percentile = draw_word(a) % 100;
    if (percentile >= 70)
        return draw_element(a, field);
    ph_scalar value = {{draw_word(a) >> (percentile < 40 ? 63 : percentile < 55 ? 32 : 56)}};
    if (percentile >= 55)
        field->sub(&value, &(ph_scalar){{0}}, &value);
    return value;
}

static ph_status keep_points(void *data, const void *points, size_t count, ph_error *error)
{
    (void)error;
    ablation *a = data;
    memcpy((uint8_t *)a->points.data + a->points_written * a->point_bytes, points,
           count * a->point_bytes);
    a->points_written += count;
    return PH_OK;
}

static ph_status read_points(const void *data, void *out, uint64_t first, size_t count,
                             ph_error *error)
{
    (void)error;
    const ablation *a = data;
    memcpy(out, (const uint8_t *)a->points.data + first * a->point_bytes, count * a->point_bytes);
    return PH_OK;
}

/* Always on the fastest back end, so that every combination pays the same for its input. */
static ph_status draw_input(ablation *a, size_t size)
{
    ph_backend_choice backends;
    PH_TRY(ph_backend_select(&backends, "auto", &a->job.error));
    const ph_backend *backend = backends.on_curve[PH_BN254];
    a->point_bytes = backend->curve->group[PH_G1]->point_bytes;
    PH_TRY(ph_buffer_create(&a->scalars, size, sizeof(ph_scalar), &a->job.error));
    PH_TRY(ph_buffer_create(&a->points, size, a->point_bytes, &a->job.error));
    ph_scalar *scalars = a->scalars.data;
    for (size_t i = 0; i < size; i++)
        scalars[i] = (ph_scalar){{draw_word(a)}};
    const ph_scalar_source logarithms = ph_scalars_dense(scalars, size);
    PH_TRY(backend->ops->fixed_base(backend, &(ph_point_sink){keep_points, a, NULL}, PH_G1,
                                    &logarithms, &a->job));
    for (size_t i = 0; i < size; i++)
        scalars[i] = draw_wire(a, backend->curve->fr);
    return PH_OK;
}

static bool read_number(uint64_t *number, const char *text)
{
    if (!text || !*text || text[strspn(text, "0123456789")])
        return false;
    *number = strtoull(text, NULL, 10);
    return true;
}

static bool read_arguments(ablation *a, char **words)
{
    for (; *words; words++) {
        uint64_t *number = strcmp(*words, "--log-size") == 0 ? &a->log_size
                           : strcmp(*words, "--seed") == 0   ? &a->random
                                                             : NULL;
        if (strcmp(*words, "--no-fold") == 0)
            a->wanted.folds = false;
        else if (strcmp(*words, "--no-sort") == 0)
            a->wanted.sorts = false;
        else if (strcmp(*words, "--no-batch") == 0)
            a->wanted.batches = false;
        else if (strcmp(*words, "--no-lanes") == 0)
            a->wanted.uses_lanes = false;
        else if (!number || !read_number(number, *++words))
            return false;
    }
    return true;
}

static ph_status run(ablation *a, char **words)
{
    if (!read_arguments(a, words))
        return ph_fail(&a->job.error, PH_BAD_ARGUMENT, USAGE);
    if (a->log_size > LARGEST_LOG_SIZE)
        return ph_fail(&a->job.error, PH_BAD_ARGUMENT, "--log-size is at most %d",
                       LARGEST_LOG_SIZE);
    const size_t size = ph_power_of_two((unsigned)a->log_size);
    ph_cpu cpu;
    PH_TRY(choose_techniques(&cpu, a->wanted, &a->job.error));
    PH_TRY(ph_pool_create(&a->job.pool, 1, &a->job.error));
    PH_TRY(draw_input(a, size));

    const ph_msm_input input = {{read_points, a, size, NULL},
                                ph_scalars_dense(a->scalars.data, size)};
    ph_point sum;
    const double start = ph_monotonic_seconds();
    PH_TRY(ph_msm(&cpu, &sum, PH_G1, &input, 1, &a->job));
    fprintf(stderr, "msm %.6f s\n", ph_monotonic_seconds() - start);
    for (size_t i = 0; i < a->point_bytes; i++)
        printf("%02x", ((const uint8_t *)&sum)[i]);
    putchar('\n');
    return PH_OK;
}

int main(int argc, char **argv)
{
    /* Everything in it lasts until the exit. */
    static ablation a = {.wanted = {true, true, true, true}, .log_size = 16, .random = 1};
    if (argc > 0 && run(&a, argv + 1) == PH_OK)
        return 0;
    fprintf(stderr, "msm-ablation: %s\n", a.job.error.message);
    return 2;
}

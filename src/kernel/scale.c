#include "kernel/scale.h"

#include "base/declassify.h"
#include "base/ordered.h"

typedef struct {
    const ph_group *group;
    const ph_jacobian_kernel *kernel;
    const ph_point_source *points;
    const ph_point_sink *sink;
    const ph_scalar *secret;
    ph_odd_halves halves;
    ph_buffer scratch; /* For each worker. */
} scaler;

/* If t = h0 + h1 * eigenvalue, the odd numbers 2h + 1 add up to 2t + 1 + eigenvalue. So this splits
 * t = (secret - 1 - eigenvalue)/2. The bits that stand for 2h + 1 are those of h + 2^127. It is
 * kept out of line, so that ph_wipe_stack reaches its variables. */
static __attribute__((noinline)) void split_secret(scaler *s, const ph_scalar_field *field)
{
    const ph_mont_scalar two = ph_mont_from_u64(field, 2);
    const ph_mont_scalar half = ph_mont_inverse_var(field, &two);
    ph_scalar t;
    field->sub(&t, s->secret, &(ph_scalar){{1}});
    field->sub(&t, &t, &s->group->eigenvalue);
    field->mixed_mul(&t, &t, &half);

    /* split_scalar takes only 254 bits. A longer t has a negative that fits. */
    ph_scalar negated;
    const uint64_t is_long = ph_words_bit(t.word, 254);
    field->sub(&negated, &(ph_scalar){{0}}, &t);
    ph_words_copy_if(t.word, negated.word, ph_mask(is_long), PH_SCALAR_WORDS);

    ph_half_scalar parts[2];
    s->group->split_scalar(parts, &t);
    for (size_t i = 0; i < 2; i++) {
        const uint64_t sign = ph_mask(parts[i].is_negative ^ is_long);
        const uint64_t flipped[2] = {parts[i].magnitude[0] ^ sign, parts[i].magnitude[1] ^ sign};
        ph_words_add(s->halves.half[i], flipped, (const uint64_t[]){sign & 1, UINT64_C(1) << 63},
                     2);
    }
}

/* The slow way, with complete formulas. */
static void scale_one_by_one(const scaler *s, uint8_t *points, size_t count)
{
    const size_t size = s->group->point_bytes;
    for (size_t i = 0; i < count; i++) {
        ph_point point = {{0}};
        memcpy(&point, points + i * size, size);
        s->group->combine(&point, &point, s->secret, 1);
        ph_declassify(&point, size);
        memcpy(points + i * size, &point, size);
    }
}

static ph_status scale_block(void *context, void *block, size_t *count, uint64_t index,
                             unsigned worker, ph_error *error)
{
    const scaler *s = context;
    const uint64_t first = index * PH_MOST_SCALED;
    *count = ph_min(PH_MOST_SCALED, s->points->count - first);
    PH_TRY(s->points->read(s->points->data, block, first, *count, error));
    void *finite[PH_MOST_SCALED];
    size_t finite_count = 0;
    for (size_t i = 0; i < *count; i++) {
        finite[finite_count] = (uint8_t *)block + i * s->group->point_bytes;
        finite_count += !ph_point_is_infinity_var(s->group, finite[finite_count]);
    }
    if (finite_count == 0)
        return PH_OK;
    s->kernel->scale(finite, finite_count, &s->halves,
                     (uint8_t *)s->scratch.data + worker * s->kernel->scratch_bytes);
    ph_status status = PH_OK;
    if (ph_point_is_infinity_var(s->group, finite[0])) { /* A random secret never gets here. */
        status = s->points->read(s->points->data, block, first, *count, error);
        if (status == PH_OK)
            scale_one_by_one(s, block, *count);
    }
    ph_wipe_stack();
    return status;
}

static ph_status write_block(void *context, const void *block, size_t count, ph_error *error)
{
    const scaler *s = context;
    return s->sink->write(s->sink->data, block, count, error);
}

ph_status ph_scale_points(const ph_cpu *cpu, const ph_point_sink *sink, ph_group_id group,
                          const ph_point_source *points, const ph_scalar *secret, ph_job *job)
{
    assert(!sink->encode);
    const ph_curve *curve = cpu->backend.curve;
    scaler s = {curve->group[group], cpu->jacobian[group], points, sink, .secret = secret};
    PH_TRY(ph_buffer_create(&s.scratch, ph_job_threads(job), s.kernel->scratch_bytes, &job->error));
    split_secret(&s, curve->fr);
    ph_wipe_stack();
    const ph_ordered_work blocks = {ph_divide_up(points->count, PH_MOST_SCALED),
                                    PH_MOST_SCALED * s.group->point_bytes, scale_block, write_block,
                                    &s};
    ph_job_expect(job, blocks.count);
    const ph_status status = ph_run_ordered(&blocks, job);
    ph_buffer_free(&s.scratch);
    explicit_bzero(&s.halves, sizeof s.halves);
    return status;
}

size_t ph_scale_points_bytes(const ph_cpu *cpu, ph_group_id group, const ph_job *job)
{
    const size_t block_bytes = PH_MOST_SCALED * cpu->backend.curve->group[group]->point_bytes;
    return ph_job_threads(job) * cpu->jacobian[group]->scratch_bytes +
           ph_ordered_bytes(UINT64_MAX, block_bytes, job);
}

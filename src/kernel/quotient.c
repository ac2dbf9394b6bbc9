/* Once a and b are on the coset only their product matters, so c can take the place of b. A source
 * without c must then give a and b again, and so gets a third vector unless the job is lean. */
#include "kernel/quotient.h"

#include "kernel/ntt.h"
#include "kernel/reversal.h"

#include <assert.h>

enum { SPAN = 2048, SPARE_FRACTION = 16 };

typedef struct quotient quotient;
typedef void span_step(const quotient *q, uint64_t first, size_t count);

struct quotient {
    ph_ntt ntt;
    const ph_qap *qap;
    const ph_row_source *rows;
    ph_transforms transforms;
    uint64_t size;
    ph_scaling scaling;
    ph_scalar *h; /* The result. The last pass writes it over the vector that held a. */

    /* The pass in progress. */
    span_step *step;
    ph_mont_scalar *out;
    const ph_mont_scalar *left;
    const ph_mont_scalar *right;
    uint64_t count;
};

static void clear(const quotient *q, uint64_t first, size_t count)
{
    memset(q->out + first, 0, count * sizeof *q->out);
}

static void multiply(const quotient *q, uint64_t first, size_t count)
{
    q->ntt.kernel->multiply(q->out + first, q->left + first, q->right + first, count);
}

static void subtract_into_h(const quotient *q, uint64_t first, size_t count)
{
    q->ntt.kernel->subtract_to_plain(q->h + first, q->left + first, q->right + first, count);
}

static void unshift_into_h(const quotient *q, uint64_t first, size_t count)
{
    const ph_mont_scalar power = ph_mont_pow(q->ntt.field, &q->scaling.ratio, first);
    q->ntt.kernel->scale_and_subtract(q->h + first, q->left + first, q->right + first, count,
                                      &power, &q->scaling.ratio, &q->scaling.first);
}

static ph_status run_span(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const quotient *q = context;
    q->step(q, index * SPAN, ph_min(SPAN, q->count - index * SPAN));
    return PH_OK;
}

static ph_status run_pass(quotient *q, span_step *step, ph_mont_scalar *out,
                          const ph_mont_scalar *left, const ph_mont_scalar *right, uint64_t count,
                          ph_job *job)
{
    q->step = step;
    q->out = out;
    q->left = left;
    q->right = right;
    q->count = count;
    return ph_job_run(job, ph_divide_up(count, SPAN), run_span, q);
}

/* On the coset, X^n - 1 is one constant, so dividing by it is part of the scaling. */
ph_scaling ph_final_scaling(const ph_scalar_field *field, const ph_qap *qap)
{
    const ph_mont_scalar size = ph_mont_from_u64(field, ph_qap_size(qap));
    ph_mont_scalar divisor = ph_qap_vanishing(qap, field, &qap->shift);
    assert(!ph_is_zero(&divisor, sizeof divisor)); /* The shift is outside the domain. */
    field->mont_mul(&divisor, &divisor, &size);
    return (ph_scaling){ph_mont_inverse_var(field, &divisor),
                        ph_mont_inverse_var(field, &qap->shift)};
}

/* Write ab as low + X^n high. Then h is high, c is low + high, and ab on the coset interpolates to
 * low + shift^n high. So c need not go to the coset: its coefficients are subtracted from those. */
static ph_status to_coefficients(quotient *q, ph_mont_scalar *ab, ph_mont_scalar *c, ph_job *job)
{
    q->scaling = ph_final_scaling(q->ntt.field, q->qap);
    ph_mont_scalar *const vectors[] = {c, ab};
    for (size_t i = 0; i < PH_LENGTH(vectors); i++) {
        PH_TRY(q->transforms.invert(q->transforms.data, vectors[i], job));
        PH_TRY(ph_reverse_order(vectors[i], q->ntt.log_size, job));
    }
    return run_pass(q, unshift_into_h, NULL, ab, c, q->size, job);
}

static uint64_t with_spare(uint64_t size)
{
    return size + size / SPARE_FRACTION + 1;
}

/* Without c in the source, each round puts a in its place and b in the room after it, which halves
 * the room. The spare elements end that within five rounds. */
static ph_status fill_c(quotient *q, ph_mont_scalar *c, ph_job *job)
{
    const ph_row_source *source = q->rows;
    for (uint64_t first = 0, count = 0; first < q->size; first += count) {
        count =
            source->has_c ? q->size : ph_min(q->size - first, (with_spare(q->size) - first) / 2);
        assert(count > 0 && (source->has_c || first + 2 * count <= with_spare(q->size)));
        ph_mont_scalar *a = c + first;
        const ph_rows rows = source->has_c ? (ph_rows){{NULL, NULL, c}, first, count}
                                           : (ph_rows){{a, a + count}, first, count};
        PH_TRY(run_pass(q, clear, a, NULL, NULL, source->has_c ? count : 2 * count, job));
        PH_TRY(source->fill(source->data, &rows, job));
        assert(ph_mont_are_reduced_var(q->ntt.field, a, source->has_c ? count : 2 * count));
        if (!source->has_c)
            PH_TRY(run_pass(q, multiply, a, a, a + count, count, job));
    }
    return PH_OK;
}

static bool shares_a_vector(bool has_c, const ph_job *job)
{
    return has_c || job->is_lean;
}

static ph_status compute(quotient *q, ph_mont_scalar *a, ph_mont_scalar *b, ph_mont_scalar *c,
                         ph_job *job)
{
    assert(ph_mont_are_reduced_var(q->ntt.field, a, q->size));
    assert(ph_mont_are_reduced_var(q->ntt.field, b, q->size));
    assert(b == c || !q->rows->has_c);
    const ph_transforms *by = &q->transforms;
    const bool wants_coefficients = q->qap->h_basis == PH_H_COEFFICIENTS;
    if (b != c && by->data == q && !wants_coefficients && q->ntt.pass_count > 1)
        return ph_ntt_coset_difference(&q->ntt, a, b, c, &q->qap->shift, job);
    ph_job_expect(job, 3 * ph_ntt_shift_steps(&q->ntt) +
                           (wants_coefficients ? 2 * ph_reversal_steps(q->ntt.log_size) : 0) +
                           (b == c ? 2U : 3U) * ph_divide_up(q->size, SPAN));
    if (b != c)
        PH_TRY(run_pass(q, multiply, c, a, b, q->size, job));
    PH_TRY(by->shift(by->data, b, job));
    PH_TRY(by->shift(by->data, a, job));
    PH_TRY(run_pass(q, multiply, a, a, b, q->size, job));
    if (b == c) {
        ph_job filling = ph_job_within(job);
        PH_TRY(ph_job_return(job, &filling, fill_c(q, c, &filling)));
    }
    if (wants_coefficients)
        return to_coefficients(q, a, c, job);
    PH_TRY(by->shift(by->data, c, job));
    return run_pass(q, subtract_into_h, NULL, a, c, q->size, job);
}

static ph_status shift_here(void *data, ph_mont_scalar *values, ph_job *job)
{
    const quotient *q = data;
    return ph_ntt_shift(&q->ntt, values, &q->qap->shift, job);
}

static ph_status invert_here(void *data, ph_mont_scalar *values, ph_job *job)
{
    const quotient *q = data;
    return ph_ntt_to_reversed(&q->ntt, values, &q->ntt.inverse, job);
}

static uint64_t room_for_b_and_c(uint64_t size, bool has_c, const ph_job *job)
{
    return has_c ? size : job->is_lean ? with_spare(size) : 2 * size;
}

static ph_status take_h(quotient *q, ph_buffer *h, ph_job *job)
{
    ph_buffer *left = &job->scratch.vector;
    if (!left->data)
        return ph_buffer_create(h, q->size, sizeof(ph_mont_scalar), &job->error);
    assert(left->size == q->size * sizeof(ph_mont_scalar));
    *h = *left;
    *left = (ph_buffer){0};
    return run_pass(q, clear, h->data, NULL, NULL, q->size, job);
}

/* Puts b and c in the MSMs' scratch buffer where it can, so that its pages are faulted in only
 * once. If there is no such buffer yet, this creates it only if the transforms run on the CPU, and
 * b and c need at most half of it. Only b is cleared, because c is overwritten or cleared later. */
static ph_status take_others(quotient *q, ph_mont_scalar **b, ph_buffer *own, ph_job *job)
{
    ph_scratch *scratch = &job->scratch;
    const uint64_t room = room_for_b_and_c(q->size, q->rows->has_c, job);
    if (scratch->buffer.size >= room * sizeof **b) {
        *b = scratch->buffer.data;
        return run_pass(q, clear, *b, NULL, NULL, q->size, job);
    }
    const bool lends = q->transforms.data == q && !scratch->buffer.data &&
                       2 * room * sizeof **b <= scratch->kept_bytes;
    PH_TRY(lends ? ph_scratch_take(scratch, scratch->kept_bytes, &job->error)
                 : ph_buffer_create(own, room, sizeof **b, &job->error));
    *b = lends ? scratch->buffer.data : own->data;
    return PH_OK;
}

static ph_status fill_and_compute(quotient *q, const ph_cpu *cpu, ph_buffer *h, ph_buffer *others,
                                  ph_job *job)
{
    const bool has_c = q->rows->has_c;
    ph_mont_scalar *b = NULL;
    ph_job_phase(job, "rows");
    PH_TRY(take_h(q, h, job));
    PH_TRY(take_others(q, &b, others, job));
    q->h = h->data;
    PH_TRY(q->rows->fill(q->rows->data, &(ph_rows){{h->data, b}, 0, q->size}, job));
    ph_job_phase(job, "quotient");
    PH_TRY(ph_ntt_create(&q->ntt, cpu, q->qap->log_size, &q->qap->root, job));
    return compute(q, h->data, b, shares_a_vector(has_c, job) ? b : b + q->size, job);
}

ph_status ph_quotient(const ph_cpu *cpu, ph_buffer *h, const ph_row_source *rows, const ph_qap *qap,
                      const ph_transforms *transforms, ph_job *job)
{
    quotient q = {.qap = qap, .rows = rows, .size = ph_qap_size(qap)};
    q.transforms = transforms ? *transforms : (ph_transforms){shift_here, invert_here, &q};
    ph_buffer others = {0};
    const ph_status status = fill_and_compute(&q, cpu, h, &others, job);
    ph_buffer_free(&others);
    ph_ntt_free(&q.ntt);
    if (status != PH_OK)
        ph_buffer_free(h);
    return status;
}

size_t ph_quotient_bytes(const ph_cpu *cpu, const ph_qap *qap, bool has_c, const ph_job *job)
{
    const uint64_t size = ph_qap_size(qap);
    const unsigned threads = ph_job_threads(job);
    return (size + room_for_b_and_c(size, has_c, job)) * sizeof(ph_mont_scalar) +
           ph_ntt_bytes(cpu, qap->log_size, threads) +
           (shares_a_vector(has_c, job)
                ? 0
                : ph_ntt_coset_difference_bytes(cpu, qap->log_size, threads));
}

#include "kernel/quotient.h"

#include "kernel/ntt.h"

enum { SPAN = 2048 };

typedef struct quotient quotient;
typedef void span_step(const quotient *q, uint64_t first, size_t count);

struct quotient {
    ph_ntt ntt;
    ph_scalar *a;
    ph_scalar *b;
    ph_scalar *c;
    uint64_t size;
    span_step *step;
    ph_scalar first_scale;
    ph_scalar scale_ratio;
};

static void derive_c(const quotient *q, uint64_t first, size_t count)
{
    q->ntt.kernel->multiply(q->c + first, q->a + first, q->b + first, count);
}

static void combine_rows(const quotient *q, uint64_t first, size_t count)
{
    q->ntt.kernel->multiply_subtract(q->a + first, q->b + first, q->c + first, count);
}

/* Each pair is swapped by the span that holds its lower index. */
static void undo_reversal(const quotient *q, uint64_t first, size_t count)
{
    for (uint64_t i = first; i < first + count; i++) {
        const uint64_t partner = ph_reverse_bits(i, q->ntt.log_size);
        if (i < partner) {
            const ph_scalar value = q->a[i];
            q->a[i] = q->a[partner];
            q->a[partner] = value;
        }
    }
}

static void undo_shift(const quotient *q, uint64_t first, size_t count)
{
    ph_scalar scale = ph_scalar_pow(q->ntt.field, &q->scale_ratio, first);
    q->ntt.field->mul(&scale, &scale, &q->first_scale);
    q->ntt.kernel->scale(q->a + first, count, &scale, &q->scale_ratio);
}

static ph_status run_span(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const quotient *q = context;
    q->step(q, index * SPAN, ph_min(SPAN, q->size));
    return PH_OK;
}

static ph_status for_each_span(quotient *q, span_step *step, ph_job *job)
{
    q->step = step;
    return ph_job_run(job, ph_divide_up(q->size, SPAN), run_span, q);
}

/* On the coset, X^n - 1 is one constant, so dividing by it is part of the final scaling. */
static ph_status to_coefficients(quotient *q, const ph_qap *qap, ph_job *job)
{
    const ph_scalar_field *field = q->ntt.field;
    const ph_scalar size = ph_scalar_from_u64(field, q->size);
    ph_scalar divisor = ph_qap_vanishing(qap, field, &qap->shift);
    field->mul(&divisor, &divisor, &size);
    q->first_scale = ph_scalar_inverse_var(field, &divisor);
    q->scale_ratio = ph_scalar_inverse_var(field, &qap->shift);
    PH_TRY(ph_ntt_to_reversed(&q->ntt, q->a, &q->ntt.inverse, job));
    PH_TRY(for_each_span(q, undo_reversal, job));
    return for_each_span(q, undo_shift, job);
}

static ph_status compute(quotient *q, bool has_c, const ph_qap *qap, ph_job *job)
{
    const bool wants_coefficients = qap->h_basis == PH_H_COEFFICIENTS;
    const uint64_t span_passes = (has_c ? 1U : 2U) + (wants_coefficients ? 2U : 0U);
    ph_job_expect(job, (wants_coefficients ? 4 : 3) * ph_ntt_shift_steps(&q->ntt) +
                           span_passes * ph_divide_up(q->size, SPAN));
    if (!has_c)
        PH_TRY(for_each_span(q, derive_c, job));
    PH_TRY(ph_ntt_shift(&q->ntt, q->c, &qap->shift, job));
    PH_TRY(ph_ntt_shift(&q->ntt, q->b, &qap->shift, job));
    PH_TRY(ph_ntt_shift(&q->ntt, q->a, &qap->shift, job));
    PH_TRY(for_each_span(q, combine_rows, job));
    return wants_coefficients ? to_coefficients(q, qap, job) : PH_OK;
}

ph_status ph_quotient(const ph_cpu *cpu, ph_scalar *const rows[3], bool has_c, const ph_qap *qap,
                      ph_job *job)
{
    quotient q = {.a = rows[0], .b = rows[1], .c = rows[2], .size = ph_qap_size(qap)};
    ph_status status = ph_ntt_create(&q.ntt, cpu, qap->log_size, &qap->root, job);
    if (status == PH_OK)
        status = compute(&q, has_c, qap, job);
    ph_ntt_free(&q.ntt);
    return status;
}

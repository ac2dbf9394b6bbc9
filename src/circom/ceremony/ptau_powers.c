/* x is the random number, and f(y) the polynomial 1 + xy + (xy)^2 + ..., as in the header. */
#include "circom/ceremony/ptau_powers.h"

#include "circom/ceremony/ratios.h"
#include "groth16/basis.h"
#include "groth16/random.h"
#include "kernel/msm.h"

enum { MOST_DOMAINS = 34, INVERSION_BATCH = 256 };

typedef struct {
    const ph_ptau *ptau;
    ph_series series;
    const ph_cpu *cpu;
    const ph_curve *curve;
    const ph_group *group;
    ph_mont_scalar x;
    uint64_t count;              /* Of powers. */
    unsigned domain_count;       /* Their sizes are 1, 2, 4 and so on. */
    ph_point sums[MOST_DOMAINS]; /* Over as many powers as each domain has rows, or over all. */
} checker;

/* f's values at first * ratio^i. With z = xy, its `terms` terms add up to (z^terms - 1)/(z - 1). */
typedef struct {
    const ph_scalar_field *field;
    ph_mont_scalar first; /* It includes the factor x. */
    ph_mont_scalar ratio;
    uint64_t terms;
} values;

static void read_values(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    const values *v = data;
    const ph_scalar_field *field = v->field;
    ph_mont_scalar z = ph_mont_pow(field, &v->ratio, first);
    field->mont_mul(&z, &z, &v->first);
    const ph_mont_scalar top_ratio = ph_mont_pow(field, &v->ratio, v->terms);
    const ph_mont_scalar first_top = ph_mont_pow(field, &z, v->terms);
    ph_scalar top;
    field->from_montgomery(&top, &first_top);
    for (size_t done = 0; done < count; done += INVERSION_BATCH, out += INVERSION_BATCH) {
        const size_t length = ph_min(INVERSION_BATCH, count - done);
        ph_mont_scalar divisors[INVERSION_BATCH] = {0};
        ph_mont_scalar inverses[INVERSION_BATCH];
        for (size_t i = 0; i < length; i++) {
            field->sub(&out[i], &top, &(ph_scalar){{1}});
            field->mont_sub(&divisors[i], &z, &field->one);
            field->mixed_mul(&top, &top, &top_ratio);
            field->mont_mul(&z, &z, &v->ratio);
        }
        field->invert_many_var(inverses, divisors, length);
        for (size_t i = 0; i < length; i++)
            field->mixed_mul(&out[i], &out[i], &inverses[i]);
    }
}

static ph_status add_weighted(const checker *c, ph_point *sum, ph_point_section points,
                              ph_scalar_source weights, ph_job *job)
{
    const ph_msm_input input = {ph_point_section_source(&points), weights};
    ph_point part;
    PH_TRY(ph_msm(c->cpu, &part, points.group, &input, 1, job));
    ph_point_add_var(c->group, sum, sum, &part);
    return PH_OK;
}

static uint64_t terms_in(const checker *c, unsigned log_size)
{
    return ph_min(ph_power_of_two(log_size), c->count);
}

static ph_status sum_powers(checker *c, ph_job *job)
{
    const ph_scalar_field *field = c->curve->fr;
    const ph_basis powers = {.field = field, .ratio = c->x, .scale = field->one, .count = c->count};
    ph_point sum = {{0}};
    for (unsigned log_size = 0; log_size < c->domain_count; log_size++) {
        const uint64_t first = ph_power_of_two(log_size) / 2;
        const uint64_t count = terms_in(c, log_size) - first;
        PH_TRY(add_weighted(c, &sum,
                            ph_point_section_slice(c->ptau->powers[c->series], first, count),
                            ph_scalars_slice(ph_basis_scalars(&powers), first, count), job));
        c->sums[log_size] = sum;
    }
    return PH_OK;
}

static ph_point times(const checker *c, ph_point point, const ph_mont_scalar *factor)
{
    ph_scalar plain;
    c->curve->fr->from_montgomery(&plain, factor);
    c->group->combine_var(&point, &point, &plain, 1);
    return point;
}

static ph_point minus(const checker *c, ph_point a, ph_point b)
{
    c->group->negate(&b, &b);
    ph_point_add_var(c->group, &a, &a, &b);
    return a;
}

/* The sum without its first term is x * tau times the sum without its last. */
static ph_status check_ratio(const checker *c, ph_job *job)
{
    const ph_point_section *powers = &c->ptau->powers[c->series];
    const ph_point whole = c->sums[c->domain_count - 1];
    ph_point last;
    PH_TRY(ph_point_section_read(powers, &last, c->count - 1, &job->error));
    const ph_mont_scalar last_weight = ph_mont_pow(c->curve->fr, &c->x, c->count - 1);
    const ph_ptau_record *record = &c->ptau->history.records[c->ptau->history.count - 1];
    ph_ratio claim = {{ph_generator(c->curve->group[PH_G1]), record->in_g1[PH_TAU]},
                      {ph_generator(c->curve->group[PH_G2]), record->tau_g2}};
    ph_point *pair = powers->group == PH_G1 ? claim.in_g1 : claim.in_g2;
    pair[0] = times(c, minus(c, whole, times(c, last, &last_weight)), &c->x);
    pair[1] = minus(c, whole, c->sums[0]);
    size_t failed = 0;
    PH_TRY(ph_find_false_ratio(&failed, &claim, 1, c->curve, job));
    return failed == 0 ? ph_fail(&job->error, PH_INVALID,
                                 "in %s, not every point is tau times the one before",
                                 powers->section.name.text)
                       : PH_OK;
}

/* The largest domain of PH_TAU_G1 has one row more than there are powers. f leaves that power out,
 * so it does not matter whether the basis was made with it. Where the field has no domain so large,
 * the basis is for the largest one, and then for its coset. */
static ph_status check_basis(const checker *c, unsigned log_size, ph_job *job)
{
    const ph_qap qap = ph_qap_circom(c->curve, (unsigned)ph_min(log_size, c->curve->two_adicity));
    const uint64_t size = ph_power_of_two(log_size);
    const uint64_t run = ph_qap_size(&qap);
    const ph_point_section basis = ph_ptau_basis(c->ptau, c->series, size);
    values v = {c->curve->fr, c->x, qap.root, terms_in(c, log_size)};
    ph_point sum = {{0}};
    for (uint64_t first = 0; first < size; first += run) {
        PH_TRY(add_weighted(c, &sum, ph_point_section_slice(basis, first, run),
                            (ph_scalar_source){.read = read_values, .data = &v, .count = run},
                            job));
        v.field->mont_mul(&v.first, &v.first, &qap.shift);
    }
    if (memcmp(&sum, &c->sums[log_size], sizeof sum) != 0)
        return ph_fail(&job->error, PH_INVALID,
                       "in %s, the points for the domain of 2^%u rows do not match the powers",
                       basis.section.name.text, log_size);
    return PH_OK;
}

ph_status ph_check_powers(const ph_ptau *ptau, ph_series series, const ph_cpu *cpu, ph_job *job)
{
    static const char *const phases[] = {"tauG1", "tauG2", "alphaTauG1", "betaTauG1"};
    const ph_curve *curve = cpu->backend.curve;
    checker c = {ptau,
                 series,
                 cpu,
                 curve,
                 curve->group[ptau->powers[series].group],
                 .count = ph_point_section_source(&ptau->powers[series]).count};
    c.domain_count = ptau->power + 1 + (series == PH_TAU_G1);
    ph_scalar x;
    PH_TRY(ph_random_scalars(curve->fr, &x, 1, &job->error));
    curve->fr->to_montgomery(&c.x, &x);
    ph_job_phase(job, phases[series]);
    PH_TRY(sum_powers(&c, job));
    PH_TRY(check_ratio(&c, job));
    for (unsigned log_size = 0; log_size < ph_ptau_basis_count(ptau, series); log_size++)
        PH_TRY(check_basis(&c, log_size, job));
    return PH_OK;
}

uint64_t ph_check_powers_bytes(const ph_ptau *ptau, const ph_cpu *cpu, const ph_job *job)
{
    const uint64_t size = ph_power_of_two(ptau->power);
    return ph_buffer_footprint(
        ph_max(ph_msm_bytes(cpu, PH_G1, 2 * size, job), ph_msm_bytes(cpu, PH_G2, size, job)));
}

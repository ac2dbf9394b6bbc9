#include "groth16/setup.h"

#include "groth16/evaluation.h"
#include "groth16/random.h"

enum { TAU, ALPHA, BETA, GAMMA, DELTA, SECRET_COUNT };
enum { A, B, C, SIDES };

/* Nearly all of this is secret. */
typedef struct {
    const ph_backend *backend;
    const ph_scalar_field *field;
    const ph_qap *qap;
    const ph_constraint_source *constraints;
    ph_scalar drawn[SECRET_COUNT];
    ph_mont_scalar secret[SECRET_COUNT]; /* The same values. */
    ph_mont_scalar gamma_inverse;
    ph_mont_scalar delta_inverse;
    ph_basis row_basis;
    ph_basis h_basis;
    ph_buffer at_tau[SIDES]; /* Each wire's polynomial in A, B and C, at tau. Plain. */
} setup;

/* tau is in the domain or its coset with probability below 2^-220, which we ignore. */
static ph_status draw_secrets(setup *s, ph_error *error)
{
    PH_TRY(ph_random_scalars(s->field, s->drawn, SECRET_COUNT, error));
    for (size_t i = 0; i < SECRET_COUNT; i++)
        s->field->to_montgomery(&s->secret[i], &s->drawn[i]);
    s->field->invert(&s->gamma_inverse, &s->secret[GAMMA]);
    s->field->invert(&s->delta_inverse, &s->secret[DELTA]);
    return PH_OK;
}

static ph_point secret_point(const setup *s, ph_group_id id, size_t which)
{
    const ph_group *group = s->backend->curve->group[id];
    ph_point point = ph_generator(group);
    group->combine(&point, &point, &s->drawn[which], 1);
    return point;
}

/* In a lean job, C's vector takes all three sides, as they are mixed in the key. */
static ph_side_target target_of(const setup *s, size_t side)
{
    if (s->at_tau[side].data || !s->at_tau[C].data)
        return (ph_side_target){s->at_tau[side].data, NULL};
    return (ph_side_target){s->at_tau[C].data, &s->secret[side == A ? BETA : ALPHA]};
}

/* Makes sure of one vector, and unless the job is lean, of the others with it. */
static ph_status evaluate_wires(setup *s, size_t wanted, ph_job *job)
{
    const ph_constraint_source *source = s->constraints;
    if (s->at_tau[wanted].data)
        return PH_OK;
    ph_job_phase(job, "evaluate");
    for (size_t side = 0; side < SIDES; side++)
        ph_buffer_free(&s->at_tau[side]);
    for (size_t side = 0; side < SIDES; side++) {
        if (side == wanted || !job->is_lean)
            PH_TRY(ph_buffer_create(&s->at_tau[side], source->wire_count, sizeof(ph_scalar),
                                    &job->error));
    }
    const ph_side_target targets[SIDES] = {target_of(s, A), target_of(s, B), target_of(s, C)};
    return ph_evaluate_wires(targets, source, &s->row_basis, job);
}

/* (beta a + alpha b + c), over gamma for the constant and public wires and over delta otherwise. */
static void read_mixed(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    const setup *s = data;
    const ph_scalar_field *field = s->field;
    ph_scalar term;
    for (size_t i = 0; i < count; i++) {
        const bool is_public = first + i <= s->constraints->public_count;
        out[i] = ((const ph_scalar *)s->at_tau[C].data)[first + i];
        for (size_t side = A; side < C && s->at_tau[side].data; side++) {
            field->mixed_mul(&term, (const ph_scalar *)s->at_tau[side].data + first + i,
                             &s->secret[side == A ? BETA : ALPHA]);
            field->add(&out[i], &out[i], &term);
        }
        field->mixed_mul(&out[i], &out[i], is_public ? &s->gamma_inverse : &s->delta_inverse);
    }
    explicit_bzero(&term, sizeof term);
}

static ph_status find_scalars(ph_scalar_source *scalars, setup *s, ph_key_part part, ph_job *job)
{
    const uint64_t wires = s->constraints->wire_count;
    const uint64_t inputs = s->constraints->public_count + 1;
    const ph_scalar_source mixed = {.read = read_mixed, .data = s, .count = wires};
    const size_t side = part == PH_PART_A ? A : part == PH_PART_INPUTS || part == PH_PART_C ? C : B;
    if (part != PH_PART_H)
        PH_TRY(evaluate_wires(s, side, job));
    *scalars = part == PH_PART_H        ? ph_basis_scalars(&s->h_basis)
               : part == PH_PART_INPUTS ? ph_scalars_slice(mixed, 0, inputs)
               : part == PH_PART_C      ? ph_scalars_slice(mixed, inputs, wires - inputs)
                                        : ph_scalars_dense(s->at_tau[side].data, wires);
    return PH_OK;
}

static ph_status write_parts(setup *s, const ph_key_sink *sink, ph_job *job)
{
    static const char *const phases[PH_PART_COUNT] = {
        [PH_PART_INPUTS] = "points IC",  [PH_PART_A] = "points A", [PH_PART_B_IN_G1] = "points B1",
        [PH_PART_B_IN_G2] = "points B2", [PH_PART_C] = "points C", [PH_PART_H] = "points H"};
    for (ph_key_part i = 0; i < PH_PART_COUNT; i++) {
        const ph_key_part part = sink->order ? sink->order[i] : i;
        ph_scalar_source scalars;
        PH_TRY(find_scalars(&scalars, s, part, job));
        PH_TRY(sink->start_part(sink->points.data, part, job));
        ph_job_phase(job, phases[part]);
        PH_TRY(s->backend->ops->fixed_base(s->backend, &sink->points, ph_key_part_group(part),
                                           &scalars, job));
    }
    return PH_OK;
}

static ph_status make_key(setup *s, const ph_key_sink *sink, ph_job *job)
{
    PH_TRY(draw_secrets(s, &job->error));
    s->row_basis = ph_basis_of_rows(s->field, s->qap, &s->secret[TAU]);
    s->h_basis = ph_basis_of_h(s->field, s->qap, &s->secret[TAU], &s->delta_inverse);
    PH_TRY(evaluate_wires(s, C, job));
    const ph_key_constants constants = {
        .alpha_g1 = secret_point(s, PH_G1, ALPHA),
        .beta_g1 = secret_point(s, PH_G1, BETA),
        .beta_g2 = secret_point(s, PH_G2, BETA),
        .gamma_g2 = secret_point(s, PH_G2, GAMMA),
        .delta_g1 = secret_point(s, PH_G1, DELTA),
        .delta_g2 = secret_point(s, PH_G2, DELTA),
    };
    PH_TRY(sink->constants(sink->points.data, &constants, job));
    return write_parts(s, sink, job);
}

ph_status ph_groth16_setup(const ph_key_sink *sink, const ph_backend *backend, const ph_qap *qap,
                           const ph_constraint_source *constraints, ph_job *job)
{
    setup s = {
        .backend = backend, .field = backend->curve->fr, .qap = qap, .constraints = constraints};
    const ph_status status = make_key(&s, sink, job);
    for (size_t i = 0; i < SIDES; i++)
        ph_buffer_free(&s.at_tau[i]);
    explicit_bzero(&s, sizeof s);
    ph_wipe_stack();
    return status;
}

uint64_t ph_groth16_setup_bytes(const ph_backend *backend, const ph_constraint_source *constraints,
                                const ph_job *job)
{
    const uint64_t wires = constraints->wire_count;
    const uint64_t in_g1 = ph_max(wires, ph_power_of_two(ph_constraints_log_domain(constraints)));
    const uint64_t multiplying = ph_max(backend->ops->fixed_base_bytes(backend, PH_G1, in_g1, job),
                                        backend->ops->fixed_base_bytes(backend, PH_G2, wires, job));
    return (job->is_lean ? 1 : SIDES) * ph_buffer_footprint(wires * sizeof(ph_scalar)) +
           ph_max(ph_buffers_footprint(multiplying, 2),
                  ph_buffer_footprint(ph_evaluation_bytes(job)));
}

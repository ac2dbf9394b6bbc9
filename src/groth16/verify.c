#include "groth16/verify.h"

#include "base/text.h"

enum { FIXED_POINTS = 4 };
enum { INPUTS_AND_GAMMA, C_AND_DELTA, ALPHA_AND_BETA, A_AND_B, PAIRS };

/* Up to this many public values, with this many bits in all, are summed without the back end. */
enum { MOST_DIRECT_VALUES = 512, MOST_DIRECT_BITS = 32 * 256 };

typedef struct {
    const char *name;
    const ph_point *point;
    ph_lines *lines; /* Where the lines of a point of G2 go. Null for a point of G1. */
} named_point;

static const ph_group *group_of(const ph_curve *curve, named_point named)
{
    return curve->group[named.lines ? PH_G2 : PH_G1];
}

/* The full check. In G2, finding the lines is also the subgroup check. */
static ph_point_fault admit(const ph_curve *curve, named_point named)
{
    if (!named.lines)
        return curve->group[PH_G1]->check_var(named.point);
    const ph_point_fault fault = curve->group[PH_G2]->check_curve_var(named.point);
    if (fault != PH_POINT_VALID)
        return fault;
    return curve->pairing->find_lines(named.lines, named.point) ? PH_POINT_VALID
                                                                : PH_POINT_OUTSIDE_SUBGROUP;
}

static const uint8_t *input_point(const ph_verifying_key *key, uint64_t index)
{
    return (const uint8_t *)key->inputs.data +
           index * key->backend->curve->group[PH_G1]->point_bytes;
}

static ph_status check_input_point(const ph_verifying_key *key, uint64_t index, ph_error *error)
{
    const ph_point_fault fault =
        key->backend->curve->group[PH_G1]->check_var(input_point(key, index));
    return fault == PH_POINT_VALID ? PH_OK
                                   : ph_fail(error, PH_BAD_INPUT, "IC point %s %s", PH_COUNT(index),
                                             ph_point_fault_text(fault));
}

static ph_status prepare_point(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    ph_verifying_key *key = context;
    if (index >= FIXED_POINTS)
        return check_input_point(key, index - FIXED_POINTS, error);
    const named_point fixed[FIXED_POINTS] = {{"beta", &key->beta, &key->beta_lines},
                                             {"gamma", &key->gamma, &key->gamma_lines},
                                             {"delta", &key->delta, &key->delta_lines},
                                             {"alpha", &key->alpha, NULL}};
    const named_point named = fixed[index];
    if (ph_point_is_infinity_var(group_of(key->backend->curve, named), named.point))
        return ph_fail(error, PH_BAD_INPUT, "%s is the point at infinity", named.name);
    const ph_point_fault fault = admit(key->backend->curve, named);
    return fault == PH_POINT_VALID
               ? PH_OK
               : ph_fail(error, PH_BAD_INPUT, "%s %s", named.name, ph_point_fault_text(fault));
}

ph_status ph_verifying_key_prepare(ph_verifying_key *key, ph_job *job)
{
    return ph_job_run(job, FIXED_POINTS + 1 + key->public_count, prepare_point, key);
}

void ph_verifying_key_free(ph_verifying_key *key)
{
    ph_buffer_free(&key->inputs);
    *key = (ph_verifying_key){0};
}

static ph_status sum_on_backend(ph_point *sum, const ph_verifying_key *key,
                                ph_scalar_source public_values, ph_job *job)
{
    const ph_backend *backend = key->backend;
    const ph_packed_points packed = {input_point(key, 1),
                                     backend->curve->group[PH_G1]->point_bytes};
    const ph_point_source source = ph_points_in_memory(&packed, key->public_count);
    ph_points *points = NULL;
    PH_TRY(backend->ops->points_open(backend, &points, PH_G1, source, job));
    const ph_status status = backend->ops->msm(
        backend, sum, &(ph_msm_part){.points = points, .scalars = public_values}, 1, job);
    backend->ops->points_close(points);
    return status;
}

typedef struct {
    const ph_verifying_key *key;
    const ph_curve *curve;
    named_point b;
    named_point a_and_c[2];
    const ph_scalar *direct_values; /* Null if the back end has summed them. */
    ph_point input_sum;
    ph_pair pairs[PAIRS];
    size_t loops; /* The pairs are divided among this many Miller loops. */
    ph_gt miller_values[PAIRS];
} equation;

/* Reads the values, and says whether they are few or short enough for a direct sum. */
static bool read_if_direct(ph_scalar values[MOST_DIRECT_VALUES], const ph_scalar_source *source)
{
    if (source->count > MOST_DIRECT_VALUES)
        return false;
    if (source->count > 0)
        ph_scalars_read(source, values, 0, source->count);
    size_t bits = 0;
    for (size_t i = 0; i < source->count; i++)
        bits += ph_scalar_bit_length_var(&values[i]);
    return bits <= MOST_DIRECT_BITS;
}

static void finish_input_sum(equation *e)
{
    const ph_group *g1 = e->curve->group[PH_G1];
    if (e->direct_values)
        g1->combine_var(&e->input_sum, input_point(e->key, 1), e->direct_values,
                        e->key->public_count);
    ph_point constant = {{0}};
    memcpy(&constant, input_point(e->key, 0), g1->point_bytes);
    ph_point_add_var(g1, &e->input_sum, &e->input_sum, &constant);
}

static ph_status judge(named_point named, ph_point_fault fault, ph_error *error)
{
    return fault == PH_POINT_VALID
               ? PH_OK
               : ph_fail(error, PH_INVALID, "point %s %s", named.name, ph_point_fault_text(fault));
}

/* The first loop sums the inputs, and the last checks B and finds its lines. */
static ph_status run_miller_loop(equation *e, size_t loop, ph_error *error)
{
    const size_t first = loop * PAIRS / e->loops;
    const size_t end = (loop + 1) * PAIRS / e->loops;
    if (first == INPUTS_AND_GAMMA)
        finish_input_sum(e);
    if (end > A_AND_B)
        PH_TRY(judge(e->b, admit(e->curve, e->b), error));
    e->curve->pairing->miller_loop(&e->miller_values[loop], e->pairs + first, end - first);
    return PH_OK;
}

static ph_status work_on_equation(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    equation *e = context;
    if (index < e->loops)
        return run_miller_loop(e, index, error);
    const named_point named = e->a_and_c[index - e->loops];
    return judge(named, admit(e->curve, named), error);
}

/* e(inputs, gamma) e(C, delta) e(alpha, beta) e(-A, B) = 1 */
ph_status ph_groth16_verify(const ph_verifying_key *key, const ph_proof *proof,
                            ph_scalar_source public_values, ph_job *job)
{
    assert(public_values.count == key->public_count);
    ph_point minus_a;
    ph_lines b_lines;
    equation e = {
        .key = key,
        .curve = key->backend->curve,
        .b = {"B", &proof->b, &b_lines},
        .a_and_c = {{"A", &proof->a, NULL}, {"C", &proof->c, NULL}},
        .pairs = {[INPUTS_AND_GAMMA] = {&e.input_sum, &key->gamma_lines},
                  [C_AND_DELTA] = {&proof->c, &key->delta_lines},
                  [ALPHA_AND_BETA] = {&key->alpha, &key->beta_lines},
                  [A_AND_B] = {&minus_a, &b_lines}},
        /* Each further loop repeats the squarings, so it pays only on a thread of its own. */
        .loops = ph_min(ph_job_threads(job), PAIRS),
    };
    const named_point points[] = {e.a_and_c[0], e.b, e.a_and_c[1]};
    for (const named_point *p = points; p < points + PH_LENGTH(points); p++)
        PH_TRY(judge(*p, group_of(e.curve, *p)->check_curve_var(p->point), &job->error));
    e.curve->group[PH_G1]->negate(&minus_a, &proof->a);

    ph_scalar values[MOST_DIRECT_VALUES];
    if (read_if_direct(values, &public_values))
        e.direct_values = values;
    else
        PH_TRY(sum_on_backend(&e.input_sum, key, public_values, job));
    PH_TRY(ph_job_run(job, e.loops + PH_LENGTH(e.a_and_c), work_on_equation, &e));

    static const ph_gt one = {{1}};
    ph_gt product;
    e.curve->pairing->finish(&product, e.miller_values, e.loops);
    if (memcmp(&product, &one, sizeof one) != 0)
        return ph_fail(&job->error, PH_INVALID, "the pairing equation does not hold");
    return PH_OK;
}

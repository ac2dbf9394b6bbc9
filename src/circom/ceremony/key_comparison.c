#include "circom/ceremony/key_comparison.h"

#include "circom/ceremony/ratios.h"
#include "kernel/msm.h"

#include <stdio.h>

enum { BLOCK = 64 };

ph_status ph_key_comparison_start(ph_key_comparison *comparison, const ph_zkey_file *key,
                                  const char *circuit_name, const char *ptau_name,
                                  const ph_cpu *cpu, ph_error *error)
{
    *comparison =
        (ph_key_comparison){.key = key, .cpu = cpu, .unread_coefficients = key->coefficients};
    snprintf(comparison->origin, sizeof comparison->origin, "%s and %s", circuit_name, ptau_name);
    return ph_weights_draw(&comparison->weights, error);
}

uint64_t ph_key_comparison_bytes(const ph_key_comparison *comparison, const ph_job *job)
{
    const ph_zkey_shape *shape = &comparison->key->shape;
    const uint64_t most_points = ph_max(shape->wire_count, shape->domain_size);
    return ph_buffer_footprint(ph_msm_bytes(comparison->cpu, PH_G1, most_points, job));
}

ph_status ph_compare_header(const ph_key_comparison *comparison, const ph_zkey_shape *shape,
                            const ph_key_constants *constants, ph_error *error)
{
    const ph_zkey_shape *own = &comparison->key->shape;
    const char *origin = comparison->origin;
    if (own->curve != shape->curve)
        return ph_fail(error, PH_INVALID, "it is for the curve %s, but %s are for %s",
                       ph_curves_portable[own->curve].name, origin,
                       ph_curves_portable[shape->curve].name);
    const struct {
        const char *name;
        uint32_t own;
        uint32_t expected;
    } counts[] = {
        {"wires", own->wire_count, shape->wire_count},
        {"public signals", own->public_count, shape->public_count},
        {"rows in its domain", own->domain_size, shape->domain_size},
        {"coefficients", own->coefficient_count, shape->coefficient_count},
    };
    for (size_t i = 0; i < PH_LENGTH(counts); i++) {
        if (counts[i].own != counts[i].expected)
            return ph_fail(
                error, PH_INVALID, "it has %s %s, where %s give %s. Is it for another circuit?",
                PH_COUNT(counts[i].own), counts[i].name, origin, PH_COUNT(counts[i].expected));
    }
    for (size_t i = 0; PH_ZKEY_CONSTANTS[i].offset < offsetof(ph_key_constants, delta_g1); i++) {
        if (memcmp(ph_zkey_constant(&comparison->key->constants, i), ph_zkey_constant(constants, i),
                   sizeof(ph_point)) != 0)
            return ph_fail(error, PH_INVALID,
                           "its %s is not what %s give. Is it from another .ptau?",
                           PH_ZKEY_CONSTANTS[i].name, origin);
    }
    return PH_OK;
}

/* Compares the next `count` items of a section, of which `first` have gone before. */
static ph_status compare_items(const ph_key_comparison *c, ph_section *own, const uint8_t *expected,
                               uint64_t first, size_t count, size_t item_bytes, ph_error *error)
{
    uint8_t items[BLOCK * sizeof(ph_point)];
    for (size_t done = 0; done < count;) {
        const size_t length = ph_min(sizeof items / item_bytes, count - done);
        PH_TRY(ph_section_take(own, items, length * item_bytes, error));
        for (size_t i = 0; i < length; i++, done++) {
            if (memcmp(items + i * item_bytes, expected + done * item_bytes, item_bytes) != 0)
                return ph_fail(error, PH_INVALID, "%s is not what %s give, from number %s on",
                               own->name.text, c->origin, PH_COUNT(first + done));
        }
    }
    return PH_OK;
}

ph_status ph_compare_coefficients(void *comparison, const void *records, size_t size,
                                  ph_error *error)
{
    ph_key_comparison *c = comparison;
    const uint64_t done = c->key->coefficients.size - c->unread_coefficients.size;
    return compare_items(c, &c->unread_coefficients, records, done / PH_ZKEY_RECORD_BYTES,
                         size / PH_ZKEY_RECORD_BYTES, PH_ZKEY_RECORD_BYTES, error);
}

typedef struct {
    const ph_key_comparison *comparison;
    ph_point_section own;
    const ph_point_source *expected;
    uint64_t first;
} run;

static ph_status compare_block(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    const run *r = context;
    const size_t count = ph_min(BLOCK, r->expected->count - index * BLOCK);
    _Alignas(ph_point) uint8_t expected[BLOCK * sizeof(ph_point)];
    PH_TRY(r->expected->read(r->expected->data, expected, index * BLOCK, count, error));
    ph_section own = ph_point_section_slice(r->own, index * BLOCK, count).section;
    return compare_items(r->comparison, &own, expected, r->first + index * BLOCK, count,
                         r->own.point_bytes, error);
}

/* No proof depends on the top coefficient of H's polynomials, and keys that passed through
 * bellman's format have lost it. In point i it is a multiple of root^i. So the last weight is
 * chosen to make the sum of weight[i] * root^i zero, which leaves out just that coefficient. */
static ph_scalar find_last_weight(const ph_scalar_source *others, const ph_curve *curve)
{
    const ph_qap qap = ph_qap_circom(curve, ph_bit_length(others->count));
    const ph_mont_scalar inverse_root = ph_mont_inverse_var(curve->fr, &qap.root);
    ph_scalar last = {{0}};
    for (uint64_t first = 0; first < others->count; first += BLOCK) {
        ph_scalar weights[BLOCK];
        const size_t count = ph_min(BLOCK, others->count - first);
        ph_scalars_read(others, weights, first, count);
        for (size_t i = 0; i < count; i++) {
            curve->fr->sub(&last, &last, &weights[i]);
            curve->fr->mixed_mul(&last, &last, &inverse_root);
        }
    }
    return last;
}

static ph_status add_last_point(ph_point *sum, const ph_point_source *points,
                                const ph_scalar *weight, const ph_group *g1, ph_error *error)
{
    ph_point last = {{0}};
    PH_TRY(points->read(points->data, &last, points->count - 1, 1, error));
    g1->combine_var(&last, &last, weight, 1);
    ph_point_add_var(g1, sum, sum, &last);
    return PH_OK;
}

static ph_status compare_scaled(const run *r, bool is_h, ph_job *job)
{
    const ph_key_comparison *c = r->comparison;
    const ph_curve *curve = c->cpu->backend.curve;
    const ph_point_source sources[2] = {ph_point_section_source(&r->own), *r->expected};
    const ph_scalar_source weights = ph_weights_source(&c->weights, r->expected->count - is_h);
    const ph_scalar last_weight = is_h ? find_last_weight(&weights, curve) : (ph_scalar){{0}};
    ph_ratio claim = {.in_g2 = {ph_generator(curve->group[PH_G2]), c->key->constants.delta_g2}};
    for (size_t i = 0; i < 2; i++) {
        ph_msm_input input = {sources[i], weights};
        input.points.count = weights.count;
        PH_TRY(ph_msm(c->cpu, &claim.in_g1[i], PH_G1, &input, 1, job));
        if (is_h)
            PH_TRY(add_last_point(&claim.in_g1[i], &sources[i], &last_weight, curve->group[PH_G1],
                                  &job->error));
    }
    size_t failed = 0;
    PH_TRY(ph_find_false_ratio(&failed, &claim, 1, curve, job));
    if (failed == 0)
        return ph_fail(&job->error, PH_INVALID, "%s is not what %s give, divided by delta",
                       r->own.section.name.text, c->origin);
    return PH_OK;
}

ph_status ph_compare_points(void *comparison, ph_key_part part, uint64_t first,
                            const ph_point_source *points, ph_job *job)
{
    const ph_key_comparison *c = comparison;
    run r = {c, ph_point_section_slice(c->key->parts[part], first, points->count), points, first};
    if (part == PH_PART_C || part == PH_PART_H)
        return compare_scaled(&r, part == PH_PART_H, job);
    const uint64_t blocks = ph_divide_up(points->count, BLOCK);
    ph_job_expect(job, blocks);
    return ph_job_run(job, blocks, compare_block, &r);
}

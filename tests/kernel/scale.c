#include "kernel/scale.h"
#include "kernel/known_points.h"

typedef struct {
    size_t point_bytes;
    uint8_t *next;
} collector;

static ph_status collect(void *data, const void *points, size_t count, ph_error *error)
{
    (void)error;
    collector *c = data;
    c->next = mempcpy(c->next, points, count * c->point_bytes);
    return PH_OK;
}

/* GMP multiplies only the points that the pattern uses. */
static void check_scaling(subject *s, big factor, size_t count, point_pattern *pattern)
{
    const size_t size = s->group->point_bytes;
    uint8_t *points = test_malloc(2 * count * size + 1);
    size_t *entries = test_calloc(count + 1, sizeof *entries);
    for (size_t i = 0; i < count; i++) {
        entries[i] = pattern(i);
        memcpy(points + i * size, &known_points(s)[entries[i]].point, size);
    }
    const ph_packed_points packed = {points, size};
    const ph_point_source source = ph_points_in_memory(&packed, count);
    const ph_scalar secret = big_to_scalar(factor);
    collector c = {size, points + count * size};
    assert_ok(ph_scale_points(s->cpu, &(ph_point_sink){collect, &c, NULL}, s->group_id, &source,
                              &secret, &s->job));
    assert_ptr_equal(c.next, points + 2 * count * size);
    static ph_point expected[KNOWN_COUNT];
    bool is_found[KNOWN_COUNT] = {false};
    for (size_t i = 0; i < count; i++) {
        const size_t entry = entries[i];
        if (!is_found[entry])
            expected[entry] = reference_multiple(
                &s->reference, mod_mul(known_points(s)[entry].logarithm, factor, s->reference.r));
        is_found[entry] = true;
        assert_memory_equal(points + (count + i) * size, &expected[entry], size);
    }
    test_free(entries);
    test_free(points);
}

static size_t a_few_with_infinity(uint64_t position)
{
    return position % 7 == 3 ? KNOWN_INFINITY : KNOWN_FIRST_ORDINARY + position % 11;
}

static void every_lane_gets_its_own_product(void **state)
{
    subject *s = *state;
    check_scaling(s, big_awkward_below(s->reference.r), 11, a_few_with_infinity);
    for (int i = 0; i < 6; i++)
        check_scaling(s, big_uniform_below(s->reference.r), 1, one_point);
}

static void blocks_arrive_whole_and_in_order(void **state)
{
    subject *s = *state;
    use_threads(s, 3);
    const big factor = big_uniform_below(s->reference.r);
    check_scaling(s, factor, 0, a_few_with_infinity);
    check_scaling(s, factor, 2 * PH_MOST_SCALED + 5, a_few_with_infinity);
    check_scaling(s, factor, PH_MOST_SCALED + 1, only_infinity);
}

/* With these scalars, the last additions meet equal or opposite points. */
static void scalars_near_zero_give_true_products(void **state)
{
    subject *s = *state;
    const big r = s->reference.r;
    const big eigenvalue = big_from_scalar(s->group->eigenvalue);
    for (uint64_t plain = 0; plain <= 30; plain += plain < 2 ? 1 : 4) {
        for (uint64_t rotated = 0; rotated <= 30; rotated += rotated < 2 ? 1 : 7) {
            const big factor = mod_add(BIG(plain), mod_mul(BIG(rotated), eigenvalue, r), r);
            check_scaling(s, factor, 1, one_point);
            check_scaling(s, mod_sub(BIG(0), factor, r), 1, one_point);
        }
    }
}

int main(void)
{
    const struct CMUnitTest arithmetic[] = {cmocka_unit_test(every_lane_gets_its_own_product)};
    const struct CMUnitTest others[] = {
        cmocka_unit_test(blocks_arrive_whole_and_in_order),
        cmocka_unit_test(scalars_near_zero_give_true_products),
    };
    return RUN_ON(ON_EVERY_BACKEND | ON_BOTH_GROUPS, arithmetic) + RUN_ON(ON_FASTEST, others) != 0;
}

#include "kernel/multi_pairing.h"
#include "support/testing.h"

enum { MOST_PAIRS = 19 };

typedef struct {
    ph_point points[MOST_PAIRS][PH_GROUP_COUNT];
} pairs;

static void read_pair(const void *data, ph_point *in_g1, ph_point *in_g2, size_t index)
{
    *in_g1 = ((const pairs *)data)->points[index][PH_G1];
    *in_g2 = ((const pairs *)data)->points[index][PH_G2];
}

static void the_product_is_one_pairing_of_the_summed_logarithms(void **state)
{
    subject *s = *state;
    const reference_group g2 = reference_group_of(s->curve->id, PH_G2);
    const big r = s->reference.r;
    pairs many;
    big logarithm = BIG(0);
    use_threads(s, 3);
    for (size_t count = 0; count <= MOST_PAIRS; count++) {
        if (count % 8 <= 1 || count == MOST_PAIRS) {
            const pairs one = {{{reference_multiple(&s->reference, logarithm), g2.generator}}};
            ph_gt products[2];
            assert_ok(ph_multi_pairing(s->curve, &products[0], read_pair, &one, 1, &s->job));
            assert_ok(ph_multi_pairing(s->curve, &products[1], read_pair, &many, count, &s->job));
            assert_memory_equal(&products[0], &products[1], sizeof(ph_gt));
            assert_int_equal(memcmp(products, &(ph_gt){{1}}, sizeof(ph_gt)) == 0, count == 0);
        }
        if (count == MOST_PAIRS)
            break;
        const big a = BIG(count == 3 ? 0 : 1 + random_below(1000));
        const big b = BIG(count == 5 ? 0 : 1 + random_below(1000));
        many.points[count][PH_G1] = reference_multiple(&s->reference, a);
        many.points[count][PH_G2] = reference_multiple(&g2, b);
        logarithm = mod_add(logarithm, mod_mul(a, b, r), r);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_product_is_one_pairing_of_the_summed_logarithms),
    };
    return RUN_ON(ON_FASTEST, tests) != 0;
}

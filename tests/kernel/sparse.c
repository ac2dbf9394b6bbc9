#include "kernel/sparse.h"
#include "kernel/known_points.h"

enum { MOST_SUMS = 9, TERMS_PER_TASK = 100 };

typedef struct {
    ph_scalar scalar;
    const ph_point *point;
    uint32_t sum;
} term;

typedef struct {
    ph_sparse sparse;
    term *terms;
    size_t count;
} product;

typedef big scalar_pattern(big r);

static ph_status add_terms(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)error;
    product *p = context;
    for (size_t i = index * TERMS_PER_TASK; i < ph_min((index + 1) * TERMS_PER_TASK, p->count); i++)
        ph_sparse_add(&p->sparse, worker, p->terms[i].sum, p->terms[i].scalar, p->terms[i].point);
    return PH_OK;
}

/* The last sum gets no term. */
static void check_product(subject *s, size_t count, point_pattern *points, scalar_pattern *scalars)
{
    const big r = s->reference.r;
    big logarithms[MOST_SUMS];
    for (size_t i = 0; i < MOST_SUMS; i++)
        logarithms[i] = BIG(0);
    product p = {.terms = test_calloc(count + 1, sizeof(term)), .count = count};
    for (size_t i = 0; i < count; i++) {
        const known_point *known = &known_points(s)[points(i)];
        const big scalar = scalars(r);
        const uint32_t sum = (uint32_t)random_below(MOST_SUMS - 1);
        p.terms[i] = (term){big_to_scalar(scalar), &known->point, sum};
        logarithms[sum] = mod_add(logarithms[sum], mod_mul(scalar, known->logarithm, r), r);
    }
    assert_ok(ph_sparse_create(&p.sparse, s->cpu, s->group_id, MOST_SUMS, &s->job));
    assert_ok(ph_job_run(&s->job, ph_divide_up(count, TERMS_PER_TASK), add_terms, &p));
    assert_ok(ph_sparse_finish(&p.sparse, &s->job));
    for (size_t i = 0; i < MOST_SUMS; i++) {
        const ph_point expected = reference_multiple(&s->reference, logarithms[i]);
        assert_memory_equal(p.sparse.sums + i * s->group->point_bytes, &expected,
                            s->group->point_bytes);
    }
    ph_sparse_free(&p.sparse);
    test_free(p.terms);
}

/* Zero, plus or minus one, and so on. Equal ones are merged, and may then cancel. */
static big small(big r)
{
    return mod_sub(BIG(random_below(7)), BIG(3), r);
}

static big medium(big r)
{
    return mod_sub(BIG(random_below(2000)), BIG(1000), r);
}

static big any(big r)
{
    return random_below(2) ? big_awkward_below(r) : big_uniform_below(r);
}

static void wide_and_awkward_scalars_match_gmp(void **state)
{
    subject *s = *state;
    s->job.is_lean = true;
    check_product(s, 60, varied_points, any);
}

static void equal_and_opposite_points_match_gmp(void **state)
{
    subject *s = *state;
    s->job.is_lean = true;
    check_product(s, 0, one_point, small);
    check_product(s, 300, clashing_points, small);
    check_product(s, 300, clashing_points, medium);
    check_product(s, 300, often_infinity, any);
}

/* Each thread then hands over many partial sums of each sum. */
static void more_terms_than_a_thread_holds_match_gmp(void **state)
{
    subject *s = *state;
    for (int is_lean = 0; is_lean < 2; is_lean++) {
        s->job.is_lean = is_lean;
        use_threads(s, is_lean ? 4 : 1);
        check_product(s, 17000, is_lean ? clashing_points : varied_points, medium);
    }
}

int main(void)
{
    const struct CMUnitTest arithmetic[] = {cmocka_unit_test(wide_and_awkward_scalars_match_gmp)};
    const struct CMUnitTest others[] = {
        cmocka_unit_test(equal_and_opposite_points_match_gmp),
        cmocka_unit_test(more_terms_than_a_thread_holds_match_gmp),
    };
    return RUN_ON(ON_EVERY_BACKEND | ON_BOTH_GROUPS, arithmetic) +
               RUN_ON(ON_FASTEST | ON_BN254, others) !=
           0;
}

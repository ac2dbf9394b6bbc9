#include "kernel/adder.h"
#include "kernel/known_points.h"

enum { MOST_BUCKETS = 3 * PH_BATCH_CAPACITY / 2 };

typedef struct {
    ph_adder *adder;
    ph_kernel_point entered[KNOWN_COUNT];
    ph_point expected[MOST_BUCKETS];
    ph_kernel_point bucket_points[MOST_BUCKETS];
    uint16_t states[MOST_BUCKETS];
} bench;

static void add_singly(const subject *s, bench *b, size_t bucket_count, size_t additions,
                       point_pattern *pattern)
{
    const known_point *known = known_points(s);
    for (size_t i = 0; i < additions; i++) {
        const uint32_t bucket = (uint32_t)random_below(bucket_count);
        const size_t entry = pattern(i);
        const bool negate = random_below(2);
        ph_adder_add(b->adder, bucket, &b->entered[entry ^ negate], negate);
        b->expected[bucket] = reference_add(&s->reference, b->expected[bucket], known[entry].point);
    }
    ph_adder_finish(b->adder);
}

/* A quarter of the digits are zero. The runs have random lengths, and count from random buckets. */
static void add_as_digits(const subject *s, bench *b, size_t bucket_count, size_t additions,
                          point_pattern *pattern)
{
    const size_t size = b->adder->kernel->point_bytes;
    uint8_t *points = test_calloc(additions + 1, size);
    int32_t *digits = test_calloc(additions + 1, sizeof *digits);
    for (size_t start = 0, end = 0; start < additions; start = end) {
        end = ph_min(additions, start + 1 + random_below(PH_BATCH_CAPACITY + 100));
        const size_t first = random_below(1 + bucket_count / 8);
        for (size_t i = start; i < end; i++) {
            const size_t entry = pattern(i);
            const bool negate = random_below(2);
            memcpy(points + i * size, &b->entered[entry ^ negate], size);
            if (random_below(4) == 0)
                continue;
            const size_t index = random_below(bucket_count - first);
            digits[i] = (negate ? -1 : 1) * (int32_t)(index + 1);
            ph_point *expected = &b->expected[first + index];
            *expected = reference_add(&s->reference, *expected, known_points(s)[entry].point);
        }
        ph_adder_add_digits(b->adder, first, points + start * size, &digits[start], end - start);
    }
    ph_adder_finish(b->adder);
    test_free(digits);
    test_free(points);
}

static void compare_buckets(const bench *b, size_t bucket_count)
{
    for (size_t i = 0; i < bucket_count; i++) {
        ph_point sum = {{0}};
        ph_adder_read(b->adder, &sum, i, 1);
        assert_point_equal(sum, b->expected[i]);
    }
}

/* Each way of adding starts from empty buckets, and the other way goes on from what it left. */
static void check_additions(subject *s, size_t bucket_count, size_t additions,
                            point_pattern *pattern)
{
    const ph_affine_kernel *kernel = s->cpu->affine[s->group_id];
    bench *b = test_calloc(1, sizeof *b);
    ph_buffer memory;
    assert_ok(ph_buffer_create(&memory, ph_adder_bytes(kernel), 1, &s->job.error));
    b->adder =
        ph_adder_start(memory.data, kernel, (ph_buckets){(uint8_t *)b->bucket_points, b->states});
    for (size_t i = 0; i < KNOWN_COUNT; i++)
        kernel->enter(&b->entered[i], &known_points(s)[i].point, 1);
    for (size_t i = 0; i < 2; i++) {
        memset(b->states, PH_BUCKET_EMPTY, sizeof b->states);
        memset(b->expected, 0, sizeof b->expected);
        (i ? add_as_digits : add_singly)(s, b, bucket_count, additions, pattern);
        compare_buckets(b, bucket_count);
        (i ? add_singly : add_as_digits)(s, b, bucket_count, additions / 16, pattern);
        compare_buckets(b, bucket_count);
    }
    ph_buffer_free(&memory);
    test_free(b);
}

static void partial_vectors_add_up(void **state)
{
    for (size_t additions = 0; additions <= 10; additions++)
        check_additions(*state, 1 + additions % 3, additions, varied_points);
}

static void scattered_points_fill_several_batches(void **state)
{
    check_additions(*state, MOST_BUCKETS, (size_t)3 * PH_BATCH_CAPACITY, varied_points);
}

static void points_for_one_bucket_spill(void **state)
{
    check_additions(*state, 1, 2 * PH_BATCH_CAPACITY + 1, varied_points);
}

static void equal_points_double(void **state)
{
    check_additions(*state, 40, 300, one_point);
}

static void opposite_points_empty_buckets_and_spills(void **state)
{
    check_additions(*state, 1, 2, opposite_points);
    check_additions(*state, 200, (size_t)2 * PH_BATCH_CAPACITY, clashing_points);
}

/* No sum has the same x as its addend, so the batches need none of a kernel's special cases.
 * Each batch starts from what the one before left, and the last has one doubling at its end. */
static void batches_without_special_cases_add_up(void **state)
{
    const subject *s = *state;
    const ph_affine_kernel *kernel = s->cpu->affine[s->group_id];
    const known_point *known = known_points(s);
    const size_t counts[] = {PH_BATCH_CAPACITY, 1, 8, 9, 17, PH_BATCH_CAPACITY - 1, 100};
    bench *b = test_calloc(1, sizeof *b);
    ph_batch *batch = test_calloc(1, sizeof *batch);
    ph_buffer scratch;
    assert_ok(ph_buffer_create(&scratch, kernel->scratch_bytes, 1, &(ph_error){0}));
    for (size_t i = 0; i < KNOWN_COUNT; i++)
        kernel->enter(&b->entered[i], &known[i].point, 1);
    for (size_t i = 0; i < PH_BATCH_CAPACITY; i++) {
        b->expected[i] = reference_add(&s->reference, known[KNOWN_COUNT - 1].point,
                                       i > 0 ? b->expected[i - 1] : known[KNOWN_COUNT - 1].point);
        kernel->enter(&b->bucket_points[i], &b->expected[i], 1);
    }
    for (size_t round = 0; round < PH_LENGTH(counts); round++) {
        batch->count = counts[round];
        for (size_t i = 0; i < batch->count; i++) {
            const size_t entry = KNOWN_FIRST_ORDINARY + random_below(KNOWN_COUNT / 2);
            const bool doubles = round + 1 == PH_LENGTH(counts) && i + 1 == batch->count;
            batch->sum[i] = &b->bucket_points[i];
            batch->negate[i] = !doubles && random_below(2);
            batch->addend[i] = doubles ? batch->sum[i] : &b->entered[entry ^ batch->negate[i]];
            b->expected[i] = reference_add(&s->reference, b->expected[i],
                                           doubles ? b->expected[i] : known[entry].point);
        }
        assert_false(kernel->add(batch, NULL, scratch.data));
    }
    for (size_t i = 0; i < PH_BATCH_CAPACITY; i++) {
        ph_point sum = {{0}};
        kernel->leave(&sum, &b->bucket_points[i], 1);
        assert_point_equal(sum, b->expected[i]);
    }
    ph_buffer_free(&scratch);
    test_free(batch);
    test_free(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(partial_vectors_add_up),
        cmocka_unit_test(scattered_points_fill_several_batches),
        cmocka_unit_test(points_for_one_bucket_spill),
        cmocka_unit_test(batches_without_special_cases_add_up),
        cmocka_unit_test(equal_points_double),
        cmocka_unit_test(opposite_points_empty_buckets_and_spills),
    };
    return RUN_ON(ON_EVERY_BACKEND | ON_BOTH_GROUPS, tests) != 0;
}

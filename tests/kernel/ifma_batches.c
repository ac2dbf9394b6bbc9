/* IFMA's assembly passes a batch to the C code if it suspects a special case. The sums are right
 * either way, so only counting the calls can show that ordinary batches stay in the assembly. */
#include "kernel/known_points.h"

enum { LANES = 8, ADDITIONS = 8 * LANES };

static size_t finished_vectors;

/* The linker sends the kernel's calls of this routine through a function that counts them. */
#define COUNT_CALLS(name)                                                                          \
    void real_##name(void *, void *, void *, void *, void *, void *,                               \
                     void *) __asm__("__real_ph_" #name);                                          \
    void wrapped_##name(void *, void *, void *, void *, void *, void *,                            \
                        void *) __asm__("__wrap_ph_" #name);                                       \
    void wrapped_##name(void *a, void *b, void *c, void *d, void *e, void *f, void *g)             \
    {                                                                                              \
        finished_vectors++;                                                                        \
        real_##name(a, b, c, d, e, f, g);                                                          \
    }

COUNT_CALLS(bn254_fq_ifma_finish_sums_1)
COUNT_CALLS(bn254_fq_ifma_finish_sums_2)
COUNT_CALLS(bls12_381_fq_ifma_finish_sums_1)
COUNT_CALLS(bls12_381_fq_ifma_finish_sums_2)

static void an_ordinary_batch_runs_in_the_assembly(void **state)
{
    const subject *s = *state;
    const ph_affine_kernel *kernel = s->cpu->affine[s->group_id];
    const known_point *known = known_points(s);
    ph_kernel_point sums[ADDITIONS];
    ph_kernel_point addends[ADDITIONS];
    ph_batch *batch = test_calloc(1, sizeof *batch);
    ph_buffer scratch;
    assert_ok(ph_buffer_create(&scratch, kernel->scratch_bytes, 1, &(ph_error){0}));
    for (size_t i = 0; i < ADDITIONS; i++) {
        kernel->enter(&sums[i], &known[KNOWN_COUNT - 1 - i].point, 1);
        kernel->enter(&addends[i], &known[KNOWN_FIRST_ORDINARY + i].point, 1);
        batch->sum[i] = &sums[i];
        batch->addend[i] = &addends[i];
        batch->negate[i] = i % 2;
    }
    batch->count = ADDITIONS;
    finished_vectors = 0;
    assert_false(kernel->add(batch, NULL, scratch.data));
    assert_int_equal(finished_vectors, ADDITIONS / LANES);
    ph_buffer_free(&scratch);
    test_free(batch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_ordinary_batch_runs_in_the_assembly)};
    return RUN_ON(ON_IFMA | ON_BOTH_GROUPS, tests) != 0;
}

/* Each task is one round over one chunk of the points, so the rounds are the parallel work. */
#include "kernel/subgroup_sums.h"

#include "base/entropy.h"
#include "kernel/adder.h"

#include <sodium.h>

enum { DIGIT_BITS = 12, ROUNDS = 11, BUCKETS = 1 << (DIGIT_BITS - 1) };
enum { BLOCK = 256, CHUNK = 32 * BLOCK, FEWEST_POINTS = 2048 };

typedef struct {
    const ph_group *group;
    const ph_affine_kernel *kernel;
    const ph_point_source *source;
    uint8_t key[crypto_stream_chacha20_KEYBYTES];
    uint64_t first; /* These two give the chunk. */
    size_t count;
    atomic_bool has_failed;

    uint8_t *points; /* The chunk, in the kernel's form. */
    bool *is_finite;
    size_t adder_count; /* One for each worker, or for each round if those are fewer. */
    uint8_t *adders;
    ph_buckets buckets;
} tester;

bool ph_can_test_together(const ph_cpu *cpu, ph_group_id group, uint64_t count)
{
    return cpu->backend.curve->group[group]->least_cofactor_prime > 1 << DIGIT_BITS &&
           count >= FEWEST_POINTS;
}

static size_t lay_out(tester *t, void *memory)
{
    ph_arena arena = {.base = memory};
    t->points = ph_arena_take(&arena, CHUNK, t->kernel->point_bytes);
    t->is_finite = ph_arena_take(&arena, CHUNK, sizeof *t->is_finite);
    t->adders = ph_arena_take(&arena, t->adder_count, ph_adder_bytes(t->kernel));
    t->buckets.points = ph_arena_take(&arena, (size_t)ROUNDS * BUCKETS, t->kernel->point_bytes);
    t->buckets.states = ph_arena_take(&arena, (size_t)ROUNDS * BUCKETS, sizeof *t->buckets.states);
    return arena.used;
}

static ph_status load_block(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    tester *t = context;
    const size_t first = index * BLOCK;
    const size_t count = ph_min(BLOCK, t->count - first);
    uint8_t *points = t->points + first * t->kernel->point_bytes;
    PH_TRY(t->source->read(t->source->data, points, t->first + first, count, error));
    for (size_t i = 0; i < count; i++) {
        const uint8_t *point = points + i * t->group->point_bytes;
        t->is_finite[first + i] = !ph_point_is_infinity_var(t->group, point);
        if (t->is_finite[first + i] && t->group->check_curve_var(point) != PH_POINT_VALID) {
            t->has_failed = true;
            return PH_OK;
        }
    }
    t->kernel->enter(points, points, count);
    return PH_OK;
}

static ph_adder *start_adder(const tester *t, uint64_t round, unsigned worker)
{
    const size_t index = t->adder_count == ROUNDS ? round : worker;
    return ph_adder_start(t->adders + index * ph_adder_bytes(t->kernel), t->kernel, t->buckets);
}

static ph_status add_chunk(void *context, uint64_t round, unsigned worker, ph_error *error)
{
    (void)error;
    const tester *t = context;
    ph_adder *adder = start_adder(t, round, worker);
    for (size_t first = 0; first < t->count; first += BLOCK) {
        const uint64_t nonce = (t->first + first) * ROUNDS + round;
        uint16_t random[BLOCK];
        int32_t digits[BLOCK];
        crypto_stream_chacha20((uint8_t *)random, sizeof random, (const uint8_t *)&nonce, t->key);
        const size_t count = ph_min(BLOCK, t->count - first);
        for (size_t i = 0; i < count; i++)
            digits[i] = t->is_finite[first + i] ? random[i] % (2 * BUCKETS) - BUCKETS : 0;
        ph_adder_add_digits(adder, round * BUCKETS, t->points + first * t->kernel->point_bytes,
                            digits, count);
    }
    ph_adder_finish(adder);
    return PH_OK;
}

static ph_status test_sum(void *context, uint64_t round, unsigned worker, ph_error *error)
{
    (void)error;
    tester *t = context;
    ph_adder *adder = start_adder(t, round, worker);
    for (size_t half = BUCKETS / 2; half > 0; half /= 2) {
        ph_adder_fold(adder, round * BUCKETS, BUCKETS, half, 0, half);
        ph_adder_finish(adder);
    }
    ph_point sum;
    ph_adder_weigh(adder, &sum, t->group, round * BUCKETS, DIGIT_BITS);
    if (t->group->check_var(&sum) != PH_POINT_VALID)
        t->has_failed = true;
    return PH_OK;
}

static ph_status run_rounds(tester *t, ph_job *job)
{
    const uint64_t total = t->source->count;
    ph_job_expect(job, ph_divide_up(total, BLOCK) + (ph_divide_up(total, CHUNK) + 1) * ROUNDS);
    for (t->first = 0; t->first < total; t->first += CHUNK) {
        t->count = ph_min(CHUNK, total - t->first);
        PH_TRY(ph_job_run(job, ph_divide_up(t->count, BLOCK), load_block, t));
        if (t->has_failed)
            return PH_OK;
        PH_TRY(ph_job_run(job, ROUNDS, add_chunk, t));
    }
    return ph_job_run(job, ROUNDS, test_sum, t);
}

static tester describe(const ph_cpu *cpu, ph_group_id group, const ph_job *job)
{
    return (tester){.group = cpu->backend.curve->group[group],
                    .kernel = cpu->affine[group],
                    .adder_count = ph_min(ph_job_threads(job), ROUNDS)};
}

ph_status ph_test_subgroup_together(bool *are_all_inside, const ph_cpu *cpu, ph_group_id group,
                                    const ph_point_source *points, ph_job *job)
{
    tester t = describe(cpu, group, job);
    t.source = points;
    PH_TRY(ph_random_bytes(t.key, sizeof t.key, &job->error));
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&memory, lay_out(&t, NULL), 1, &job->error));
    lay_out(&t, memory.data);
    const ph_status status = run_rounds(&t, job);
    *are_all_inside = !t.has_failed;
    ph_buffer_free(&memory);
    return status;
}

size_t ph_test_together_bytes(const ph_cpu *cpu, ph_group_id group, const ph_job *job)
{
    tester t = describe(cpu, group, job);
    return ph_can_test_together(cpu, group, UINT64_MAX) ? lay_out(&t, NULL) : 0;
}

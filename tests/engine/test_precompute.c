/* When a key gets its copies, and how they give way, with real proofs. */
#include "api/schemes.h"
#include "base/clock.h"
#include "engine/keyring.h"
#include "engine/state.h"
#include "sample.h"

#include <unistd.h>

enum { BUDGET = 256 << 20, PATIENCE_SECONDS = 120 };

typedef struct {
    ph_pool *pool;
    ph_backend_choice backends;
    ph_engine *engine;
    ph_keyring *ring;
    ph_key *key;
} bench;

static void open_bench(bench *b, uint64_t precompute_memory)
{
    ph_error error;
    assert_int_equal(ph_pool_create(&b->pool, 2, &error), PH_OK);
    assert_int_equal(ph_backend_select(&b->backends, "auto", &error), PH_OK);
    const ph_engine_settings settings = {b->pool, &b->backends, .budget = BUDGET,
                                         .keeps_keys = true,
                                         .precompute_memory = precompute_memory};
    assert_int_equal(ph_engine_create(&b->engine, &settings, &error), PH_OK);
    assert_int_equal(ph_keyring_create(&b->ring, b->engine, ph_schemes, ".", &error), PH_OK);
    assert_int_equal(ph_keyring_find(b->ring, &b->key, "key", &error), PH_OK);
}

static void close_bench(bench *b)
{
    ph_key_release(b->key);
    ph_keyring_destroy(b->ring);
    assert_int_equal(ph_engine_inspect(b->engine).reserved, 0);
    ph_engine_destroy(b->engine);
    ph_pool_destroy(b->pool);
}

static void ignore_result(void *user, unsigned partition, const ph_result *result,
                          const ph_times *times)
{
    (void)user, (void)partition, (void)result, (void)times;
}

/* The engine gives no proof that has not verified. */
static void prove(const bench *b, unsigned count)
{
    static atomic_bool never_cancelled;
    ph_submission submission = {.name = "job", .key = b->key, .proved = ignore_result};
    ph_input input;
    ph_error error;
    assert_int_equal(ph_input_open(&input, "witness.wtns", &error), PH_OK);
    assert_int_equal(ph_statement_parse(&submission.statement, ph_key_describe(b->key)->scheme,
                                        &input, (ph_statement_context){0}, &error),
                     PH_OK);
    for (unsigned i = 0; i < count; i++)
        assert_int_equal(ph_engine_run(b->engine, &submission, &never_cancelled, &error), PH_OK);
    ph_statement_release(submission.statement);
}

/* Returns what is reserved for them. */
static uint64_t await_copies(const bench *b, bool are_finished)
{
    const double deadline = ph_monotonic_seconds() + PATIENCE_SECONDS;
    for (;; usleep(200)) {
        ph_engine_lock(b->engine);
        const uint64_t bytes = are_finished && !b->key->copies.data ? 0 : b->key->copies_bytes;
        ph_engine_unlock(b->engine);
        if (bytes > 0)
            return bytes;
        assert_true(ph_monotonic_seconds() < deadline);
    }
}

static void copies_follow_the_second_proof_and_go_with_the_key(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, BUDGET);
    prove(&b, 1);
    assert_false(b.engine->has_precomputer);
    const uint64_t before = ph_engine_inspect(b.engine).reserved;
    prove(&b, 1);
    const uint64_t bytes = await_copies(&b, true);
    assert_int_equal(ph_engine_inspect(b.engine).reserved, before + bytes);
    assert_in_range(ph_engine_inspect(b.engine).precomputed_bytes, 1, bytes);
    assert_non_null(ph_key_describe(b.key)->properties.point_sets[3]->copies);
    prove(&b, 1);
    ph_key_evict(b.key);
    assert_int_equal(ph_engine_inspect(b.engine).precomputed_bytes, 0);
    prove(&b, 1);
    close_bench(&b);
}

static void they_are_off_unless_they_have_memory(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, 0);
    prove(&b, 3);
    assert_false(b.engine->has_precomputer);
    close_bench(&b);
}

/* The second time, they may be unfinished, and the request is then granted a moment later. */
static void they_give_way_before_the_key_does(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, BUDGET);
    for (int is_finished = 1; is_finished >= 0; is_finished--) {
        prove(&b, 2);
        const uint64_t bytes = await_copies(&b, is_finished);
        ph_engine_lock(b.engine);
        const uint64_t wanted = BUDGET - b.engine->reserved + bytes;
        while (!ph_clear_room(b.engine, wanted)) {
            assert_false(is_finished);
            ph_engine_wait(b.engine, ph_monotonic_seconds() + 1);
        }
        assert_int_equal(b.engine->copies_bytes, 0);
        assert_int_equal(b.key->place, PH_RESIDENT);
        ph_engine_unlock(b.engine);
    }
    close_bench(&b);
}

static void a_job_of_their_own_key_takes_their_room(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, BUDGET);
    prove(&b, 2);
    const uint64_t bytes = await_copies(&b, true);
    ph_engine_lock(b.engine);
    b.engine->settings.budget = b.engine->reserved + b.engine->largest_task_bytes - bytes / 2;
    ph_engine_unlock(b.engine);
    prove(&b, 1);
    assert_int_equal(ph_engine_inspect(b.engine).precomputed_bytes, 0);
    assert_int_equal(b.engine->totals.key_evictions, 0);
    close_bench(&b);
}

static void unfinished_ones_do_not_keep_another_key_out(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, BUDGET);
    ph_key *other = NULL;
    assert_int_equal(link("key.zkey", "other.zkey"), 0);
    assert_int_equal(ph_keyring_find(b.ring, &other, "other", &(ph_error){""}), PH_OK);
    prove(&b, 2);
    await_copies(&b, false);
    ph_engine_lock(b.engine);
    b.engine->settings.budget = b.engine->reserved;
    ph_engine_unlock(b.engine);
    assert_int_equal(ph_key_preload(other, &(ph_error){""}), PH_OK);
    assert_true(ph_key_is_resident(other) && ph_key_is_resident(b.key));
    ph_key_release(other);
    close_bench(&b);
}

static void a_key_that_is_no_longer_used_yields_them_to_a_busy_one(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, BUDGET);
    prove(&b, 2);
    const uint64_t bytes = await_copies(&b, true);
    ph_engine_lock(b.engine);
    b.engine->settings.precompute_memory = bytes;
    b.engine->proof_count += 64;
    ph_engine_unlock(b.engine);
    ph_key *stale = b.key;
    assert_int_equal(link("key.zkey", "busy.zkey"), 0);
    assert_int_equal(ph_keyring_find(b.ring, &b.key, "busy", &(ph_error){""}), PH_OK);
    prove(&b, 2);
    await_copies(&b, true);
    assert_int_equal(stale->copies_bytes, 0);
    assert_true(ph_key_is_resident(stale));
    ph_key_release(stale);
    close_bench(&b);
}

static void a_key_can_prove_and_be_closed_while_they_are_made(void **state)
{
    (void)state;
    for (unsigned proofs = 0; proofs < 3; proofs++) {
        bench b;
        open_bench(&b, BUDGET);
        prove(&b, 2);
        await_copies(&b, false);
        prove(&b, proofs);
        close_bench(&b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_follow_the_second_proof_and_go_with_the_key),
        cmocka_unit_test(they_are_off_unless_they_have_memory),
        cmocka_unit_test(they_give_way_before_the_key_does),
        cmocka_unit_test(a_job_of_their_own_key_takes_their_room),
        cmocka_unit_test(unfinished_ones_do_not_keep_another_key_out),
        cmocka_unit_test(a_key_that_is_no_longer_used_yields_them_to_a_busy_one),
        cmocka_unit_test(a_key_can_prove_and_be_closed_while_they_are_made),
    };
    return cmocka_run_group_tests(tests, sample_create_large, sample_destroy);
}

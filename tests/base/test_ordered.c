#include "base/ordered.h"
#include "check.h"

#include <sched.h>

enum { BLOCKS = 600, WORDS = 20, NEVER = BLOCKS };

typedef struct {
    ph_job job;
    uint64_t unmade; /* The block that fails to be made, and the one that fails to be taken. */
    uint64_t untaken;
    unsigned polls_left;
    uint64_t taken;
    bool is_garbled;
} trial;

static ph_status make(void *context, void *block, size_t *length, uint64_t index, unsigned worker,
                      ph_error *error)
{
    (void)worker;
    const trial *t = context;
    if (index % 7 == 0)
        sched_yield();
    *length = index % (WORDS + 1);
    for (size_t i = 0; i < *length; i++)
        ((uint64_t *)block)[i] = index;
    return index == t->unmade ? ph_fail(error, PH_BAD_INPUT, "not made") : PH_OK;
}

static ph_status take(void *context, const void *block, size_t length, ph_error *error)
{
    trial *t = context;
    if (t->taken % 11 == 0)
        sched_yield();
    if (t->taken == t->untaken)
        return ph_fail(error, PH_IO_ERROR, "not taken");
    t->is_garbled |= length != t->taken % (WORDS + 1);
    for (size_t i = 0; i < length; i++)
        t->is_garbled |= ((const uint64_t *)block)[i] != t->taken;
    t->taken++;
    return PH_OK;
}

static bool on_progress(void *user, double fraction)
{
    (void)fraction;
    trial *t = user;
    return t->polls_left == 0 || --t->polls_left > 0;
}

static ph_status run(trial *t, unsigned threads, uint64_t count)
{
    t->job.watcher = (ph_watcher){.progress = on_progress, .user = t};
    assert_int_equal(ph_pool_create(&t->job.pool, threads, &t->job.error), PH_OK);
    const ph_ordered_work work = {count, WORDS * sizeof(uint64_t), make, take, t};
    const ph_status status = ph_run_ordered(&work, &t->job);
    ph_pool_destroy(t->job.pool);
    assert_false(t->is_garbled);
    return status;
}

static void blocks_arrive_whole_and_in_order(void **state)
{
    (void)state;
    static const uint64_t counts[] = {0, 1, 5, BLOCKS};
    for (unsigned threads = 1; threads < 40; threads = 2 * threads + threads / 2) {
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            trial t = {.unmade = NEVER, .untaken = NEVER};
            assert_int_equal(run(&t, threads, counts[i]), PH_OK);
            assert_int_equal(t.taken, counts[i]);
        }
    }
}

static void a_failure_or_a_watcher_stops_every_thread(void **state)
{
    (void)state;
    for (unsigned threads = 1; threads < 40; threads += 6) {
        trial unmade = {.unmade = 300, .untaken = NEVER};
        assert_int_equal(run(&unmade, threads, BLOCKS), PH_BAD_INPUT);
        assert_string_equal(unmade.job.error.message, "not made");
        assert_in_range(unmade.taken, 1, 300);

        trial untaken = {.unmade = NEVER, .untaken = 300};
        assert_int_equal(run(&untaken, threads, BLOCKS), PH_IO_ERROR);
        assert_int_equal(untaken.taken, 300);

        trial cancelled = {.unmade = NEVER, .untaken = NEVER, .polls_left = 1};
        assert_int_equal(run(&cancelled, threads, BLOCKS), PH_CANCELLED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_arrive_whole_and_in_order),
        cmocka_unit_test(a_failure_or_a_watcher_stops_every_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* What a monitor is promised, and cancellation in every phase of every call. */
#include "sample.h"

#include <pthread.h>
#include <stdatomic.h>

enum { NEVER = 0 };

typedef struct {
    pthread_t caller;
    unsigned cancel_in; /* A phase, counting from 1. */
    unsigned phases;
    const char *open_phase;
    bool has_cancelled;
    atomic_uint broken_promises;
} watch;

static void on_phase(void *user, const char *name, bool is_starting)
{
    watch *w = user;
    w->broken_promises += !pthread_equal(pthread_self(), w->caller);
    w->broken_promises += w->open_phase != (is_starting ? NULL : name);
    w->open_phase = is_starting ? name : NULL;
    w->phases += is_starting;
}

/* It asks to cancel only once, which must be enough. */
static bool on_progress(void *user, double fraction)
{
    watch *w = user;
    w->broken_promises += !pthread_equal(pthread_self(), w->caller);
    w->broken_promises += !w->open_phase || !(fraction >= 0 && fraction <= 1);
    if (w->has_cancelled || w->phases != w->cancel_in)
        return true;
    w->has_cancelled = true;
    return false;
}

typedef proofhouse_status call(const sample *s, const proofhouse_monitor *monitor);

/* Returns how many phases started. */
static unsigned run_watched(call *run, const sample *s, unsigned cancel_in)
{
    watch w = {.caller = pthread_self(), .cancel_in = cancel_in};
    const size_t files = count_entries(".");
    const proofhouse_status status =
        run(s, &(proofhouse_monitor){.phase = on_phase, .progress = on_progress, .user = &w});
    assert_int_equal(status, cancel_in == NEVER ? PROOFHOUSE_OK : PROOFHOUSE_CANCELLED);
    assert_int_equal(w.broken_promises, 0);
    assert_null(w.open_phase);
    assert_int_equal(count_entries("."), files);
    return w.phases;
}

static void cancel_in_each_phase(call *run, const sample *s, bool reruns)
{
    const unsigned phases = run_watched(run, s, NEVER);
    assert_true(phases >= 2);
    for (unsigned phase = 1; phase <= phases; phase++) {
        assert_int_equal(run_watched(run, s, phase), phase);
        if (reruns)
            run_watched(run, s, NEVER);
    }
}

static proofhouse_status prove(const sample *s, const proofhouse_monitor *monitor)
{
    return prove_and_verify(s, s->key, WITNESS, SAMPLE_X, monitor);
}

static proofhouse_status verify(const sample *s, const proofhouse_monitor *monitor)
{
    return proofhouse_verify(s->context, text_input(s->vk), text_input(public_for(SAMPLE_X).text),
                             text_input(s->proof), monitor, NULL);
}

static proofhouse_status check(const sample *s, const proofhouse_monitor *monitor)
{
    return proofhouse_check(s->context, CIRCUIT, WITNESS, monitor, NULL);
}

static proofhouse_status set_up(const sample *s, const proofhouse_monitor *monitor)
{
    const proofhouse_status status = proofhouse_setup(s->context, proofhouse_file("small.r1cs"),
                                                      "old.zkey", true, monitor, NULL);
    if (status == PROOFHOUSE_OK)
        write_text("old.zkey", "old");
    assert_file_holds("old.zkey", "old");
    return status;
}

static void a_cancelled_proof_does_not_harm_the_next(void **state)
{
    cancel_in_each_phase(prove, *state, true);
}

static void verifying_and_checking_can_be_cancelled(void **state)
{
    cancel_in_each_phase(verify, *state, true);
    cancel_in_each_phase(check, *state, true);
}

static void a_cancelled_setup_keeps_the_old_key(void **state)
{
    write_circuit("small.r1cs", SMALL);
    write_text("old.zkey", "old");
    cancel_in_each_phase(set_up, *state, false);
}

static void either_callback_may_be_null(void **state)
{
    watch w = {.caller = pthread_self()};
    assert_int_equal(
        check(*state, &(proofhouse_monitor){.phase = on_phase, .progress = NULL, .user = &w}),
        PROOFHOUSE_OK);
    assert_int_equal(w.phases, 2);
    assert_int_equal(check(*state, &(proofhouse_monitor){0}), PROOFHOUSE_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cancelled_proof_does_not_harm_the_next),
        cmocka_unit_test(verifying_and_checking_can_be_cancelled),
        cmocka_unit_test(a_cancelled_setup_keeps_the_old_key),
        cmocka_unit_test(either_callback_may_be_null),
    };
    return cmocka_run_group_tests(tests, sample_create_large, sample_destroy);
}

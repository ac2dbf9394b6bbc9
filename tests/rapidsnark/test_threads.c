/* The hidden thread pool: its lifetime, many callers, and fork. */
#include "fixture.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* PATIENCE, in seconds, only turns a hang into a failure. */
enum { CLIENTS = 8, SQUARES = 200, PATIENCE = 300 };

static fixture large;

static int create(void **state)
{
    alarm(PATIENCE);
    assert_int_equal(folder_enter(state), 0);
    large = fixture_create((circuit){BN254, 1, SQUARES});
    return 0;
}

static int destroy(void **state)
{
    fixture_destroy(&large);
    return folder_leave(state);
}

static void *new_prover(void)
{
    void *prover = NULL;
    assert_int_equal(groth16_prover_create_zkey_file(&prover, large.path, NULL, 0), PROVER_OK);
    return prover;
}

/* With a null prover, in one call. */
static bool proves(outputs *out, void *prover, blob wtns)
{
    *out = fresh_outputs();
    const int code = prover ? groth16_prover_prove(prover, wtns.bytes, wtns.size, INTO(*out))
                            : groth16_prover(large.zkey.bytes, large.zkey.size, wtns.bytes,
                                             wtns.size, INTO(*out));
    return code == PROVER_OK && verifies(&large, out);
}

static size_t count_threads(void)
{
    return count_entries("/proc/self/task");
}

static void provers_share_threads_and_leave_none(void **state)
{
    (void)state;
    const size_t at_rest = count_threads();
    void *first = new_prover();
    const size_t with_one = count_threads();
    void *second = new_prover();
    assert_in_range(count_threads(), 1, with_one);
    groth16_prover_destroy(first);
    outputs out;
    assert_true(proves(&out, second, large.wtns));
    groth16_prover_destroy(second);
    /* A joined thread stays listed for a moment. */
    for (unsigned tries = 0; tries < 10000 && count_threads() > at_rest; tries++)
        usleep(1000);
    assert_in_range(count_threads(), 1, at_rest);
}

typedef struct {
    pthread_t thread;
    void *prover;
    blob wtns;
    outputs out;
    bool has_proved;
} client;

static void *serve(void *argument)
{
    client *c = argument;
    c->has_proved = proves(&c->out, c->prover, c->wtns);
    return NULL;
}

static void start_clients(client *clients, void *prover)
{
    for (int i = 0; i < CLIENTS; i++) {
        clients[i] = (client){.prover = prover, .wtns = witness_for(large.shape, i)};
        assert_int_equal(pthread_create(&clients[i].thread, NULL, serve, &clients[i]), 0);
    }
}

static void finish_clients(client *clients)
{
    for (int i = 0; i < CLIENTS; i++) {
        pthread_join(clients[i].thread, NULL);
        free(clients[i].wtns.bytes);
    }
    for (int i = 0; i < CLIENTS; i++) {
        char signals[16];
        snprintf(signals, sizeof signals, "[\"%d\"]", i);
        assert_true(clients[i].has_proved);
        assert_string_equal(clients[i].out.signals, signals);
    }
}

static void clients_share_a_prover(void **state)
{
    (void)state;
    client clients[CLIENTS];
    void *prover = new_prover();
    start_clients(clients, prover);
    finish_clients(clients);
    groth16_prover_destroy(prover);
}

static void clients_start_and_stop_the_pool_between_them(void **state)
{
    (void)state;
    client clients[CLIENTS];
    start_clients(clients, NULL);
    finish_clients(clients);
}

static bool child_proves(void *inherited)
{
    alarm(PATIENCE);
#ifdef CHILD_HAS_ONE_CORE
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)sched_getcpu(), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
#endif
    outputs out;
    void *own = NULL;
    if (!proves(&out, inherited, large.wtns) ||
        groth16_prover_create_zkey_file(&own, large.path, NULL, 0) != PROVER_OK)
        return false;
    groth16_prover_destroy(inherited);
    const bool has_proved = proves(&out, own, large.wtns);
    groth16_prover_destroy(own);
    return has_proved;
}

static void both_sides_of_a_fork_prove(void **state)
{
    (void)state;
    outputs out;
    void *prover = new_prover();
    assert_true(proves(&out, prover, large.wtns));
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        _exit(child_proves(prover) ? 0 : 1);
    assert_true(proves(&out, prover, large.wtns));
    groth16_prover_destroy(prover);
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(provers_share_threads_and_leave_none),
        cmocka_unit_test(clients_share_a_prover),
        cmocka_unit_test(clients_start_and_stop_the_pool_between_them),
        cmocka_unit_test(both_sides_of_a_fork_prove),
    };
    return cmocka_run_group_tests(tests, create, destroy);
}

/* Ten clients at once, each with a witness of its own. */
#include "sample.h"

#include <pthread.h>
#include <stdio.h>

enum { CLIENTS = 10 };

typedef enum { SHARES_KEY, SHARES_CONTEXT, SHARES_NOTHING } sharing;

typedef struct {
    const sample *shared;
    pthread_barrier_t *start;
    sharing shares;
    uint32_t x;
    char witness[32];
    bool cancels;
    proofhouse_status status;
} client;

static bool carry_on(void *user, double fraction)
{
    const client *c = user;
    return !c->cancels || fraction == 0;
}

static void *serve(void *argument)
{
    client *c = argument;
    proofhouse_context *context = NULL;
    proofhouse_key *key = NULL;
    const proofhouse_monitor monitor = {.progress = carry_on, .user = c};
    pthread_barrier_wait(c->start);
    if (c->shares == SHARES_NOTHING)
        c->status = proofhouse_context_create(&context, 2, NULL, NULL);
    if (c->status == PROOFHOUSE_OK && c->shares != SHARES_KEY)
        c->status =
            proofhouse_key_open(&key, context ? context : c->shared->context, KEY, NULL, NULL);
    if (c->status == PROOFHOUSE_OK)
        c->status = prove_and_verify(c->shared, key ? key : c->shared->key,
                                     proofhouse_file(c->witness), c->x, &monitor);
    proofhouse_key_close(key);
    proofhouse_context_destroy(context);
    return NULL;
}

/* Every third client cancels, if any do. */
static void run_clients(const sample *shared, sharing shares, bool some_cancel)
{
    client clients[CLIENTS];
    pthread_t threads[CLIENTS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, CLIENTS);
    for (uint32_t i = 0; i < CLIENTS; i++) {
        client *c = &clients[i];
        *c = (client){shared, &start, shares, UINT32_MAX / (i + 2),
                      .cancels = some_cancel && i % 3 == 0};
        snprintf(c->witness, sizeof c->witness, "%u.wtns", i);
        write_witness(c->witness, LARGE, c->x);
        assert_int_equal(pthread_create(&threads[i], NULL, serve, c), 0);
    }
    for (size_t i = 0; i < CLIENTS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&start);
    for (size_t i = 0; i < CLIENTS; i++)
        assert_int_equal(clients[i].status,
                         clients[i].cancels ? PROOFHOUSE_CANCELLED : PROOFHOUSE_OK);
}

static void clients_share_a_key(void **state)
{
    run_clients(*state, SHARES_KEY, false);
}

static void clients_open_their_own_keys(void **state)
{
    run_clients(*state, SHARES_CONTEXT, false);
}

static void clients_make_their_own_contexts(void **state)
{
    run_clients(*state, SHARES_NOTHING, false);
}

static void cancelling_does_not_disturb_other_clients(void **state)
{
    run_clients(*state, SHARES_KEY, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clients_share_a_key),
        cmocka_unit_test(clients_open_their_own_keys),
        cmocka_unit_test(clients_make_their_own_contexts),
        cmocka_unit_test(cancelling_does_not_disturb_other_clients),
    };
    return cmocka_run_group_tests(tests, sample_create_large, sample_destroy);
}

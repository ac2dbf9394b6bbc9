/* Whole proofs on a device are the CPU's, before blinding. */
#include "gpu/rig.h"

#include "gpu/msm.h"

#include <pthread.h>

static chain make_chain(subject *s, unsigned log_size, ph_h_basis convention)
{
    chain c;
    assert_ok(chain_create(&c, s->backend, log_size, convention, &s->job));
    return c;
}

static void any_witness_in_either_convention(void **state)
{
    subject *s = *state;
    rig_open(s, 0, false, 1);
    for (ph_h_basis convention = 0; convention <= PH_H_COEFFICIENTS; convention++) {
        chain c = make_chain(s, convention ? 9 : 5, convention);
        ph_proving_key key = rig_key(s, &c);
        ph_proof verified;
        assert_ok(chain_prove(&verified, &c, &key, true, &s->job));
        for (chain_witness kind = 0; kind < CHAIN_WITNESS_KINDS; kind++) {
            chain_set_witness(&c, kind);
            assert_equal_to_cpu(s, &c, &key);
        }
        ph_proving_key_free(&key);
        chain_free(&c);
    }
    for (ph_activity_kind kind = 0; kind < PH_FALLBACK; kind++)
        assert_true(rig.reported[kind] > 0);
    assert_int_equal(rig.reported[PH_PREPARATION], 1);
    rig_close();
}

/* At 2^11 rows the points go in chunks, and at 2^14 the vectors too. */
static void a_small_budget_is_kept_by_chunking(void **state)
{
    subject *s = *state;
    rig_open(s, SMALL_BUDGET, false, 1);
    for (unsigned is_large = 0; is_large <= 1; is_large++) {
        chain c = make_chain(s, is_large ? 14 : 11,
                             is_large == s->curve->id ? PH_H_COEFFICIENTS : PH_H_COSET_VALUES);
        ph_proving_key key = rig_key(s, &c);
        chain_set_witness(&c, CHAIN_MOSTLY_BITS);
        rig.reported[PH_DOWNLOAD] = 0;
        assert_equal_to_cpu(s, &c, &key);
        assert_int_equal(rig.reported[PH_DOWNLOAD] > 3, is_large);
        ph_proving_key_free(&key);
        chain_free(&c);
    }
    assert_in_range(rig.peak, SMALL_BUDGET / 2, SMALL_BUDGET);
    rig_close();
}

static uint64_t bytes_uploaded_for(subject *s, const chain *c, const ph_proving_key *key)
{
    rig.uploaded = 0;
    assert_equal_to_cpu(s, c, key);
    return rig.uploaded;
}

static void a_repeated_proof_allocates_nothing_and_leaves_only_the_key_unwiped(void **state)
{
    subject *s = *state;
    rig_open(s, 0, false, 1);
    chain c = make_chain(s, 6, PH_H_COEFFICIENTS);
    ph_proving_key key = rig_key(s, &c);
    assert_equal_to_cpu(s, &c, &key);
    const unsigned allocations = rig.calls[FAULT_ALLOCATE];
    chain_set_witness(&c, CHAIN_MOSTLY_BITS);
    assert_equal_to_cpu(s, &c, &key);
    assert_int_equal(rig.calls[FAULT_ALLOCATE], allocations);
    assert_int_equal(rig_unwiped_bytes(), chain_key_bytes(&c));
    ph_proving_key_free(&key);
    chain_free(&c);
    rig_close();
}

static void the_rig_finds_missing_waits(void **state)
{
    subject *s = *state;
    rig_open(s, 0, false, 1);
    chain c = make_chain(s, 5, PH_H_COSET_VALUES);
    ph_proving_key key = rig_key(s, &c);
    rig.ignores_waits = true;
    assert_equal_to_cpu(s, &c, &key);
    assert_true(atomic_exchange(&rig.unordered, 0) > 0);
    ph_proving_key_free(&key);
    chain_free(&c);
    rig_close();
}

static void chunks_grow_with_the_budget(void **state)
{
    (void)state;
    ph_device_info info = rig_device();
    info.largest_buffer = UINT64_MAX;
    for (unsigned log_budget = 20; log_budget < 30; log_budget += 3) {
        ph_device device;
        ph_device_init(&device, &info, 0, ph_power_of_two(log_budget));
        assert_ok(ph_device_open(&device, &(ph_error){0}));
        assert_int_equal(device.limits.chunk, ph_power_of_two(log_budget - 12));
        for (uint64_t count = 1; count < UINT32_MAX; count *= 2)
            assert_in_range(ph_device_msm_bytes(&device.limits,
                                                ph_curves_portable[PH_BLS12_381].group[PH_G2],
                                                count),
                            1, device.limits.budget);
        ph_device_destroy(&device);
    }
}

static void keys_stay_until_they_are_the_least_recently_used(void **state)
{
    enum { KEYS = 12 };
    subject *s = *state;
    rig_open(s, SMALL_BUDGET, false, 1);
    chain c = make_chain(s, 8, PH_H_COSET_VALUES);
    chain_set_witness(&c, CHAIN_MOSTLY_BITS);
    ph_proving_key keys[KEYS];
    for (size_t i = 0; i < KEYS; i++) {
        keys[i] = rig_key(s, &c);
        bytes_uploaded_for(s, &c, &keys[i]);
    }
    const uint64_t when_resident = bytes_uploaded_for(s, &c, &keys[KEYS - 1]);
    assert_int_equal(bytes_uploaded_for(s, &c, &keys[0]), when_resident + chain_key_bytes(&c));
    assert_int_equal(bytes_uploaded_for(s, &c, &keys[KEYS - 1]), when_resident);
    assert_in_range(rig.peak, 1, SMALL_BUDGET);
    for (size_t i = 0; i < KEYS; i++)
        ph_proving_key_free(&keys[i]);
    chain_free(&c);
    rig_close();
}

typedef struct {
    const chain *c;
    const ph_proving_key *key;
    ph_job job;
    ph_proof proof;
    ph_status status;
} prover;

static pthread_barrier_t both_on_devices;

static void meet_at_last_msm(void *user, const char *name, bool is_starting)
{
    if (user && is_starting && strcmp(name, "msm B") == 0)
        pthread_barrier_wait(&both_on_devices);
}

static void *prove_on_thread(void *argument)
{
    prover *p = argument;
    p->status = chain_prove(&p->proof, p->c, p->key, false, &p->job);
    return NULL;
}

/* Two of the proofs meet, which they can do only on a device each. The third waits its turn. */
static void proofs_share_out_the_devices(void **state)
{
    subject *s = *state;
    rig_open(s, 0, false, 2);
    chain c = make_chain(s, 6, PH_H_COSET_VALUES);
    ph_proving_key key = rig_key(s, &c);
    const ph_proof expected = cpu_proof(s, &c);
    prover provers[3];
    pthread_t threads[PH_LENGTH(provers)];
    pthread_barrier_init(&both_on_devices, NULL, 2);
    for (size_t i = 0; i < PH_LENGTH(provers); i++) {
        const ph_watcher watcher = {meet_at_last_msm, NULL, i < 2 ? s : NULL,
                                    s->job.watcher.activity};
        provers[i] =
            (prover){.c = &c, .key = &key, .job = {.pool = s->job.pool, .watcher = watcher}};
        assert_int_equal(pthread_create(&threads[i], NULL, prove_on_thread, &provers[i]), 0);
    }
    for (size_t i = 0; i < PH_LENGTH(provers); i++) {
        pthread_join(threads[i], NULL);
        assert_ok(provers[i].status);
        assert_memory_equal(&provers[i].proof, &expected, sizeof expected);
    }
    assert_int_equal(rig.devices_used, 3);
    pthread_barrier_destroy(&both_on_devices);
    ph_proving_key_free(&key);
    chain_free(&c);
    rig_close();
}

int main(void)
{
    const struct CMUnitTest on_both[] = {cmocka_unit_test(any_witness_in_either_convention),
                                         cmocka_unit_test(a_small_budget_is_kept_by_chunking)};
    const struct CMUnitTest on_one[] = {
        cmocka_unit_test(a_repeated_proof_allocates_nothing_and_leaves_only_the_key_unwiped),
        cmocka_unit_test(the_rig_finds_missing_waits),
        cmocka_unit_test(chunks_grow_with_the_budget),
        cmocka_unit_test(keys_stay_until_they_are_the_least_recently_used),
        cmocka_unit_test(proofs_share_out_the_devices)};
    if (!rig_can_run())
        return SKIPPED;
    return RUN_ON(ON_FASTEST, on_both) + RUN_ON(ON_FASTEST | ON_BN254, on_one) != 0;
}

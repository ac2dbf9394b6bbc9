/* A device that fails costs auto only time, and gives a named back end an error with its cause. */
#include "gpu/rig.h"

/* The fewest rows that auto sends to a device, on one thread. */
enum { LOG_WORTHWHILE = 12 };

typedef struct {
    chain c;
    ph_proving_key key;
} fixture;

static void set_up(fixture *f, subject *s, unsigned log_size, bool is_automatic)
{
    assert_ok(chain_create(&f->c, s->backend, log_size, PH_H_COSET_VALUES, &s->job));
    chain_set_witness(&f->c, CHAIN_MOSTLY_BITS);
    use_threads(s, 1);
    rig_open(s, 0, is_automatic, 1);
    f->key = rig_key(s, &f->c);
}

static void tear_down(fixture *f)
{
    ph_proving_key_free(&f->key);
    chain_free(&f->c);
    rig_close();
}

static ph_status prove(subject *s, fixture *f)
{
    return chain_prove(&(ph_proof){0}, &f->c, &f->key, false, &s->job);
}

static void fail_after(fault kind, unsigned calls)
{
    rig.failing_call[kind] = rig.calls[kind] + calls + 1;
}

/* The next proof then has to allocate again. */
static void reopen_key(subject *s, fixture *f)
{
    ph_proving_key_free(&f->key);
    assert_int_equal(rig.held, 0);
    f->key = rig_key(s, &f->c);
}

static void a_named_device_fails_with_the_cause_and_recovers(void **state)
{
    subject *s = *state;
    fixture f;
    set_up(&f, s, 5, false);
    assert_ok(prove(s, &f));
    for (fault kind = FAULT_ALLOCATE; kind < FAULT_KINDS; kind++) {
        reopen_key(s, &f);
        const unsigned before = rig.calls[kind];
        assert_ok(prove(s, &f));
        const unsigned calls = rig.calls[kind] - before;
        const unsigned places[] = {calls / 3, calls - 1};
        for (size_t i = 0; i < PH_LENGTH(places); i++) {
            reopen_key(s, &f);
            fail_after(kind, places[i]);
            assert_int_equal(prove(s, &f), PH_DEVICE_ERROR);
            assert_mentions(s->job.error, "opencl:0 (");
            assert_mentions(s->job.error, "planted");
            assert_int_equal(rig.held, 0);
            assert_equal_to_cpu(s, &f.c, &f.key);
        }
    }
    assert_int_equal(rig.reported[PH_FALLBACK], 0);
    tear_down(&f);
}

static void auto_finishes_on_the_cpu_and_tries_the_device_again(void **state)
{
    subject *s = *state;
    fixture f;
    set_up(&f, s, LOG_WORTHWHILE, true);
    assert_equal_to_cpu(s, &f.c, &f.key);
    reopen_key(s, &f);
    static const fault kinds[] = {FAULT_ALLOCATE, FAULT_OPEN, FAULT_SUBMIT};
    for (size_t i = 0; i < PH_LENGTH(kinds); i++) {
        fail_after(kinds[i], kinds[i] == FAULT_OPEN ? 0 : 6);
        assert_equal_to_cpu(s, &f.c, &f.key);
        assert_int_equal(rig.reported[PH_FALLBACK], i + 1);
        assert_mentions(rig.cause, "planted");
    }
    rig.reported[PH_DOWNLOAD] = 0;
    assert_equal_to_cpu(s, &f.c, &f.key);
    assert_int_equal(rig.reported[PH_DOWNLOAD], 3);
    assert_int_equal(rig.reported[PH_FALLBACK], PH_LENGTH(kinds));
    tear_down(&f);
}

static void auto_leaves_small_work_to_the_cpu(void **state)
{
    subject *s = *state;
    fixture f;
    set_up(&f, s, LOG_WORTHWHILE - 1, true);
    assert_equal_to_cpu(s, &f.c, &f.key);
    assert_int_equal(rig.calls[FAULT_SUBMIT], 0);
    tear_down(&f);
}

static void a_device_that_miscalculates_is_never_used_again(void **state)
{
    subject *s = *state;
    fixture f;
    set_up(&f, s, LOG_WORTHWHILE, true);
    rig.spoils_downloads = true;
    assert_equal_to_cpu(s, &f.c, &f.key);
    assert_mentions(rig.cause, "failed its self-test");
    const unsigned submitted = rig.calls[FAULT_SUBMIT];
    assert_equal_to_cpu(s, &f.c, &f.key);
    assert_int_equal(rig.calls[FAULT_SUBMIT], submitted);
    tear_down(&f);
}

static void cancelling_leaves_the_device_usable(void **state)
{
    subject *s = *state;
    fixture f;
    set_up(&f, s, 5, false);
    assert_ok(prove(s, &f));
    unsigned polls_left = 0;
    ph_status status = PH_CANCELLED;
    for (unsigned polls = 0; status == PH_CANCELLED; polls += 1 + polls / 2) {
        reopen_key(s, &f);
        polls_left = polls;
        cancel_after(s, &polls_left);
        status = prove(s, &f);
        s->job.watcher.progress = NULL;
        assert_in_range(rig_unwiped_bytes(), 0, chain_key_bytes(&f.c));
        assert_equal_to_cpu(s, &f.c, &f.key);
    }
    assert_ok(status);
    assert_int_equal(rig.calls[FAULT_OPEN], 1);
    tear_down(&f);
}

static void a_device_that_failed_leaves_the_next_jobs_to_another(void **state)
{
    subject *s = *state;
    fixture f;
    assert_ok(chain_create(&f.c, s->backend, 5, PH_H_COSET_VALUES, &s->job));
    rig_open(s, 0, false, 2);
    f.key = rig_key(s, &f.c);
    fail_after(FAULT_ALLOCATE, 0);
    assert_int_equal(prove(s, &f), PH_DEVICE_ERROR);
    rig.devices_used = 0;
    assert_equal_to_cpu(s, &f.c, &f.key);
    assert_int_equal(rig.devices_used, 2);
    tear_down(&f);
}

/* The proof is blinded and verified, unlike those of `prove`. */
static ph_status prove_in_full(subject *s, fixture *f, ph_proof *proof)
{
    return chain_prove(proof, &f->c, &f->key, true, &s->job);
}

static void a_key_that_went_bad_on_the_device_is_sent_again(void **state)
{
    subject *s = *state;
    fixture f;
    ph_proof proof;
    set_up(&f, s, 5, false);
    chain_set_witness(&f.c, CHAIN_DENSE);
    uint8_t *byte = f.c.arrays[PH_PART_H].points.data;
    *byte ^= 1;
    assert_ok(prove(s, &f));
    *byte ^= 1;
    assert_int_equal(prove_in_full(s, &f, &proof), PH_DEVICE_ERROR);
    assert_ok(prove_in_full(s, &f, &proof));
    tear_down(&f);
}

/* The device passes its self-test first. Its sums then come back as infinity, which is a valid
 * point, so that only the pairing shows them to be wrong. */
static ph_status prove_with_wrong_sums(subject *s, fixture *f, ph_proof *proof)
{
    chain_set_witness(&f->c, CHAIN_DENSE);
    assert_ok(prove_in_full(s, f, proof));
    rig.spoils_downloads = true;
    const ph_status status = prove_in_full(s, f, proof);
    rig.spoils_downloads = false;
    return status;
}

static void a_named_device_that_gives_a_wrong_sum_is_blamed(void **state)
{
    subject *s = *state;
    fixture f;
    ph_proof proof;
    assert_ok(chain_create(&f.c, s->backend, 5, PH_H_COSET_VALUES, &s->job));
    rig_open(s, 0, false, 2);
    f.key = rig_key(s, &f.c);
    assert_int_equal(prove_with_wrong_sums(s, &f, &proof), PH_DEVICE_ERROR);
    assert_mentions(s->job.error, "opencl:0 (");
    assert_mentions(s->job.error, "gave a wrong result");
    assert_true(ph_is_zero(&proof, sizeof proof));
    assert_int_equal(rig.reported[PH_FALLBACK], 0);
    rig.devices_used = 0;
    assert_ok(prove_in_full(s, &f, &proof));
    assert_int_equal(rig.devices_used, 2);
    tear_down(&f);
}

static void auto_replaces_a_wrong_proof_with_the_cpus(void **state)
{
    subject *s = *state;
    fixture f;
    ph_proof proof;
    set_up(&f, s, LOG_WORTHWHILE, true);
    assert_ok(prove_with_wrong_sums(s, &f, &proof));
    const ph_scalar *witness = f.c.witness.data;
    assert_ok(
        ph_groth16_verify(&f.key.verifying, &proof, ph_scalars_dense(witness + 1, 1), &s->job));
    assert_int_equal(rig.reported[PH_FALLBACK], 1);
    assert_mentions(rig.cause, "opencl:0 (");
    assert_mentions(rig.cause, "gave a wrong result");
    assert_ok(prove_in_full(s, &f, &proof));
    assert_int_equal(rig.reported[PH_PREPARATION], 2);
    assert_int_equal(rig.reported[PH_FALLBACK], 1);
    tear_down(&f);
}

/* The device keeps its turn and its copy of the key, and is not tested again. */
static void a_bad_witness_is_invalid_and_costs_the_device_nothing(void **state)
{
    subject *s = *state;
    use_threads(s, 1);
    for (unsigned is_automatic = 0; is_automatic <= 1; is_automatic++) {
        fixture f;
        ph_proof proof;
        assert_ok(chain_create(&f.c, s->backend, is_automatic ? LOG_WORTHWHILE : 5,
                               PH_H_COSET_VALUES, &s->job));
        rig_open(s, 0, is_automatic, 2);
        f.key = rig_key(s, &f.c);
        chain_set_witness(&f.c, CHAIN_MOSTLY_BITS);
        assert_int_equal(prove_in_full(s, &f, &proof), PH_INVALID);
        rig.uploaded = 0;
        chain_set_witness(&f.c, CHAIN_DENSE);
        assert_ok(prove_in_full(s, &f, &proof));
        const uint64_t after_bad_witness = atomic_exchange(&rig.uploaded, 0);
        assert_ok(prove_in_full(s, &f, &proof));
        assert_int_equal(after_bad_witness, rig.uploaded);
        assert_int_equal(rig.devices_used, 1);
        assert_int_equal(rig.reported[PH_PREPARATION], 1);
        assert_int_equal(rig.reported[PH_FALLBACK], 0);
        tear_down(&f);
    }
}

static ph_status refuse_to_read(const void *data, void *out, uint64_t first, size_t count,
                                ph_error *error)
{
    (void)data, (void)out, (void)first, (void)count;
    return ph_fail(error, PH_IO_ERROR, "unreadable");
}

static void an_unreadable_key_leaves_no_chunk_behind(void **state)
{
    subject *s = *state;
    fixture f;
    set_up(&f, s, 5, false);
    const ph_point_source whole = f.key.a->source;
    f.key.a->source.read = refuse_to_read;
    assert_int_equal(prove(s, &f), PH_IO_ERROR);
    assert_mentions(s->job.error, "unreadable");
    f.key.a->source = whole;
    assert_equal_to_cpu(s, &f.c, &f.key);
    tear_down(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_named_device_fails_with_the_cause_and_recovers),
        cmocka_unit_test(auto_finishes_on_the_cpu_and_tries_the_device_again),
        cmocka_unit_test(auto_leaves_small_work_to_the_cpu),
        cmocka_unit_test(a_device_that_miscalculates_is_never_used_again),
        cmocka_unit_test(a_device_that_failed_leaves_the_next_jobs_to_another),
        cmocka_unit_test(a_key_that_went_bad_on_the_device_is_sent_again),
        cmocka_unit_test(a_named_device_that_gives_a_wrong_sum_is_blamed),
        cmocka_unit_test(auto_replaces_a_wrong_proof_with_the_cpus),
        cmocka_unit_test(a_bad_witness_is_invalid_and_costs_the_device_nothing),
        cmocka_unit_test(cancelling_leaves_the_device_usable),
        cmocka_unit_test(an_unreadable_key_leaves_no_chunk_behind),
    };
    return rig_can_run() ? RUN_ON(ON_FASTEST | ON_BN254, tests) != 0 : SKIPPED;
}

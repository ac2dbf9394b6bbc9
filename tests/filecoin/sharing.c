/* A sector's shared pass, on a made-up kind whose circuit is small. */
#include "filecoin/sharing.h"
#include "circuit/evaluation.h"
#include "circuit/number.h"
#include "filecoin/common/params_setup.h"

#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PARTITIONS = 19, NUMBERS = 24, NONE = -1 };

static ph_filecoin_key key;
static ph_input file;
static ph_vanilla vanilla;
static ph_wire_sums expected[PARTITIONS];
static ph_partition_sums sums[PARTITIONS];
static pthread_t main_thread;

/* What a test makes the syntheses do, and what it sees of them. */
static struct {
    int unsatisfied;
    atomic_bool wants_pause;
    atomic_bool is_paused;
    atomic_uint dropped;
    atomic_uint finished[PARTITIONS];
    unsigned passes;
    ph_pool *pool;
} script;

static atomic_size_t held, most_held;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
ph_status __real_ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t size, ph_error *error);
ph_status __wrap_ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t size, ph_error *error);
void __real_ph_buffer_free(ph_buffer *buffer);
void __wrap_ph_buffer_free(ph_buffer *buffer);

void __wrap_ph_buffer_free(ph_buffer *buffer)
{
    held -= buffer->size;
    __real_ph_buffer_free(buffer);
}

ph_status __wrap_ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t size, ph_error *error)
{
    const size_t now = atomic_fetch_add(&held, count * size) + count * size;
    for (size_t most = most_held; now > most;)
        atomic_compare_exchange_weak(&most_held, &most, now);
    return __real_ph_buffer_create(buffer, count, size, error);
}
// NOLINTEND(bugprone-reserved-identifier)

/* A pause begins while one of the pool's threads is synthesising. */
static void pause_if_wanted(ph_builder *builder)
{
    const bool is_main = pthread_equal(pthread_self(), main_thread);
    while (is_main && script.wants_pause)
        sched_yield();
    if (!is_main && script.wants_pause)
        script.is_paused = true;
    ph_builder_note(builder, ph_job_poll(builder->job));
    script.dropped += builder->status == PH_CANCELLED;
    script.wants_pause = false;
}

static void build(ph_builder *builder, const void *data)
{
    const unsigned index = ((const ph_partition *)data)->index;
    const ph_number factor = ph_new_number(builder, &(ph_scalar){{index + 3, 1, 2, 3}});
    ph_number power = factor;
    for (unsigned i = 0; i < NUMBERS; i++) {
        ph_boolean bits[PH_MOST_FIELD_BITS];
        power = ph_product(builder, &power, &factor);
        ph_unpack(builder, bits, &power);
    }
    ph_publish_number(builder, &power);
    ph_enforce_equal(builder, &factor, (int)index == script.unsatisfied ? &power : &factor);
    pause_if_wanted(builder);
    script.finished[index] += ph_has_values(builder);
}

static ph_circuit circuit_of(const ph_partition *partition, const ph_scalar_field *field)
{
    return (ph_circuit){.field = field, .build = build, .data = partition};
}

static unsigned count_partitions(const ph_sector *sector)
{
    (void)sector;
    return PARTITIONS;
}

static const ph_filecoin_kind KIND = {.partitions = count_partitions, .circuit = circuit_of};

static void open_key(subject *s)
{
    script.unsatisfied = NONE;
    const ph_partition first = {&vanilla, 0};
    const ph_circuit circuit = counted(s, build, &first);
    ph_output outputs[2];
    for (size_t i = 0; i < 2; i++)
        outputs[i] = (ph_output){
            .name = "memory", .descriptor = memfd_create("key", 0), .has_descriptor = true};
    assert_ok(ph_params_setup(&outputs[0], &outputs[1], &circuit, s->backend, &s->job));
    assert_ok(ph_input_share(&file, "key.params", outputs[0].descriptor, &s->job.error));
    ph_output_close(&outputs[0]);
    ph_output_close(&outputs[1]);
    key = (ph_filecoin_key){.kind = &KIND, .size = circuit.size};
    assert_ok(ph_params_open(&key.params, &file, s->backend, &s->job));
    assert_ok(ph_params_bind(&key.params, &circuit, &s->job));
    for (unsigned k = 0; k < PARTITIONS; k++) {
        ph_assignment alone;
        assert_ok(ph_partition_synthesize(&alone, &key, &(ph_partition){&vanilla, k}, &s->job));
        assert_ok(ph_groth16_sum_wires(&expected[k], &key.params.key, &alone.witness, 1, &s->job));
        ph_assignment_free(&alone);
    }
}

static void count_pass(void *user, const char *name, bool is_starting)
{
    (void)user;
    script.passes += is_starting && strcmp(name, "shared A") == 0;
}

static bool end_pause(void *user, double fraction)
{
    (void)user, (void)fraction;
    if (script.dropped > 0 && atomic_exchange(&script.is_paused, false))
        ph_pool_resume(script.pool);
    return true;
}

static subject *begin(void **state)
{
    subject *s = *state;
    if (!key.kind)
        open_key(s);
    memset(sums, 0, sizeof sums);
    memset(&script, 0, sizeof script);
    script.unsatisfied = NONE;
    script.pool = s->job.pool;
    s->job.watcher = (ph_watcher){.phase = count_pass, .progress = end_pause};
    s->job.is_paused = &script.is_paused;
    return s;
}

/* Returns how many partitions got their sums. */
static unsigned share(subject *s, const bool is_done[PARTITIONS], uint64_t room)
{
    const size_t before = held;
    most_held = before;
    assert_ok(ph_share_partitions(sums, &key, &vanilla, is_done, room, &s->job));
    assert_in_range(most_held - before, 1, room);
    assert_int_equal(held, before);
    unsigned count = 0;
    for (unsigned k = 0; k < PARTITIONS; k++) {
        assert_int_equal(script.finished[k], !is_done[k]);
        if (sums[k].has_sums)
            assert_memory_equal(&sums[k].sums, &expected[k], sizeof *expected);
        count += sums[k].has_sums;
    }
    return count;
}

static const bool NONE_DONE[PARTITIONS];

static void a_partition_proves_from_its_own_sums_or_from_none(void **state)
{
    subject *s = begin(state);
    assert_int_equal(share(s, NONE_DONE, UINT32_MAX), PARTITIONS);
    assert_int_equal(script.passes, 2);
    ph_assignment assignment;
    uint8_t proof[PH_FILECOIN_PROOF_BYTES];
    assert_ok(ph_partition_synthesize(&assignment, &key, &(ph_partition){&vanilla, 7}, &s->job));
    assert_ok(ph_partition_prove(proof, &key, &assignment, &sums[7].sums, &s->job));
    assert_ok(ph_partition_prove(proof, &key, &assignment, NULL, &s->job));
    assert_int_equal(ph_partition_prove(proof, &key, &assignment, &sums[8].sums, &s->job),
                     PH_BAD_KEY);
    ph_assignment_free(&assignment);
}

static void partitions_that_are_done_are_left_out(void **state)
{
    const bool is_done[PARTITIONS] = {[0] = true, [5] = true, [PARTITIONS - 1] = true};
    assert_int_equal(share(begin(state), is_done, UINT32_MAX), PARTITIONS - 3);
    assert_int_equal(script.passes, 1);
}

static void less_room_means_more_passes_and_then_none(void **state)
{
    use_threads(*state, 1);
    subject *s = begin(state);
    const uint64_t least = ph_synthesis_bytes(&key);
    assert_int_equal(share(s, NONE_DONE, least + 5 * ph_assignment_wire_bytes(&key.size)),
                     PARTITIONS - 1);
    assert_int_equal(script.passes, 3);
    assert_int_equal(share(begin(state), NONE_DONE, least), 0);
    /* So many threads' buckets take more than the syntheses. */
    use_threads(s, 37);
    assert_int_equal(share(begin(state), NONE_DONE, 2 * least), 0);
}

static void an_unsatisfied_partition_fails_it(void **state)
{
    subject *s = begin(state);
    script.unsatisfied = 9;
    const size_t before = held;
    assert_int_equal(ph_share_partitions(sums, &key, &vanilla, NONE_DONE, UINT32_MAX, &s->job),
                     PH_INVALID);
    assert_int_equal(script.passes, 0);
    assert_int_equal(held, before);
}

static void a_synthesis_that_a_pause_interrupts_starts_again(void **state)
{
    subject *s = begin(state);
    script.wants_pause = true;
    assert_int_equal(share(s, NONE_DONE, UINT32_MAX), PARTITIONS);
    assert_int_equal(script.dropped, 1);
}

static void a_watcher_can_cancel_it(void **state)
{
    subject *s = begin(state);
    const size_t before = held;
    for (unsigned polls = 0; polls < 64; polls = 2 * polls + 1) {
        unsigned polls_left = polls;
        cancel_after(s, &polls_left);
        assert_int_equal(ph_share_partitions(sums, &key, &vanilla, NONE_DONE, UINT32_MAX, &s->job),
                         PH_CANCELLED);
        assert_int_equal(held, before);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_partition_proves_from_its_own_sums_or_from_none),
        cmocka_unit_test(partitions_that_are_done_are_left_out),
        cmocka_unit_test(less_room_means_more_passes_and_then_none),
        cmocka_unit_test(an_unsatisfied_partition_fails_it),
        cmocka_unit_test(a_synthesis_that_a_pause_interrupts_starts_again),
        cmocka_unit_test(a_watcher_can_cancel_it),
    };
    main_thread = pthread_self();
    const int failures = RUN_ON(ON_FASTEST | ON_BLS12_381, tests);
    ph_filecoin_key_close(&key);
    ph_input_close(&file);
    return failures != 0;
}

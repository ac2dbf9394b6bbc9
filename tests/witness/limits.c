/* Circuits and damaged modules that would run for ever, or leave their memory or their stack. */
#include "rig.h"

#include <pthread.h>
#include <sys/mman.h>

enum { COUNT, RECURSE, READ, WRITE, RECURSE_CONSTANTLY };

/* Without optimisation, each call takes far more stack. TSan also keeps its own data there. */
#ifdef NDEBUG
#define DEEP "8000"
enum { SMALL_STACK = 2 << 20 };
#else
#define DEEP "100"
enum { SMALL_STACK = 4 << 20 };
#endif

static ph_status run_mode(rig *r, way how, int mode, const char *n)
{
    char json[128];
    snprintf(json, sizeof json, "{\"mode\": %d, \"n\": %s}", mode, n);
    return rig_run(r, how, json);
}

static void open_with_tape(rig *r, const char *name)
{
    rig_open(r, name);
    assert_ok(rig_record(r, ENOUGH_BYTES));
}

static void an_endless_loop_times_out(void **state)
{
    (void)state;
    rig r;
    open_with_tape(&r, "limits");
    for (way how = 0; how < WAY_COUNT; how++) {
        r.generator.settings.timeout = 1e6;
        assert_ok(run_mode(&r, how, COUNT, "200000"));
        assert_int_equal(r.wires[1].word[0], 100000);
        r.generator.settings.timeout = 0.01;
        assert_int_equal(run_mode(&r, how, COUNT, "1"), PH_GENERATOR_ERROR);
        assert_mentions(r.job.error, "test.wasm timed out after 0.01 s");
    }
    rig_close(&r);
}

static void an_endless_loop_can_be_cancelled(void **state)
{
    (void)state;
    rig r;
    open_with_tape(&r, "limits");
    for (way how = 0; how < WAY_COUNT; how++) {
        unsigned polls_left = 5;
        rig_cancel_after(&r, &polls_left);
        assert_int_equal(run_mode(&r, how, COUNT, "1"), PH_CANCELLED);
    }
    rig_close(&r);
}

static void a_long_tape_can_be_cancelled_at_every_poll(void **state)
{
    (void)state;
    rig r;
    unsigned polls = 0, polls_left = 0;
    ph_status status;
    rig_open(&r, "chain");
    rig_cancel_after(&r, &polls_left);
    for (; (status = rig_record(&r, ENOUGH_BYTES)) == PH_CANCELLED; polls_left = ++polls)
        assert_int_equal(ph_tape_bytes(&r.generator.tape), 0);
    assert_ok(status);
    assert_true(polls > 3);
    polls_left = 3;
    assert_int_equal(rig_run(&r, TAPE, "{\"x\": 3, \"step\": 1}"), PH_CANCELLED);
    rig_close(&r);
}

static void an_index_far_out_of_range_is_refused(void **state)
{
    (void)state;
    static const char *const INDICES[] = {"1000000", "-1000000", "100000000"};
    rig r;
    open_with_tape(&r, "limits");
    for (way how = 0; how < WAY_COUNT; how++) {
        assert_ok(run_mode(&r, how, READ, "1"));
        assert_int_equal(r.wires[1].word[0], 11);
        for (size_t i = 0; i < PH_LENGTH(INDICES); i++) {
            assert_int_equal(run_mode(&r, how, READ, INDICES[i]), PH_INVALID);
            assert_int_equal(run_mode(&r, how, WRITE, INDICES[i]), PH_INVALID);
            assert_mentions(r.job.error, "an index is far out of range");
        }
    }
    rig_close(&r);
}

/* A failed assertion must stay on its thread, so this only collects what happened. */
typedef struct {
    rig r;
    ph_status recorded, deep[WAY_COUNT], too_deep[WAY_COUNT], constant[WAY_COUNT];
    uint64_t depths[WAY_COUNT];
} recursion;

static void *recurse(void *user)
{
    recursion *own = user;
    own->recorded = rig_record(&own->r, ENOUGH_BYTES);
    for (way how = 0; how < WAY_COUNT && own->recorded == PH_OK; how++) {
        own->deep[how] = run_mode(&own->r, how, RECURSE, DEEP);
        own->depths[how] = own->r.wires[1].word[0] - 1;
        own->too_deep[how] = run_mode(&own->r, how, RECURSE, "-1");
        own->constant[how] = run_mode(&own->r, how, RECURSE_CONSTANTLY, "0");
    }
    return NULL;
}

/* Gives how many bytes of a new stack the function used. Below the stack is a guard page. */
static size_t run_on_stack(size_t size, void *(*function)(void *), void *user)
{
    enum { GUARD = 1 << 16 };
    uint8_t *region =
        mmap(NULL, GUARD + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(region != MAP_FAILED && mprotect(region, GUARD, PROT_NONE) == 0);
    pthread_attr_t attributes;
    pthread_t thread;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstack(&attributes, region + GUARD, size), 0);
    assert_int_equal(pthread_create(&thread, &attributes, function, user), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
    size_t unused = 0;
    while (region[GUARD + unused] == 0)
        unused++;
    munmap(region, GUARD + size);
    return size - unused;
}

static void deep_recursion_fits_a_small_stack(void **state)
{
    (void)state;
    recursion own;
    rig_open(&own.r, "limits");
    print_message("It used %zu KiB of stack.\n", run_on_stack(SMALL_STACK, recurse, &own) >> 10);
    assert_ok(own.recorded);
    for (way how = 0; how < WAY_COUNT; how++) {
        assert_ok(own.deep[how]);
        assert_big_equal(BIG(own.depths[how]), big_from_text(DEEP));
        assert_int_equal(own.too_deep[how], PH_INVALID);
        assert_int_equal(own.constant[how], PH_INVALID);
    }
    assert_mentions(own.r.job.error, "calls are nested too deeply");
    rig_close(&own.r);
}

/* Writes a LEB128 number of three bytes. */
static uint8_t *put_number(uint8_t *at, uint32_t value)
{
    *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)(value >> 7 | 0x80);
    *at++ = (uint8_t)(value >> 14);
    return at;
}

/* The section has a size, a count, flags and then the pages, each in one byte. */
static module_file *with_pages(uint32_t pages)
{
    enum { MEMORY_SECTION = 5 };
    module_file *file = read_module("dynamic");
    ph_wasm wasm;
    assert_true(ph_wasm_open(&wasm, file->bytes, file->size));
    uint8_t *section = file->bytes + (wasm.sections[MEMORY_SECTION].at - file->bytes);
    assert_int_equal(section[-1], 3);
    memmove(section + 5, section + 3, (size_t)(file->bytes + file->size - section) - 3);
    section[-1] = 5;
    put_number(section + 2, pages);
    file->size += 2;
    return file;
}

static void a_huge_memory_is_stated_or_refused(void **state)
{
    (void)state;
    rig r;
    assert_ok(rig_open_bytes(&r, with_pages(65535)));
    assert_true(ph_generating_bytes(&r.generator, 0) > UINT32_MAX);
    assert_true(ph_generator_bytes(&r.generator) < 1 << 20);
    assert_int_equal(rig_record(&r, 1 << 30), PH_OVER_BUDGET);
    rig_close(&r);
    static const uint32_t REFUSED[] = {0, 65536, 65537, (1 << 21) - 1};
    for (size_t i = 0; i < PH_LENGTH(REFUSED); i++) {
        assert_int_equal(rig_open_bytes(&r, with_pages(REFUSED[i])), PH_BAD_KEY);
        assert_mentions(r.job.error, "test.wasm is damaged");
    }
}

static uint8_t *put(uint8_t *at, ph_wasm_opcode opcode, uint32_t immediate)
{
    *at = (uint8_t)opcode;
    return put_number(at + 1, immediate);
}

/* Each `if` tests an input and jumps over its own end, and the last is followed by a failure. So
 * the recorder has 2^60 paths to try, with no loop and no call on any of them. */
static void branches_that_never_join_can_be_cancelled(void **state)
{
    (void)state;
    enum { IS_TRUE = 35, BRANCHES = 60 };
    rig r;
    rig_open(&r, "branches");
    const ph_module *module = &r.generator.module;
    const ph_wasm_reader body = ph_wasm_body(NULL, &module->wasm, module->main);
    uint8_t *at = (uint8_t *)module->bytes.data + (body.at - module->wasm.bytes);
    const uint32_t input = module->signals + module->first_input * (uint32_t)sizeof(ph_element);
    for (unsigned i = 0; i < BRANCHES; i++) {
        at = put(at, PH_WASM_BLOCK, PH_WASM_NO_RESULT);
        at = put(at, PH_WASM_CONST, input);
        at = put(at, PH_WASM_CALL, module->wasm.import_count + IS_TRUE);
        at = put(put(at, PH_WASM_IF, PH_WASM_NO_RESULT), PH_WASM_BR, 1);
        *at++ = PH_WASM_END;
        at = put(put(at, PH_WASM_CONST, 0), PH_WASM_LOCAL_SET, 0);
        *at++ = PH_WASM_END;
    }
    at = put(put(at, PH_WASM_CONST, 0), PH_WASM_CALL, module->runtime.raise);
    at = put(at, PH_WASM_CONST, 0);
    *at++ = PH_WASM_END;
    assert_true(at <= body.end);
    unsigned polls_left = 3;
    rig_cancel_after(&r, &polls_left);
    assert_int_equal(rig_record(&r, ENOUGH_BYTES), PH_CANCELLED);
    rig_close(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_endless_loop_times_out),
        cmocka_unit_test(an_endless_loop_can_be_cancelled),
        cmocka_unit_test(a_long_tape_can_be_cancelled_at_every_poll),
        cmocka_unit_test(an_index_far_out_of_range_is_refused),
        cmocka_unit_test(a_huge_memory_is_stated_or_refused),
        cmocka_unit_test(deep_recursion_fits_a_small_stack),
        cmocka_unit_test(branches_that_never_join_can_be_cancelled),
    };
    return RUN_ONCE(tests);
}

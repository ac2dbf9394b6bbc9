#include "circom/witness/machine.h"

#include "base/clock.h"
#include "circom/witness/recorder.h"
#include "field/numeral.h"

enum { FUEL = 1 << 18, WIDE_OPERATOR_FUEL = 16, MOST_REGISTERS = 1 << 19 };
/* The most memory that translated code may take, for each byte of the module's code. */
enum { INSTRUCTION_BYTES_PER_BYTE = 5 };
/* A component starts with its template's number, and the address of its first signal. */
enum { FIRST_SIGNAL_OFFSET = 4 };

ph_watchdog ph_watchdog_start(const char *name, double timeout, ph_job *job)
{
    return (ph_watchdog){name, job, timeout, ph_thread_seconds()};
}

ph_status ph_watchdog_poll(const ph_watchdog *watchdog)
{
    PH_TRY(ph_job_poll(watchdog->job));
    if (ph_thread_seconds() - watchdog->started_at > watchdog->timeout)
        return ph_fail(&watchdog->job->error, PH_GENERATOR_ERROR,
                       "%s timed out after %g s. Either the circuit loops for ever on this input, "
                       "or it needs a longer timeout.",
                       watchdog->name, watchdog->timeout);
    return PH_OK;
}

static uint64_t most_instructions(const ph_module *module)
{
    return module->wasm.code_bytes * INSTRUCTION_BYTES_PER_BYTE / sizeof(ph_instruction);
}

uint64_t ph_machine_bytes(const ph_module *module)
{
    return ph_buffer_footprint(module->memory_bytes) +
           ph_buffer_footprint(module->wasm.function_count * sizeof(ph_code)) +
           ph_buffer_footprint(most_instructions(module) * sizeof(ph_instruction)) +
           ph_buffer_footprint(MOST_REGISTERS * sizeof(uint32_t)) + ph_translating_bytes();
}

static ph_status allocate(ph_machine *m, ph_error *error)
{
    const ph_module *module = m->module;
    PH_TRY(ph_buffer_create(&m->memory, module->memory_bytes, 1, error));
    PH_TRY(ph_buffer_create(&m->functions, module->wasm.function_count, sizeof(ph_code), error));
    PH_TRY(ph_buffer_create(&m->registers, MOST_REGISTERS, sizeof(uint32_t), error));
    return ph_buffer_create(&m->instructions, most_instructions(module), sizeof(ph_instruction),
                            error);
}

ph_status ph_machine_create(ph_machine *machine, const ph_module *module, ph_run_settings settings,
                            ph_watchdog watchdog)
{
    *machine =
        (ph_machine){.module = module, .settings = settings, .watchdog = watchdog, .fuel = FUEL};
    const ph_status status = allocate(machine, &watchdog.job->error);
    if (status != PH_OK) {
        ph_machine_destroy(machine);
        return status;
    }
    const ph_wasm_segment *segments = module->wasm.segments.data;
    for (uint32_t i = 0; i < module->wasm.segment_count; i++)
        memcpy((uint8_t *)machine->memory.data + segments[i].address,
               module->wasm.bytes + segments[i].offset, segments[i].size);
    return PH_OK;
}

void ph_machine_destroy(ph_machine *machine)
{
    ph_buffer_free(&machine->memory);
    ph_buffer_free(&machine->functions);
    ph_buffer_free(&machine->instructions);
    ph_buffer_free(&machine->registers);
}

/* Returns false if the machine must stop. */
static bool refuel(ph_machine *m)
{
    m->fuel = FUEL;
    m->status = ph_watchdog_poll(&m->watchdog);
    if (m->status == PH_OK && m->recorder)
        m->status = ph_recorder_poll(m->recorder);
    return m->status == PH_OK;
}

PH_INLINE bool spend(ph_machine *m, uint64_t cost)
{
    return (m->fuel -= (int64_t)cost) >= 0 || refuel(m);
}

bool ph_machine_spend(ph_machine *machine, uint64_t cost)
{
    return spend(machine, cost);
}

static ph_run_outcome fail(ph_machine *m, ph_failure_cause cause)
{
    m->failure = (ph_failure){.cause = cause};
    return PH_FAILED;
}

/* Adds the frame to the failure, as the calls unwind. `at` is the instruction that failed, or the
 * call that did. From circom 2.0.7, the code that follows a call names its line. It is not
 * inlined, to keep the frames of the calls small. */
static __attribute__((noinline)) void add_place(ph_machine *m, uint32_t function, ph_frame frame,
                                                const ph_instruction *at)
{
    const ph_module *module = m->module;
    ph_failure *failure = &m->failure;
    const ph_instruction *end = frame.code->start + frame.code->length;
    if (at->code == PH_OP_CALL || at->code == PH_OP_DISPATCH)
        at = end - at > 3 && at[2].code == PH_OP_JUMP_IF_ZERO ? at + 3 : at;
    ph_place place = {UINT32_MAX, 0};
    if (at->code == PH_OP_FAIL)
        place = (ph_place){at->constants[0], at->constants[1]};
    const uint32_t number = ph_wasm_function_at(&module->wasm, function)->table_index;
    const uint8_t *component = (uint8_t *)ph_machine_elements(m, frame.registers[1], 1);
    if (number != PH_WASM_NOT_IN_TABLE && component) {
        place.number = number;
        if (failure->components++ == 0)
            failure->first_signal =
                (ph_load_u32(component + FIRST_SIGNAL_OFFSET) - module->signals) /
                sizeof(ph_element);
    }
    if (place.number != UINT32_MAX && failure->place_count < PH_MOST_PLACES)
        failure->places[failure->place_count++] = place;
}

static void log_item(ph_machine *m, const char *text, size_t length)
{
    if (m->has_logged_item)
        fputc(' ', m->settings.log);
    for (size_t i = 0; i < length; i++)
        fputc((uint8_t)text[i] < ' ' && text[i] != '\n' && text[i] != '\t' ? '?' : text[i],
              m->settings.log);
    m->has_logged_item = true;
}

static void print_log(ph_machine *m, ph_opcode code, uint32_t address)
{
    ph_element *element = ph_machine_elements(m, address, 1);
    if (code == PH_OP_LOG_END) {
        fputc('\n', m->settings.log);
        m->has_logged_item = false;
    } else if (element && code == PH_OP_LOG_VALUE) {
        const ph_scalar value = ph_element_plain(m->settings.field, element);
        const ph_numeral numeral = ph_numeral_print(value.word, PH_SCALAR_WORDS);
        log_item(m, numeral.text, strlen(numeral.text));
    } else if (element) {
        const char *text = (const char *)element;
        log_item(m, text, strnlen(text, ph_min(PH_MESSAGE_BYTES, m->memory.size - address)));
    }
}

/* For the operators that ph_apply_if_small leaves. Returns PH_RETURNED if it succeeds. */
static ph_run_outcome apply_slowly(ph_machine *m, ph_operator op, ph_element *result, ph_element *a,
                                   ph_element *b)
{
    if (!spend(m, op == PH_POW ? FUEL / 64 : WIDE_OPERATOR_FUEL))
        return PH_STOPPED;
    const bool is_b_known = !m->recorder || !ph_is_symbol(b);
    if ((op == PH_QUOTIENT || op == PH_REMAINDER) && is_b_known && !ph_is_true(b))
        return fail(m, PH_DIVIDED_BY_ZERO);
    if (m->recorder && (ph_is_symbol(a) || !is_b_known))
        ph_record_operator(m->recorder, op, result, a, b);
    else
        PH_OPERATIONS[op](m->settings.field, result, a, b);
    return PH_RETURNED;
}

static ph_run_outcome compare_arrays(ph_machine *m, ph_element *result, uint32_t left,
                                     uint32_t right, uint32_t count)
{
    ph_element *a = ph_machine_elements(m, left, count), *b = ph_machine_elements(m, right, count);
    if (!a || !b)
        return fail(m, PH_OUT_OF_BOUNDS);
    ph_element all = {0}, one;
    ph_set_small(&all, 1);
    for (uint32_t i = 0; i < count; i++) {
        if (apply_slowly(m, PH_EQUAL, &one, &a[i], &b[i]) != PH_RETURNED ||
            apply_slowly(m, PH_AND, &all, &all, &one) != PH_RETURNED)
            return PH_STOPPED;
    }
    ph_element_copy(result, &all);
    return PH_RETURNED;
}

#define OPERAND(index) (registers[at->registers[index]] + at->constants[index])
#define TO registers[at->registers[0]]

/* Leaves the loop with this outcome. */
#define STOP(why)                                                                                  \
    do {                                                                                           \
        *position = at;                                                                            \
        return (why);                                                                              \
    } while (0)

#define STOP_UNLESS_RETURNED(call)                                                                 \
    do {                                                                                           \
        const ph_run_outcome outcome = (call);                                                     \
        if (outcome != PH_RETURNED)                                                                \
            STOP(outcome);                                                                         \
    } while (0)

/* Points `pointer` at the element whose address is the operand. */
#define LOCATE(pointer, index)                                                                     \
    do {                                                                                           \
        const uint32_t address = OPERAND(index);                                                   \
        if (address > last_element)                                                                \
            STOP(fail(m, PH_OUT_OF_BOUNDS));                                                       \
        (pointer) = (ph_element *)(memory + address);                                              \
        if ((index) == 0 && is_recording)                                                          \
            ph_record_write(m->recorder, address, sizeof(ph_element));                             \
    } while (0)

/* A divisor of zero is an error, which is left to the slow path. */
#define APPLY(op)                                                                                  \
    do {                                                                                           \
        LOCATE(result, 0);                                                                         \
        LOCATE(a, 1);                                                                              \
        LOCATE(b, 2);                                                                              \
        if ((((op) == PH_QUOTIENT || (op) == PH_REMAINDER) && !ph_is_true(b)) ||                   \
            !ph_apply_if_small((op), result, a, b))                                                \
            STOP_UNLESS_RETURNED(apply_slowly(m, (op), result, a, b));                             \
    } while (0)

// NOLINTBEGIN(misc-no-recursion): PH_DEEPEST_CALLS and PH_MOST_STACK_BYTES bound it.

/* Runs from `*position`, and leaves there the instruction at which it stopped. It is compiled
 * twice, so that a direct run pays nothing for recording. */
// NOLINTNEXTLINE(readability-function-size): one switch keeps the loop's state in registers.
static inline __attribute__((always_inline)) ph_run_outcome execute(ph_machine *m, ph_frame frame,
                                                                    const ph_instruction **position,
                                                                    const ph_instruction *join,
                                                                    bool is_recording)
{
    uint32_t *registers = frame.registers;
    uint8_t *memory = m->memory.data;
    const uint32_t last_element = (uint32_t)(m->memory.size - sizeof(ph_element));
    ph_element *result, *a, *b;
    uint64_t place;
    for (const ph_instruction *at = *position;; at++) {
    dispatch:
        if (is_recording && at == join)
            STOP(PH_JOINED);
        switch (at->code) {
        case PH_OP_COPY:
            LOCATE(result, 0);
            LOCATE(a, 1);
            ph_element_copy(result, a);
            continue;
        case PH_ADD:
            APPLY(PH_ADD);
            continue;
        case PH_SUB:
            APPLY(PH_SUB);
            continue;
        case PH_MUL:
            APPLY(PH_MUL);
            continue;
        case PH_LESS:
            APPLY(PH_LESS);
            continue;
        default:
            APPLY((ph_operator)at->code);
            continue;
        case PH_OP_ARRAYS_EQUAL:
            LOCATE(result, 0);
            STOP_UNLESS_RETURNED(
                compare_arrays(m, result, OPERAND(1), OPERAND(2), registers[at[1].registers[1]]));
            continue;
        case PH_OP_INDEX:
            LOCATE(a, 1);
            if (is_recording && ph_is_symbol(a))
                STOP(PH_UNRECORDABLE);
            TO = ph_is_small(a) ? (uint32_t)a->header : ph_element_index(m->settings.field, a);
            continue;
        case PH_OP_MOVE:
            TO = OPERAND(1);
            continue;
        case PH_OP_MULTIPLY_ADD:
            TO = OPERAND(1) * at->constants[0] + OPERAND(2);
            continue;
        case PH_OP_MULTIPLY:
            TO = OPERAND(1) * OPERAND(2);
            continue;
        case PH_OP_IS_EQUAL:
            TO = OPERAND(1) == OPERAND(2);
            continue;
        case PH_OP_IS_BELOW:
            TO = OPERAND(1) < OPERAND(2);
            continue;
        case PH_OP_LOAD:
            place = (uint64_t)OPERAND(1) + at->constants[2];
            if (place > last_element)
                STOP(fail(m, PH_OUT_OF_BOUNDS));
            TO = ph_load_u32(memory + place);
            continue;
        case PH_OP_STORE:
            place = (uint64_t)OPERAND(0) + at->constants[2];
            if (place > last_element)
                STOP(fail(m, PH_OUT_OF_BOUNDS));
            if (is_recording && place > 0)
                ph_record_write(m->recorder, (uint32_t)place, sizeof(uint32_t));
            memcpy(memory + place, &(uint32_t){OPERAND(1)}, sizeof(uint32_t));
            continue;
        case PH_OP_RESERVE:
            place = (uint64_t)ph_stack_pointer(m) + OPERAND(1);
            if (place > last_element)
                STOP(fail(m, PH_STACK_OVERFLOW));
            TO = ph_stack_pointer(m);
            ph_set_stack_pointer(m, (uint32_t)place);
            continue;
        case PH_OP_JUMP_IF_ZERO:
            if (OPERAND(1) != 0)
                continue;
            break;
        case PH_OP_JUMP_UNLESS_ZERO:
            if (OPERAND(1) == 0)
                continue;
            break;
        case PH_OP_JUMP_IF_FALSE:
        case PH_OP_JUMP_IF_TRUE:
            LOCATE(a, 1);
            if (is_recording && ph_is_symbol(a)) {
                const ph_instruction *next = at;
                STOP_UNLESS_RETURNED(ph_record_branch(m->recorder, frame, &next, a));
                at = next;
                goto dispatch;
            }
            if (ph_is_true(a) != (at->code == PH_OP_JUMP_IF_TRUE))
                continue;
            break;
        case PH_OP_JUMP:
            break;
        case PH_OP_CALL:
            STOP_UNLESS_RETURNED(
                is_recording ? ph_record_call(m->recorder, at->constants[0], OPERAND(1), OPERAND(2))
                             : ph_machine_call(m, at->constants[0], OPERAND(1), OPERAND(2)));
            TO = m->returned;
            continue;
        case PH_OP_DISPATCH:
            if (OPERAND(2) >= m->module->wasm.table_size)
                STOP(fail(m, PH_OUT_OF_BOUNDS));
            place = ((const uint32_t *)m->module->wasm.table.data)[OPERAND(2)];
            STOP_UNLESS_RETURNED(ph_machine_call(m, (uint32_t)place, OPERAND(1), 0));
            TO = m->returned;
            continue;
        case PH_OP_RETURN:
            m->returned = OPERAND(1);
            STOP(PH_RETURNED);
        case PH_OP_FAIL:
            STOP(fail(m, PH_ASSERTION_FAILED));
        case PH_OP_LOG_VALUE:
        case PH_OP_LOG_TEXT:
        case PH_OP_LOG_END:
            if (m->settings.log)
                print_log(m, at->code, OPERAND(0));
            continue;
        }
        /* A jump is taken. One that goes back pays for the loop's instructions. */
        const ph_instruction *target = frame.code->start + at->constants[0];
        if (target <= at && !spend(m, (uint64_t)(at - target) + 1))
            STOP(PH_STOPPED);
        at = target;
        goto dispatch;
    }
}

static ph_run_outcome execute_directly(ph_machine *m, ph_frame frame,
                                       const ph_instruction **position)
{
    return execute(m, frame, position, NULL, false);
}

static ph_run_outcome execute_recording(ph_machine *m, ph_frame frame,
                                        const ph_instruction **position, const ph_instruction *join)
{
    return execute(m, frame, position, join, true);
}

PH_INLINE bool is_stack_full(const ph_machine *m)
{
    return (uintptr_t)__builtin_frame_address(0) + PH_MOST_STACK_BYTES < m->stack_start;
}

ph_run_outcome ph_machine_resume(ph_machine *machine, ph_frame frame, const ph_instruction *start,
                                 const ph_instruction *join)
{
    return is_stack_full(machine) ? PH_UNRECORDABLE
                                  : execute_recording(machine, frame, &start, join);
}

static ph_status translate(ph_machine *m, ph_code *code, uint32_t function)
{
    const size_t capacity = m->instructions.size / sizeof(ph_instruction);
    PH_TRY(ph_translate(code, (ph_instruction *)m->instructions.data + m->instruction_count,
                        capacity - m->instruction_count, m->module, function,
                        &m->watchdog.job->error));
    m->instruction_count += code->length;
    return PH_OK;
}

ph_run_outcome ph_machine_call(ph_machine *m, uint32_t function, uint32_t first, uint32_t second)
{
    ph_code *code = (ph_code *)m->functions.data + function;
    if (!code->start && (m->status = translate(m, code, function)) != PH_OK)
        return PH_STOPPED;
    if (!spend(m, code->length))
        return PH_STOPPED;
    if (m->depth == 0)
        m->stack_start = (uintptr_t)__builtin_frame_address(0);
    /* Recording takes more stack than a direct run, which may yet succeed. */
    if (m->depth == PH_DEEPEST_CALLS || m->register_count + code->registers > MOST_REGISTERS ||
        is_stack_full(m))
        return m->recorder ? PH_UNRECORDABLE : fail(m, PH_STACK_OVERFLOW);
    const ph_frame frame = {code, (uint32_t *)m->registers.data + m->register_count};
    memset(frame.registers, 0, code->registers * sizeof(uint32_t));
    frame.registers[1] = first;
    frame.registers[2] = second;
    m->depth++;
    m->register_count += code->registers;
    const ph_instruction *at = code->start;
    const ph_run_outcome outcome =
        m->recorder ? execute_recording(m, frame, &at, NULL) : execute_directly(m, frame, &at);
    m->register_count -= code->registers;
    m->depth--;
    if (outcome == PH_FAILED && !m->recorder)
        add_place(m, function, frame, at);
    return outcome;
}

// NOLINTEND(misc-no-recursion)

/* `init` creates the main component, and runs it if it has no inputs. */
ph_run_outcome ph_machine_run(ph_machine *m, const ph_element *inputs)
{
    const ph_module *module = m->module;
    const ph_run_outcome outcome = ph_machine_call(m, module->init, 0, 0);
    if (outcome != PH_RETURNED || module->input_count == 0)
        return outcome;
    memcpy(ph_machine_elements(m, module->signals, 0) + module->first_input, inputs,
           module->input_count * sizeof *inputs);
    return ph_machine_call(m, module->main, module->main_component, 0);
}

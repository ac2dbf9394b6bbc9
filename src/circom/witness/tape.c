/* Validates and runs tapes. */
#include "circom/witness/tape.h"

#include <stddef.h>

enum { STEPS_PER_POLL = 1 << 13 };

void ph_tape_free(ph_witness_tape *tape)
{
    ph_buffer_free(&tape->steps);
    ph_buffer_free(&tape->constants);
    *tape = (ph_witness_tape){0};
}

uint64_t ph_tape_bytes(const ph_witness_tape *tape)
{
    return ph_buffer_footprint(tape->steps.size) + ph_buffer_footprint(tape->constants.size);
}

uint64_t ph_tape_running_bytes(const ph_witness_tape *tape, const ph_module *module)
{
    return ph_buffer_footprint(tape->slot_count * sizeof(ph_element)) +
           (tape->has_calls ? ph_machine_bytes(module) : 0);
}

bool ph_tape_validate(ph_witness_tape *tape, const ph_module *module)
{
    /* One more than the largest value that the last field or the number may have. The numbers of a
     * call's results are checked when they are used. */
    uint64_t limits[0x80] = {[PH_NODE_BIT] = 256,
                             [PH_NODE_INPUT] = module->input_count,
                             [PH_NODE_CONSTANT] = tape->constants.size / sizeof(ph_element),
                             [PH_NODE_RESULT] = UINT32_MAX,
                             [PH_NODE_CHECK] = 1,
                             [PH_NODE_CHECK_EQUAL] = tape->slot_count,
                             [PH_NODE_OUTPUT] = module->wire_count,
                             [PH_NODE_BEGIN_CALL] = UINT32_MAX,
                             [PH_NODE_ARGUMENT] = 1,
                             [PH_NODE_CALL] = module->wasm.function_count};
    for (size_t kind = 0; kind < PH_OPERATOR_COUNT; kind++)
        limits[kind] = tape->slot_count;
    const ph_step *steps = tape->steps.data;
    bool is_valid = tape->slot_count <= PH_MOST_SLOTS && tape->steps.size % sizeof *steps == 0;
    bool has_calls = false;
    for (size_t i = 0; i < tape->steps.size / sizeof *steps; i++) {
        const unsigned kind = ph_kind_of_step(steps[i]);
        const bool has_one = ph_has_one_slot(kind);
        const size_t last = has_one ? ph_step_number(steps[i]) : ph_step_field(steps[i], 2);
        is_valid &= ph_step_field(steps[i], 0) < tape->slot_count;
        is_valid &= (has_one ? 0 : ph_step_field(steps[i], 1)) < tape->slot_count;
        is_valid &= last < limits[kind];
        is_valid &= (kind != PH_NODE_CALL) | (last >= module->first_own);
        has_calls |= (kind == PH_NODE_RESULT) | (kind >= PH_NODE_BEGIN_CALL);
    }
    tape->has_calls = has_calls;
    return is_valid;
}

typedef struct {
    const ph_witness_tape *tape;
    const ph_scalar_field *field;
    const ph_element *inputs;
    ph_element *slots;
    ph_scalar *wires;

    /* A call's results are at the start of the machine's stack, and its arguments follow them. */
    ph_machine machine;
    uint32_t stack;
    uint32_t result_count;
    uint64_t argument_count;
} runner;

static ph_status call(runner *r, uint32_t function)
{
    if (!ph_machine_elements(&r->machine, r->stack, r->result_count))
        return PH_INVALID;
    ph_set_stack_pointer(&r->machine, r->stack + r->result_count * (uint32_t)sizeof(ph_element));
    const ph_run_outcome outcome =
        ph_machine_call(&r->machine, function, r->stack, r->result_count);
    return outcome == PH_RETURNED ? PH_OK : outcome == PH_STOPPED ? r->machine.status : PH_INVALID;
}

static ph_status run_call_step(runner *r, unsigned kind, ph_element *slot, size_t number)
{
    if (kind == PH_NODE_CALL)
        return ph_is_true(slot) ? call(r, (uint32_t)number) : PH_OK;
    if (kind == PH_NODE_BEGIN_CALL) {
        r->result_count = (uint32_t)number;
        r->argument_count = 0;
        return PH_OK;
    }
    const uint64_t index = kind == PH_NODE_RESULT ? number : r->argument_count++;
    ph_element *values = ph_machine_elements(&r->machine, r->stack, index + 1);
    if (!values)
        return PH_INVALID;
    if (kind == PH_NODE_RESULT)
        ph_element_copy(slot, &values[index]);
    else
        ph_element_copy(&values[index], slot);
    return PH_OK;
}

PH_INLINE bool is_natural(const ph_element *value)
{
    return ph_is_small(value) && ph_small_value(value) >= 0;
}

PH_INLINE bool bit_of(const ph_scalar_field *field, ph_element *value, size_t bit)
{
    if (is_natural(value))
        return bit < 64 && ph_small_value(value) >> bit & 1;
    if (value->header >> 62 == PH_WIDE >> 62)
        return value->word[bit / 64] >> bit % 64 & 1;
    return ph_words_bit(ph_element_plain(field, value).word, bit);
}

/* Slots are aligned, unlike a module's elements, so the field's functions can use them in place. */
PH_INLINE ph_mont_scalar *montgomery_in(ph_element *slot)
{
    return (ph_mont_scalar *)((uint8_t *)slot + offsetof(ph_element, word));
}

/* Most steps of an algebraic hash take the second path. */
PH_INLINE void apply_ring(const ph_scalar_field *field, ph_operator op, ph_element *result,
                          ph_element *a, ph_element *b)
{
    if (ph_apply_if_small(op, result, a, b))
        return;
    if (a->header & b->header & PH_MONTGOMERY && (a->header | b->header) & PH_WIDE) {
        (op == PH_ADD ? field->mont_add
         : op == PH_SUB
             ? field->mont_sub
             : field->mont_mul)(montgomery_in(result), montgomery_in(a), montgomery_in(b));
        result->header = PH_WIDE | PH_MONTGOMERY;
    } else {
        PH_OPERATIONS[op](field, result, a, b);
    }
}

/* It leaves the slot as it is, because later steps most likely want the form that it has. */
PH_INLINE bool write_wire(const ph_scalar_field *field, ph_scalar *wire, ph_element *value)
{
    if (is_natural(value)) {
        wire->word[0] = (uint64_t)ph_small_value(value);
        return true;
    }
    if (value->header >= (PH_WIDE | PH_MONTGOMERY))
        field->from_montgomery(wire, montgomery_in(value));
    else
        *wire = ph_element_plain(field, value);
    return ph_scalar_is_reduced_var(field, wire);
}

static ph_status run_steps(runner *r, const ph_step *steps, size_t count)
{
    const ph_scalar_field *field = r->field;
    const ph_element *constants = r->tape->constants.data;
    ph_element *slots = r->slots, equal;
    for (const ph_step *next = steps; next < steps + count; next++) {
        const ph_step step = *next;
        const unsigned kind = ph_kind_of_step(step);
        ph_element *own = &slots[ph_step_field(step, 0)];
        const size_t a = ph_step_field(step, 1), b = ph_step_field(step, 2);
        switch (kind) {
        case PH_ADD:
            apply_ring(field, PH_ADD, own, &slots[a], &slots[b]);
            break;
        case PH_SUB:
            apply_ring(field, PH_SUB, own, &slots[a], &slots[b]);
            break;
        case PH_MUL:
            apply_ring(field, PH_MUL, own, &slots[a], &slots[b]);
            break;
        case PH_NODE_BIT:
            ph_set_small(own, bit_of(field, &slots[a], b));
            break;
        case PH_NODE_INPUT:
            ph_element_copy(own, &r->inputs[ph_step_number(step)]);
            break;
        case PH_NODE_CONSTANT:
            ph_element_copy(own, &constants[ph_step_number(step)]);
            break;
        case PH_NODE_CHECK:
            if (!ph_is_true(own))
                return PH_INVALID;
            break;
        case PH_NODE_CHECK_EQUAL:
            ph_apply(field, PH_EQUAL, &equal, &slots[a], &slots[b]);
            if (equal.header == 0)
                return PH_INVALID;
            break;
        case PH_NODE_OUTPUT:
            if (!write_wire(field, &r->wires[ph_step_number(step)], own))
                return PH_INVALID;
            break;
        case PH_NODE_RESULT:
        case PH_NODE_BEGIN_CALL:
        case PH_NODE_ARGUMENT:
        case PH_NODE_CALL:
            PH_TRY(run_call_step(r, kind, own, ph_step_number(step)));
            break;
        default:
            ph_apply(field, (ph_operator)kind, own, &slots[a], &slots[b]);
        }
    }
    return PH_OK;
}

ph_status ph_tape_run(ph_scalar *wires, const ph_witness_tape *tape, const ph_module *module,
                      const ph_element *inputs, ph_run_settings settings, ph_job *job)
{
    const ph_watchdog watchdog = ph_watchdog_start(module->name, settings.timeout, job);
    ph_buffer slots;
    PH_TRY(ph_buffer_create(&slots, tape->slot_count, sizeof(ph_element), &job->error));
    runner r = {tape, settings.field, inputs, slots.data, .wires = wires};
    ph_status status =
        tape->has_calls ? ph_machine_create(&r.machine, module, settings, watchdog) : PH_OK;
    if (status == PH_OK && tape->has_calls)
        r.stack = ph_stack_pointer(&r.machine);
    const ph_step *steps = tape->steps.data;
    const size_t count = tape->steps.size / sizeof *steps;
    for (size_t done = 0; done < count && status == PH_OK; done += STEPS_PER_POLL) {
        status = run_steps(&r, steps + done, ph_min(STEPS_PER_POLL, count - done));
        if (status == PH_OK)
            status = ph_watchdog_poll(&watchdog);
    }
    ph_machine_destroy(&r.machine);
    ph_buffer_free(&slots);
    return status;
}

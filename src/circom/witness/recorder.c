#include "circom/witness/recorder.h"

enum { MOST_CHANGES = 1 << 16, DEEPEST_BRANCHES = 512 };
/* A way that no input takes may never end, so the time inside one branch is limited. */
enum { MOST_POLLS_IN_A_BRANCH = 4096 };

/* Saving, undoing and merging one change takes about as long as this many instructions. */
enum { CHANGE_COST = 16 };

/* A write that may have to be undone. Only the first `size` bytes of each value count. */
typedef struct {
    uint32_t address;
    uint32_t size;
    ph_element before;
    ph_element after[2]; /* Each way of a branch. */
} change;

typedef struct {
    bool is_interpreted; /* It could not be recorded once, and so is not tried again. */
    uint32_t running;
} function_state;

struct ph_recorder {
    ph_machine *machine;
    ph_witness_graph *graph;
    ph_buffer functions;
    ph_buffer changes;
    size_t change_count;

    unsigned branches; /* How many ways are running, one inside another. */
    unsigned polls_in_branch;
    ph_element guard; /* True for the inputs that take all those ways. */
    /* The stack pointer at the innermost branch. What is above it is dead when the ways join. */
    uint32_t branch_stack;

    /* A caller writes the arguments above the stack pointer, so this tells how many there are. */
    uint32_t highest_write;
    bool has_lost_stack; /* Above the stack pointer, memory may differ from a direct run's. */
};

uint64_t ph_recorder_bytes(const ph_module *module)
{
    return ph_buffer_footprint(MOST_CHANGES * sizeof(change)) +
           ph_buffer_footprint(module->wasm.function_count * sizeof(function_state)) +
           ph_buffer_footprint(module->input_count * sizeof(ph_element));
}

static bool may_be_wrong(const ph_recorder *r)
{
    return r->has_lost_stack && r->machine->module->may_read_stale_stack;
}

ph_status ph_recorder_poll(ph_recorder *r)
{
    if (may_be_wrong(r))
        return PH_INVALID;
    r->polls_in_branch = r->branches > 0 ? r->polls_in_branch + 1 : 0;
    if (r->graph->is_full)
        return PH_OVER_BUDGET;
    return r->polls_in_branch > MOST_POLLS_IN_A_BRANCH ? PH_INVALID : PH_OK;
}

static change *change_at(const ph_recorder *r, size_t index)
{
    return (change *)r->changes.data + index;
}

static void *place_of(const ph_recorder *r, const change *own)
{
    return (uint8_t *)r->machine->memory.data + own->address;
}

static void remember(ph_recorder *r, uint32_t address, uint32_t size)
{
    if (r->change_count == MOST_CHANGES) {
        r->graph->is_full = true;
        return;
    }
    change *own = change_at(r, r->change_count++);
    own->address = address;
    own->size = size;
    memcpy(&own->before, place_of(r, own), size);
}

void ph_record_write(ph_recorder *r, uint32_t address, uint32_t size)
{
    r->highest_write = (uint32_t)ph_max(r->highest_write, address + size);
    if (r->branches > 0 && address < r->branch_stack)
        remember(r, address, size);
    else if (r->branches > 0)
        r->has_lost_stack = true;
}

static void undo(ph_recorder *r, size_t first, size_t end)
{
    for (size_t i = end; i-- > first;)
        memcpy(place_of(r, change_at(r, i)), &change_at(r, i)->before, change_at(r, i)->size);
}

static void save_way(ph_recorder *r, unsigned way, size_t first, size_t end)
{
    for (change *own = change_at(r, first); own < change_at(r, end); own++)
        memcpy(&own->after[way], place_of(r, own), own->size);
}

static void restore_way(ph_recorder *r, unsigned way, size_t first, size_t end)
{
    for (const change *own = change_at(r, first); own < change_at(r, end); own++)
        memcpy(place_of(r, own), &own->after[way], own->size);
}

static ph_element combine(ph_recorder *r, ph_operator op, ph_element a, ph_element b)
{
    ph_graph_apply(r->graph, op, &a, &a, &b);
    return a;
}

static ph_element negation(ph_recorder *r, ph_element value)
{
    return combine(r, PH_NOT, value, value);
}

/* Makes the tape fail for an input that comes this way, unless the condition holds. */
static void require(ph_recorder *r, ph_element condition)
{
    if (r->branches > 0)
        condition = combine(r, PH_OR, negation(r, r->guard), condition);
    ph_graph_check(r->graph, &condition);
}

void ph_record_operator(ph_recorder *r, ph_operator op, ph_element *result, ph_element *a,
                        ph_element *b)
{
    if (op == PH_QUOTIENT || op == PH_REMAINDER)
        require(r, *b);
    ph_graph_apply(r->graph, op, result, a, b);
}

static ph_run_outcome run_way(ph_recorder *r, ph_frame frame, ph_element condition,
                              const ph_instruction *start, const ph_instruction *join)
{
    const ph_element guard = r->guard;
    const uint32_t outer_stack = r->branch_stack, stack = ph_stack_pointer(r->machine);
    r->guard = r->branches > 0 ? combine(r, PH_AND, guard, condition) : condition;
    r->branch_stack = stack;
    r->branches++;
    const ph_run_outcome outcome = ph_machine_resume(r->machine, frame, start, join);
    r->branches--;
    r->branch_stack = outer_stack;
    r->guard = guard;
    r->highest_write = 0;
    ph_set_stack_pointer(r->machine, stack);
    return outcome == PH_RETURNED ? PH_UNRECORDABLE : outcome;
}

static bool are_same(ph_recorder *r, const ph_element *a, const ph_element *b)
{
    if (ph_is_symbol(a) || ph_is_symbol(b))
        return a->header == b->header;
    const ph_element equal = combine(r, PH_EQUAL, *a, *b);
    return ph_is_true(&equal);
}

/* Way 0 is for a true condition. Both ways must leave the same integers, such as a component's
 * count of missing inputs. */
static ph_run_outcome merge(ph_recorder *r, ph_element condition, size_t first)
{
    for (const change *own = change_at(r, first); own < change_at(r, r->change_count); own++) {
        if (own->size < sizeof(ph_element)) {
            if (memcmp(&own->after[0], &own->after[1], own->size) != 0)
                return PH_UNRECORDABLE;
        } else if (own->address < ph_stack_pointer(r->machine) &&
                   !are_same(r, &own->after[0], &own->after[1])) {
            const ph_element if_true = combine(r, PH_WHEN, condition, own->after[0]);
            *(ph_element *)place_of(r, own) =
                combine(r, PH_ADD, if_true, combine(r, PH_UNLESS, condition, own->after[1]));
        }
    }
    return PH_RETURNED;
}

ph_run_outcome ph_record_branch(ph_recorder *r, ph_frame frame, const ph_instruction **position,
                                const ph_element *tested)
{
    const ph_instruction *jump = *position;
    const ph_instruction *target = frame.code->start + jump->constants[0],
                         *join = frame.code->start + jump->constants[2];
    if (jump->constants[2] == 0 || r->branches == DEEPEST_BRANCHES)
        return PH_UNRECORDABLE;
    const bool jumps_if_true = jump->code == PH_OP_JUMP_IF_TRUE;
    const ph_element value = *tested;
    if (jumps_if_true && jump[1].code == PH_OP_FAIL) {
        require(r, value);
        *position = target;
        return PH_RETURNED;
    }
    const ph_element stays = jumps_if_true ? negation(r, value) : value,
                     jumps = jumps_if_true ? value : negation(r, value);

    const size_t first = r->change_count;
    ph_run_outcome outcome = run_way(r, frame, stays, jump + 1, join);
    if (outcome != PH_JOINED && outcome != PH_FAILED)
        return outcome;
    const size_t middle = r->change_count;
    /* The machine counts only loops and calls, but the ways of branches also run code again. */
    if (!ph_machine_spend(r->machine, frame.code->length + CHANGE_COST * (middle - first)))
        return PH_STOPPED;
    save_way(r, 0, first, middle);
    undo(r, first, middle);
    if (outcome == PH_FAILED) {
        r->change_count = first;
        require(r, jumps);
        *position = target;
        return PH_RETURNED;
    }

    outcome = run_way(r, frame, jumps, target, join);
    if (outcome != PH_JOINED && outcome != PH_FAILED)
        return outcome;
    if (!ph_machine_spend(r->machine, CHANGE_COST * (r->change_count - first)))
        return PH_STOPPED;
    save_way(r, 1, first, r->change_count);
    undo(r, middle, r->change_count);
    restore_way(r, 0, first, middle);
    if (outcome == PH_FAILED) {
        require(r, stays);
        outcome = PH_RETURNED;
    } else {
        save_way(r, 0, middle, r->change_count);
        outcome = merge(r, stays, first);
    }
    if (r->branches == 0 && outcome == PH_RETURNED)
        r->change_count = first;
    *position = join;
    return outcome;
}

/* A function writes `result_count` elements at `results`, and reads its arguments from the stack.
 */
typedef struct {
    uint32_t function;
    uint32_t results;
    uint32_t result_count;
    uint32_t arguments;
    uint32_t argument_count;
} call;

static bool has_symbol(const ph_element *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (ph_is_symbol(&values[i]))
            return true;
    }
    return false;
}

static void add_arguments(ph_recorder *r, uint32_t address, uint32_t count)
{
    ph_element *values = ph_machine_elements(r->machine, address, count);
    for (size_t i = 0; i < count; i++)
        ph_graph_add(r->graph, PH_NODE_ARGUMENT, ph_graph_node_of(r->graph, &values[i]), 0);
}

static void add_call(ph_recorder *r, const call *own)
{
    ph_witness_graph *graph = r->graph;
    r->has_lost_stack = true;
    ph_graph_add(graph, PH_NODE_BEGIN_CALL, 0, own->result_count);
    add_arguments(r, own->results, own->result_count);
    add_arguments(r, own->arguments, own->argument_count);
    ph_graph_add(graph, PH_NODE_CALL, ph_graph_node_of(graph, &r->guard), own->function);
    ph_element *results = ph_machine_elements(r->machine, own->results, own->result_count);
    for (uint32_t i = 0; i < own->result_count; i++) {
        ph_record_write(r, own->results + i * (uint32_t)sizeof *results, sizeof *results);
        results[i] = ph_symbol_of(ph_graph_add(graph, PH_NODE_RESULT, 0, i));
    }
    r->machine->returned = 0;
}

static void remember_all(ph_recorder *r, uint32_t address, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        remember(r, address + i * (uint32_t)sizeof(ph_element), sizeof(ph_element));
}

/* With PH_UNRECORDABLE, the memory that matters and the graph are as they were before. */
static ph_run_outcome try_recording(ph_recorder *r, const call *own)
{
    const size_t first = r->change_count;
    const uint32_t node_count = r->graph->node_count;
    if ((uint64_t)own->result_count + own->argument_count > (MOST_CHANGES - first) / 2)
        return PH_UNRECORDABLE;
    remember_all(r, own->results, own->result_count);
    remember_all(r, own->arguments, own->argument_count);
    const ph_run_outcome outcome =
        ph_machine_call(r->machine, own->function, own->results, own->result_count);
    if (outcome == PH_UNRECORDABLE) {
        undo(r, first, r->change_count);
        ph_set_stack_pointer(r->machine, own->arguments);
        r->graph->node_count = node_count;
    }
    if (outcome == PH_UNRECORDABLE || r->branches == 0)
        r->change_count = first;
    return outcome;
}

/* A recursive function is interpreted from its outermost call. */
static ph_run_outcome record_function(ph_recorder *r, const call *own)
{
    function_state *state = (function_state *)r->functions.data + own->function;
    if (!ph_machine_spend(r->machine, own->result_count))
        return PH_STOPPED;
    if (!state->is_interpreted) {
        state->running++;
        const ph_run_outcome outcome = try_recording(r, own);
        state->running--;
        if (outcome != PH_UNRECORDABLE || state->running > 0)
            return outcome;
        state->is_interpreted = true;
    }
    add_call(r, own);
    return PH_RETURNED;
}

/* Only a function has two parameters. A template has one. */
ph_run_outcome ph_record_call(ph_recorder *r, uint32_t function, uint32_t first, uint32_t second)
{
    ph_machine *m = r->machine;
    const uint32_t stack = ph_stack_pointer(m);
    const call own = {function, first, second, stack,
                      (r->highest_write - (uint32_t)ph_min(stack, r->highest_write)) /
                          sizeof(ph_element)};
    if (!ph_machine_spend(m, own.argument_count))
        return PH_STOPPED;
    const ph_element *arguments = ph_machine_elements(m, stack, own.argument_count);
    const bool depends_on_input =
        ph_wasm_function_at(&m->module->wasm, function)->parameters == 2 && arguments &&
        has_symbol(arguments, own.argument_count) && ph_machine_elements(m, first, second);
    r->highest_write = 0;
    const ph_run_outcome outcome =
        depends_on_input ? record_function(r, &own) : ph_machine_call(m, function, first, second);
    r->highest_write = 0;
    return outcome;
}

static ph_status run(ph_recorder *r, ph_buffer *inputs, uint32_t *wires)
{
    ph_machine *m = r->machine;
    const ph_module *module = m->module;
    ph_error *error = &m->watchdog.job->error;
    PH_TRY(ph_buffer_create(&r->changes, MOST_CHANGES, sizeof(change), error));
    PH_TRY(ph_buffer_create(&r->functions, module->wasm.function_count, sizeof(function_state),
                            error));
    PH_TRY(ph_buffer_create(inputs, module->input_count, sizeof(ph_element), error));
    for (uint32_t i = 0; i < module->input_count; i++)
        ((ph_element *)inputs->data)[i] = ph_symbol_of(ph_graph_add(r->graph, PH_NODE_INPUT, 0, i));
    const ph_run_outcome outcome = ph_machine_run(m, inputs->data);
    if (outcome == PH_STOPPED)
        return m->status;
    if (may_be_wrong(r))
        return PH_INVALID;
    for (uint32_t i = 0; i < module->wire_count && outcome == PH_RETURNED; i++) {
        if (!ph_machine_spend(m, 1))
            return m->status;
        wires[i] = ph_graph_node_of(r->graph, ph_machine_wire(m, i));
    }
    return r->graph->is_full ? PH_OVER_BUDGET : outcome == PH_RETURNED ? PH_OK : PH_INVALID;
}

ph_status ph_record(ph_witness_graph *graph, uint32_t *wires, ph_machine *machine)
{
    ph_recorder recorder = {.machine = machine, .graph = graph, .guard = {.header = 1}};
    ph_buffer inputs = {0};
    machine->recorder = &recorder;
    const ph_status status = run(&recorder, &inputs, wires);
    machine->recorder = NULL;
    ph_buffer_free(&inputs);
    ph_buffer_free(&recorder.changes);
    ph_buffer_free(&recorder.functions);
    return status;
}

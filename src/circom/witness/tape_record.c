/* Records a graph, and turns it into a tape. */
#include "circom/witness/recorder.h"
#include "circom/witness/tape.h"

#include <stdlib.h>

/* A node, its slot and its step, or later its step and the final copy of that. */
enum { BYTES_PER_NODE = sizeof(ph_graph_node) + sizeof(uint32_t) + sizeof(ph_step) };
/* Its node, its place in the order of nodes, and its step with a copy. */
enum { BYTES_PER_WIRE = sizeof(uint32_t) + sizeof(uint64_t) + 2 * sizeof(ph_step) };

/* It goes from the last node to the first. A node gets its slot at its last use, which it meets
 * first, and frees it where it is computed. A node that has no slot by then is dead. */
typedef struct {
    const ph_witness_graph *graph;
    ph_buffer slots; /* Each node's, plus one. */
    ph_buffer free_slots;
    uint32_t free_count;
    uint32_t slot_count;
    ph_buffer outputs;          /* A node's index above a wire's, in order. */
    ph_buffer constant_numbers; /* Each constant's place among the live ones, plus one. */
    uint32_t constant_count;
    ph_buffer steps;
    ph_step *first_step;
} builder;

static uint64_t slot_of(builder *b, uint32_t node)
{
    uint32_t *slot = (uint32_t *)b->slots.data + node;
    if (*slot == 0)
        *slot =
            b->free_count > 0 ? ((uint32_t *)b->free_slots.data)[--b->free_count] : ++b->slot_count;
    return *slot - 1;
}

static void add_step(builder *b, unsigned kind, uint64_t first, uint64_t rest)
{
    *--b->first_step = kind | first << 7 | rest << (7 + PH_SLOT_BITS);
}

static uint64_t renumber_constant(builder *b, uint32_t index)
{
    uint32_t *number = (uint32_t *)b->constant_numbers.data + index;
    if (*number == 0)
        *number = ++b->constant_count;
    return *number - 1;
}

/* A step's result may share a slot with an operand. */
static void add_node(builder *b, uint32_t index)
{
    const ph_graph_node node = ((const ph_graph_node *)b->graph->nodes.data)[index];
    const uint32_t own = ((uint32_t *)b->slots.data)[index];
    if (ph_has_value(node.kind) && own == 0)
        return;
    if (own > 0)
        ((uint32_t *)b->free_slots.data)[b->free_count++] = own;
    const uint64_t result = own > 0 ? own - 1 : 0,
                   a = ph_uses_a(node.kind) ? slot_of(b, node.a) : 0;
    const uint64_t second = ph_is_b_a_node(node.kind)       ? slot_of(b, node.b)
                            : node.kind == PH_NODE_CONSTANT ? renumber_constant(b, node.b)
                                                            : node.b;
    if (ph_has_one_slot(node.kind))
        add_step(b, node.kind, own > 0 ? result : a, second);
    else
        add_step(b, node.kind, result, a | second << PH_SLOT_BITS);
}

static int compare_outputs(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Each wire is written as soon as it is computed, so that it keeps no slot. */
static ph_status add_steps(builder *b, const uint32_t *wires, size_t wire_count, ph_job *job)
{
    const ph_witness_graph *graph = b->graph;
    ph_error *error = &job->error;
    PH_TRY(ph_buffer_create(&b->slots, graph->node_count, sizeof(uint32_t), error));
    PH_TRY(ph_buffer_create(&b->free_slots, PH_MOST_SLOTS + 3, sizeof(uint32_t), error));
    PH_TRY(ph_buffer_create(&b->outputs, wire_count, sizeof(uint64_t), error));
    PH_TRY(ph_buffer_create(&b->constant_numbers, graph->constant_count, sizeof(uint32_t), error));
    PH_TRY(ph_buffer_create(&b->steps, graph->node_count + wire_count, sizeof(ph_step), error));
    b->first_step = (ph_step *)b->steps.data + graph->node_count + wire_count;
    uint64_t *outputs = b->outputs.data;
    for (size_t i = 0; i < wire_count; i++)
        outputs[i] = (uint64_t)wires[i] << 32 | i;
    qsort(outputs, wire_count, sizeof *outputs, compare_outputs);
    for (uint32_t node = graph->node_count; node-- > 0;) {
        for (; wire_count > 0 && outputs[wire_count - 1] >> 32 == node; wire_count--)
            add_step(b, PH_NODE_OUTPUT, slot_of(b, node), (uint32_t)outputs[wire_count - 1]);
        add_node(b, node);
        if (b->slot_count > PH_MOST_SLOTS)
            return PH_INVALID;
        if (node % (1 << 20) == 0)
            PH_TRY(ph_job_poll(job));
    }
    return PH_OK;
}

static ph_status copy_out(ph_witness_tape *tape, const builder *b, ph_error *error)
{
    const size_t size =
        (size_t)((uint8_t *)b->steps.data + b->steps.size - (uint8_t *)b->first_step);
    PH_TRY(ph_buffer_create(&tape->steps, size, 1, error));
    memcpy(tape->steps.data, b->first_step, size);
    PH_TRY(ph_buffer_create(&tape->constants, b->constant_count, sizeof(ph_element), error));
    const uint32_t *numbers = b->constant_numbers.data;
    for (uint32_t i = 0; i < b->graph->constant_count; i++) {
        if (numbers[i] > 0)
            ((ph_element *)tape->constants.data)[numbers[i] - 1] =
                ((const ph_element *)b->graph->constants.data)[i];
    }
    tape->slot_count = b->slot_count;
    return PH_OK;
}

static ph_status build(ph_witness_tape *tape, ph_witness_graph *graph, const uint32_t *wires,
                       size_t wire_count, ph_job *job)
{
    builder b = {.graph = graph};
    ph_status status = add_steps(&b, wires, wire_count, job);
    ph_buffer_free(&graph->nodes);
    ph_buffer_free(&b.slots);
    ph_buffer_free(&b.free_slots);
    ph_buffer_free(&b.outputs);
    if (status == PH_OK)
        status = copy_out(tape, &b, &job->error);
    ph_buffer_free(&b.constant_numbers);
    ph_buffer_free(&b.steps);
    return status;
}

static ph_status record_graph(ph_witness_graph *graph, ph_buffer *wires, const ph_module *module,
                              ph_run_settings settings, ph_job *job)
{
    ph_machine machine;
    settings.log = NULL;
    PH_TRY(ph_buffer_create(wires, module->wire_count, sizeof(uint32_t), &job->error));
    PH_TRY(ph_machine_create(&machine, module, settings,
                             ph_watchdog_start(module->name, settings.timeout, job)));
    const ph_status status = ph_record(graph, wires->data, &machine);
    ph_machine_destroy(&machine);
    return status;
}

ph_status ph_tape_record(ph_witness_tape *tape, const ph_module *module, ph_run_settings settings,
                         uint64_t most_bytes, ph_job *job)
{
    *tape = (ph_witness_tape){0};
    /* The builder's small arrays take less than the machine, which is gone by then. */
    const uint64_t fixed = ph_machine_bytes(module) + ph_recorder_bytes(module) +
                           ph_graph_fixed_bytes() +
                           ph_buffers_footprint((uint64_t)module->wire_count * BYTES_PER_WIRE, 5);
    if (most_bytes <= fixed)
        return PH_OVER_BUDGET;
    const uint32_t most_nodes =
        (uint32_t)ph_min((most_bytes - fixed) / BYTES_PER_NODE, PH_MOST_NODES);
    ph_witness_graph graph;
    ph_buffer wires = {0};
    PH_TRY(ph_graph_create(&graph, settings.field, most_nodes, &job->error));
    ph_status status = record_graph(&graph, &wires, module, settings, job);
    if (status == PH_OVER_BUDGET && (most_nodes == PH_MOST_NODES || graph.node_count < most_nodes))
        status = PH_INVALID;
    if (status == PH_OK)
        status = build(tape, &graph, wires.data, module->wire_count, job);
    if (status == PH_OK && !ph_tape_validate(tape, module))
        status = PH_INVALID;
    ph_buffer_free(&wires);
    ph_graph_destroy(&graph);
    if (status != PH_OK)
        ph_tape_free(tape);
    return status;
}

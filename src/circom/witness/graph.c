#include "circom/witness/graph.h"

/* A repeated expression is nearly always close to the first, and a small table stays in the cache.
 */
enum { RECENT_BITS = 16, CONSTANT_TABLE_BITS = 19 };
/* The table is at most half full, so only constants that were chosen to collide need more. */
enum { MOST_PROBES = 256 };

_Static_assert(1 << CONSTANT_TABLE_BITS >= 2 * PH_MOST_CONSTANTS, "see MOST_PROBES");

static size_t hash(uint64_t value, unsigned bits)
{
    return value * 0x9e3779b97f4a7c15 >> (64 - bits);
}

uint64_t ph_graph_fixed_bytes(void)
{
    return ph_buffer_footprint(sizeof(uint32_t) << RECENT_BITS) +
           ph_buffer_footprint(sizeof(uint32_t) << CONSTANT_TABLE_BITS) +
           ph_buffer_footprint(sizeof(ph_element) * PH_MOST_CONSTANTS);
}

static ph_status allocate(ph_witness_graph *graph, uint32_t most_nodes, ph_error *error)
{
    PH_TRY(ph_buffer_create(&graph->nodes, most_nodes, sizeof(ph_graph_node), error));
    PH_TRY(ph_buffer_create(&graph->recent, 1 << RECENT_BITS, sizeof(uint32_t), error));
    PH_TRY(ph_buffer_create(&graph->constants, PH_MOST_CONSTANTS, sizeof(ph_element), error));
    return ph_buffer_create(&graph->constant_table, 1 << CONSTANT_TABLE_BITS, sizeof(uint32_t),
                            error);
}

ph_status ph_graph_create(ph_witness_graph *graph, const ph_scalar_field *field,
                          uint32_t most_nodes, ph_error *error)
{
    *graph = (ph_witness_graph){.field = field};
    const ph_status status = allocate(graph, (uint32_t)ph_max(most_nodes, 1), error);
    if (status == PH_OK)
        ph_graph_node_of(graph, &(ph_element){0}); /* So index 0 is always a node with a value. */
    else
        ph_graph_destroy(graph);
    return status;
}

void ph_graph_destroy(ph_witness_graph *graph)
{
    ph_buffer_free(&graph->nodes);
    ph_buffer_free(&graph->recent);
    ph_buffer_free(&graph->constants);
    ph_buffer_free(&graph->constant_table);
}

static ph_graph_node *node_at(const ph_witness_graph *graph, uint32_t index)
{
    return (ph_graph_node *)graph->nodes.data + index;
}

uint32_t ph_graph_add(ph_witness_graph *graph, unsigned kind, uint32_t a, uint32_t b)
{
    const uint32_t mask = (1U << 28) - 1;
    if (graph->node_count == graph->nodes.size / sizeof(ph_graph_node) || b > mask) {
        graph->is_full = true;
        return 0;
    }
    *node_at(graph, graph->node_count) = (ph_graph_node){(uint8_t)kind, a & mask, b & mask};
    return graph->node_count++;
}

/* The recorder may drop its latest nodes, so an index from the table is checked before it is used.
 */
static uint32_t find_or_add(ph_witness_graph *graph, unsigned kind, uint32_t a, uint32_t b)
{
    uint32_t *recent = (uint32_t *)graph->recent.data +
                       hash((uint64_t)b << 36 | (uint64_t)a << 8 | kind, RECENT_BITS);
    const ph_graph_node *found = node_at(graph, *recent);
    if (*recent >= graph->node_count || found->kind != kind || found->a != a || found->b != b)
        *recent = ph_graph_add(graph, kind, a, b);
    return *recent;
}

/* A constant always has its Montgomery form, and is also small if it can be. */
static uint32_t index_constant(ph_witness_graph *graph, ph_element *value)
{
    const ph_mont_scalar form = ph_element_montgomery(graph->field, value);
    uint32_t *table = graph->constant_table.data;
    ph_element *constants = graph->constants.data;
    size_t place = hash(form.word[0] ^ form.word[3], CONSTANT_TABLE_BITS);
    for (unsigned probes = 0; table[place] && probes < MOST_PROBES; probes++) {
        const ph_mont_scalar other =
            ph_element_montgomery(graph->field, &constants[table[place] - 1]);
        if (ph_mont_equal(&form, &other))
            return table[place] - 1;
        place = (place + 1) % (1 << CONSTANT_TABLE_BITS);
    }
    if (table[place] || graph->constant_count == PH_MOST_CONSTANTS ||
        !ph_mont_are_reduced_var(graph->field, &form, 1)) {
        graph->is_full = true;
        return 0;
    }
    ph_element *constant = &constants[graph->constant_count];
    ph_scalar plain;
    graph->field->from_montgomery(&plain, &form);
    ph_element_set(graph->field, constant, &plain);
    ph_element_montgomery(graph->field, constant);
    table[place] = ++graph->constant_count;
    return graph->constant_count - 1;
}

/* A damaged module can write a symbol that names nothing. */
uint32_t ph_graph_node_of(ph_witness_graph *graph, ph_element *value)
{
    if (!ph_is_symbol(value))
        return find_or_add(graph, PH_NODE_CONSTANT, 0, index_constant(graph, value));
    const uint32_t index = (uint32_t)value->header;
    return index < graph->node_count && ph_has_value(node_at(graph, index)->kind) ? index : 0;
}

/* The value of a node that is a small constant, or else -1. */
static int64_t small_constant(const ph_witness_graph *graph, uint32_t index)
{
    const ph_graph_node *node = node_at(graph, index);
    const ph_element *constants = graph->constants.data;
    return node->kind == PH_NODE_CONSTANT && ph_is_small(&constants[node->b])
               ? ph_small_value(&constants[node->b])
               : -1;
}

/* Whether the product is x * (x - 1) for a bit x, as in the constraint that makes it one. */
static bool is_bit_constraint(const ph_witness_graph *graph, uint32_t x, uint32_t other)
{
    const ph_graph_node *difference = node_at(graph, other);
    return node_at(graph, x)->kind == PH_NODE_BIT && difference->kind == PH_SUB &&
           difference->a == x && small_constant(graph, difference->b) == 1;
}

/* Returns an operand that equals the result, or null. */
static const ph_element *find_identity(ph_operator op, const ph_element *a, const ph_element *b)
{
    static const ph_element ZERO = {0}, ONE = {.header = 1};
    const bool are_same = ph_is_symbol(a) && a->header == b->header;
    switch (op) {
    case PH_ADD:
        return ph_equals_small(a, 0) ? b : ph_equals_small(b, 0) ? a : NULL;
    case PH_SUB:
        return are_same ? &ZERO : ph_equals_small(b, 0) ? a : NULL;
    case PH_MUL:
        return ph_equals_small(a, 0) || ph_equals_small(b, 1)   ? a
               : ph_equals_small(b, 0) || ph_equals_small(a, 1) ? b
                                                                : NULL;
    case PH_EQUAL:
        return are_same ? &ONE : NULL;
    case PH_AND:
    case PH_WHEN:
        return ph_equals_small(a, 0) || ph_equals_small(b, 0) ? &ZERO : NULL;
    case PH_UNLESS:
        return ph_equals_small(b, 0) ? b : NULL;
    default:
        return NULL;
    }
}

static ph_element symbol_for(ph_witness_graph *graph, ph_operator op, uint32_t a, uint32_t b)
{
    if (op == PH_MUL && (is_bit_constraint(graph, a, b) || is_bit_constraint(graph, b, a)))
        return (ph_element){0};
    if (op == PH_BIT_AND && small_constant(graph, b) == 1) {
        const ph_graph_node shift = *node_at(graph, a);
        const int64_t count = shift.kind == PH_SHIFT_RIGHT ? small_constant(graph, shift.b) : -1;
        return ph_symbol_of(count >= 0 && count < 256
                                ? find_or_add(graph, PH_NODE_BIT, shift.a, (uint32_t)count)
                                : find_or_add(graph, PH_NODE_BIT, a, 0));
    }
    const bool swaps = (op == PH_ADD || op == PH_MUL || op == PH_EQUAL) && a > b;
    return ph_symbol_of(find_or_add(graph, op, swaps ? b : a, swaps ? a : b));
}

void ph_graph_apply(ph_witness_graph *graph, ph_operator op, ph_element *result, ph_element *a,
                    ph_element *b)
{
    if (!ph_is_symbol(a) && !ph_is_symbol(b)) {
        ph_apply(graph->field, op, result, a, b);
        return;
    }
    ph_element inverse = {.header = 1};
    if (op == PH_DIV && !ph_is_symbol(b)) {
        ph_apply(graph->field, PH_DIV, &inverse, &inverse, b);
        op = PH_MUL;
        b = &inverse;
    }
    const ph_element *same = find_identity(op, a, b);
    if (same) {
        ph_element_copy(result, same);
        return;
    }
    const uint32_t first = ph_graph_node_of(graph, a);
    *result = symbol_for(graph, op, first, ph_graph_node_of(graph, b));
}

void ph_graph_check(ph_witness_graph *graph, ph_element *value)
{
    if (!ph_is_symbol(value) && ph_is_true(value))
        return;
    const uint32_t index = ph_graph_node_of(graph, value);
    const ph_graph_node node = *node_at(graph, index);
    if (node.kind == PH_EQUAL)
        find_or_add(graph, PH_NODE_CHECK_EQUAL, node.a, node.b);
    else
        find_or_add(graph, PH_NODE_CHECK, index, 0);
}

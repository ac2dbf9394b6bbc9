/* What a circuit computes from its inputs, as a list of nodes in which each uses only earlier ones.
 *
 * While a circuit is recorded, a value that depends on the input is a symbol: an element that names
 * a node. An operator on a symbol adds a node, unless it can be simplified or was added recently.
 */
#ifndef PH_CIRCOM_WITNESS_GRAPH_H
#define PH_CIRCOM_WITNESS_GRAPH_H

#include "base/memory.h"
#include "circom/witness/element.h"

enum { PH_MOST_NODES = 1 << 25, PH_MOST_CONSTANTS = 1 << 18 };

/* Kinds below PH_OPERATOR_COUNT are operators, on the nodes a and b. Tapes hold these numbers. */
typedef enum {
    /* These have a value. */
    PH_NODE_BIT = PH_OPERATOR_COUNT, /* Bit b of the node a */
    PH_NODE_INPUT,                   /* Input b */
    PH_NODE_CONSTANT,                /* Constant b */
    PH_NODE_RESULT,                  /* Result b of the last call */

    /* These have an effect. */
    PH_NODE_CHECK,       /* Fails unless the node a is true. */
    PH_NODE_CHECK_EQUAL, /* Fails unless the nodes a and b are equal. */
    PH_NODE_OUTPUT,      /* The node a is wire b. Only tapes have it. */
    PH_NODE_BEGIN_CALL,  /* The next call has b results. */
    PH_NODE_ARGUMENT,    /* The node a: first the results' old values, and then the arguments. */
    PH_NODE_CALL,        /* Interprets function b, if the node a is true. */
} ph_graph_node_kind;

typedef struct {
    uint64_t kind : 8;
    uint64_t a : 28;
    uint64_t b : 28;
} ph_graph_node;

static inline bool ph_has_value(unsigned kind)
{
    return kind < PH_NODE_CHECK;
}

static inline bool ph_uses_a(unsigned kind)
{
    return kind <= PH_NODE_BIT || (kind >= PH_NODE_CHECK && kind != PH_NODE_BEGIN_CALL);
}

/* Whether b is the index of a node. For the other kinds it is a plain number. */
static inline bool ph_is_b_a_node(unsigned kind)
{
    return kind < PH_OPERATOR_COUNT || kind == PH_NODE_CHECK_EQUAL;
}

typedef struct {
    const ph_scalar_field *field;
    ph_buffer nodes;
    uint32_t node_count;
    ph_buffer recent; /* A node's index, at its hash. A newer node replaces an older one. */
    ph_buffer constants;
    uint32_t constant_count;
    ph_buffer constant_table; /* A constant's index plus one, at or after its hash. */
    /* Once a limit is reached, the functions below give wrong symbols, and the graph is useless. */
    bool is_full;
} ph_witness_graph;

/* The memory of a graph, beside its nodes. */
uint64_t ph_graph_fixed_bytes(void);

ph_status ph_graph_create(ph_witness_graph *graph, const ph_scalar_field *field,
                          uint32_t most_nodes, ph_error *error);
void ph_graph_destroy(ph_witness_graph *graph);

#define PH_SYMBOL (UINT64_MAX << 32)

static inline bool ph_is_symbol(const ph_element *element)
{
    return element->header >= PH_SYMBOL;
}

static inline ph_element ph_symbol_of(uint32_t node)
{
    return (ph_element){.header = PH_SYMBOL | node};
}

/* Adds a node as it is, and gives its index. */
uint32_t ph_graph_add(ph_witness_graph *graph, unsigned kind, uint32_t a, uint32_t b);

/* The node of a symbol, or of a constant with this value. */
uint32_t ph_graph_node_of(ph_witness_graph *graph, ph_element *value);

/* As ph_apply, but the operands and the result may be symbols. */
void ph_graph_apply(ph_witness_graph *graph, ph_operator op, ph_element *result, ph_element *a,
                    ph_element *b);

/* Makes the tape fail unless the value is true. */
void ph_graph_check(ph_witness_graph *graph, ph_element *value);

#endif

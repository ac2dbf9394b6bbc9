/* What gadgets are written against. The same calls count a circuit, record its rows or evaluate it.
 *
 * Gadgets return no status. The first failure sticks to the builder, which from then on only
 * counts. A circuit's rows must not depend on its values, which mean nothing unless it is being
 * evaluated. */
#ifndef PH_CIRCUIT_BUILDER_H
#define PH_CIRCUIT_BUILDER_H

#include "circuit/assignment.h"
#include "groth16/constraints.h"

enum { PH_WIRE_ONE = 0, PH_MOST_FIELD_BITS = 256, PH_ROWS_PER_STEP = 1 << 16 };

/* A wire that holds a bit, or its complement. The constants are wire one and its complement. */
typedef struct {
    uint32_t wire;
    bool is_negated;
    bool value; /* With the negation applied. */
} ph_boolean;

/* A wire that holds any element. */
typedef struct {
    uint32_t wire;
    ph_mont_scalar value;
} ph_number;

/* The linear combinations under construction: the next row's, and two that gather packed
 * equalities while other rows go by. */
typedef enum { PH_A, PH_B, PH_C, PH_PACKED_LEFT, PH_PACKED_RIGHT, PH_SIDE_COUNT } ph_side;

/* Evaluation keeps only its value, small + wide, and recording only its terms. */
typedef struct {
    int64_t small;
    bool is_wide;
    ph_mont_scalar wide;
    ph_buffer terms;
    size_t term_count;
} ph_combination;

typedef enum { PH_COUNTING, PH_RECORDING, PH_EVALUATING } ph_builder_mode;

typedef struct ph_template ph_template;
typedef struct ph_tape ph_tape;

typedef struct {
    ph_builder_mode mode;
    const ph_scalar_field *field;
    unsigned field_bits;
    ph_job *job;
    ph_status status;
    ph_circuit_size size; /* Of the whole circuit, except when counting. */
    ph_circuit_size used;
    ph_combination sides[PH_SIDE_COUNT];
    unsigned packed_bits;

    /* Recording. With masks of the wires seen in A and in B, the visitor does no more than mark
     * them, so it need not see the rows of a template. */
    ph_constraint_visitor *visitor;
    void *visitor_context;
    uint64_t *density[2];
    uint64_t first_row; /* The visitor sees only the rows from this one, up to `end_row`. */
    uint64_t end_row;

    /* Evaluating. */
    ph_assignment *assignment;
    bool is_unsatisfied;
    uint64_t unsatisfied_row;
    ph_mont_scalar powers_of_two[PH_MOST_FIELD_BITS];

    bool may_replay;
    ph_template *templates;
    ph_tape *tape; /* Where word gadgets note themselves, while a template is made. */
} ph_builder;

/* Does nothing if `status` is PH_OK. Otherwise the job holds the message. */
void ph_builder_note(ph_builder *builder, ph_status status);

#define ph_builder_fail(builder, code, ...)                                                        \
    ((builder)->status == PH_OK                                                                    \
         ? ph_builder_note((builder), ph_fail(&(builder)->job->error, (code), __VA_ARGS__))        \
         : (void)0)

static inline bool ph_has_values(const ph_builder *builder)
{
    return builder->mode == PH_EVALUATING;
}

/* Whether the visitor is to see any of the next `count` rows. */
static inline bool ph_visits_next_rows(const ph_builder *builder, uint64_t count)
{
    return builder->used.rows + count > builder->first_row && builder->used.rows < builder->end_row;
}

static inline uint64_t ph_next_wire(const ph_builder *builder)
{
    return builder->size.inputs + builder->used.private_wires;
}

/* Fails the builder unless it is counting, or the count left room for this much more. */
void ph_builder_need(ph_builder *builder, ph_circuit_size more);

/* New wires, with no constraint on them. */
ph_boolean ph_allocate_bit(ph_builder *builder, bool value);
ph_number ph_allocate_number(ph_builder *builder, const ph_mont_scalar *value);
ph_number ph_allocate_input(ph_builder *builder, const ph_mont_scalar *value);

/* Appends a row that is being evaluated to the side table. */
void ph_store_wide_row(ph_builder *builder, const ph_mont_scalar sides[3]);

#endif

/* A circuit's computation as straight-line code, with its loops and addresses already resolved.
 *
 * A tape is recorded on symbols, so it holds nothing of any input. Its steps are the live nodes of
 * a graph, and work on a small array of slots, each of which is reused once its value is dead. */
#ifndef PH_CIRCOM_WITNESS_TAPE_H
#define PH_CIRCOM_WITNESS_TAPE_H

#include "circom/witness/graph.h"
#include "circom/witness/machine.h"

enum { PH_SLOT_BITS = 19, PH_MOST_SLOTS = 1 << PH_SLOT_BITS };

/* A step has a node's kind in its low 7 bits, and then three fields of PH_SLOT_BITS. A step with
 * only one slot has it in the first field, and a number in the other two. Any other step has the
 * slots of its result and of a, and then b. */
typedef uint64_t ph_step;

static inline bool ph_has_one_slot(unsigned kind)
{
    return kind > PH_NODE_BIT && kind != PH_NODE_CHECK_EQUAL;
}

static inline unsigned ph_kind_of_step(ph_step step)
{
    return step & 0x7f;
}

static inline size_t ph_step_field(ph_step step, unsigned field)
{
    return step >> (7 + field * PH_SLOT_BITS) & (PH_MOST_SLOTS - 1);
}

static inline size_t ph_step_number(ph_step step)
{
    return step >> (7 + PH_SLOT_BITS);
}

/* All zero if the circuit has no tape. */
typedef struct {
    ph_buffer steps;
    ph_buffer constants; /* Elements. */
    uint32_t slot_count;
    bool has_calls;
} ph_witness_tape;

/* Allocates at most `most_bytes`. It gives PH_INVALID if the circuit can have no tape, and
 * PH_OVER_BUDGET if only that memory was too little, both with no message. */
ph_status ph_tape_record(ph_witness_tape *tape, const ph_module *module, ph_run_settings settings,
                         uint64_t most_bytes, ph_job *job);
void ph_tape_free(ph_witness_tape *tape);

/* Returns whether running a tape from elsewhere stays within its arrays. It sets `has_calls`. */
bool ph_tape_validate(ph_witness_tape *tape, const ph_module *module);

/* The memory that a tape holds, and the most that running it allocates. */
uint64_t ph_tape_bytes(const ph_witness_tape *tape);
uint64_t ph_tape_running_bytes(const ph_witness_tape *tape, const ph_module *module);

/* Sets the module's wires, which are zero before. If the circuit refuses the input, it gives
 * PH_INVALID with no message, since only the interpreter can say why. */
ph_status ph_tape_run(ph_scalar *wires, const ph_witness_tape *tape, const ph_module *module,
                      const ph_element *inputs, ph_run_settings settings, ph_job *job);

#endif

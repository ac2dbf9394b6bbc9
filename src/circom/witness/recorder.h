/* Runs a circuit once on symbols in place of inputs, and so records a graph of what it computes.
 *
 * Loops and addresses that do not depend on the input leave nothing in the graph. An `if` on a
 * symbol runs both ways, and selects between what they wrote. A way that fails becomes a check. A
 * function that loops, returns or indexes on a symbol becomes a call to the interpreter. If a
 * template does, the circuit has no graph.
 *
 * A graph does not follow what such a call, or any call within a way, leaves on the stack. So a
 * module that does not clear its variables has no graph either, if it makes those calls. A function
 * that returns a shorter array than its caller takes also copies from there, in every version. A
 * tape may then have other values after the array's end, and still applies every check to them. */
#ifndef PH_CIRCOM_WITNESS_RECORDER_H
#define PH_CIRCOM_WITNESS_RECORDER_H

#include "circom/witness/graph.h"
#include "circom/witness/machine.h"

/* The memory of a recording, beside the machine and the graph. */
uint64_t ph_recorder_bytes(const ph_module *module);

/* Sets `wires` to each wire's node. It gives PH_INVALID if the circuit has no graph, and
 * PH_OVER_BUDGET if the graph is too large, both with no message. */
ph_status ph_record(ph_witness_graph *graph, uint32_t *wires, ph_machine *machine);

/* The machine calls the rest. */

/* Fails if the recording cannot succeed any more. */
ph_status ph_recorder_poll(ph_recorder *recorder);

/* Comes before every write to memory, except to the stack pointer. */
void ph_record_write(ph_recorder *recorder, uint32_t address, uint32_t size);

void ph_record_operator(ph_recorder *recorder, ph_operator op, ph_element *result, ph_element *a,
                        ph_element *b);

/* `*position` is a jump on a symbol. With PH_RETURNED, it becomes the next instruction to run. */
ph_run_outcome ph_record_branch(ph_recorder *recorder, ph_frame frame,
                                const ph_instruction **position, const ph_element *tested);

/* Takes the place of ph_machine_call. */
ph_run_outcome ph_record_call(ph_recorder *recorder, uint32_t function, uint32_t first,
                              uint32_t second);

#endif

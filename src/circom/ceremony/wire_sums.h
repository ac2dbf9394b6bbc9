/* The points that an initial key has for its wires.
 *
 * A term of a constraint adds its coefficient times its row's Lagrange point to its wire's point.
 * The circuit and the .ptau are both read in the order of the rows, and only the sums are held. */
#ifndef PH_CIRCOM_CEREMONY_WIRE_SUMS_H
#define PH_CIRCOM_CEREMONY_WIRE_SUMS_H

#include "circom/ptau.h"
#include "circom/zkey_circuit.h"
#include "kernel/sparse.h"

typedef struct {
    const ph_zkey_circuit *circuit;
    const ph_ptau *ptau;
    ph_key_part part; /* Any but H. */
    uint32_t first;   /* Among the part's points. */
    uint32_t count;
} ph_point_run;

/* Completes the range's points in `sums`, which are new. It reads all the constraints. */
ph_status ph_sum_wires(ph_sparse *sums, const ph_point_run *range, ph_job *job);

/* The job's steps in that, and its memory beside the sums. */
uint64_t ph_sum_wires_steps(const ph_zkey_circuit *circuit, const ph_job *job);
uint64_t ph_sum_wires_bytes(const ph_job *job);

#endif

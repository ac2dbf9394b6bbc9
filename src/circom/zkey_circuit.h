/* What a .zkey takes straight from its circuit: its shape and its coefficients. */
#ifndef PH_CIRCOM_ZKEY_CIRCUIT_H
#define PH_CIRCOM_ZKEY_CIRCUIT_H

#include "circom/r1cs_pieces.h"
#include "circom/zkey_layout.h"

typedef struct {
    ph_r1cs_pieces pieces;
    ph_zkey_shape shape;
} ph_zkey_circuit;

/* Fails if no key can have so large a domain. */
ph_status ph_zkey_log_domain(unsigned *log_size, const ph_r1cs *r1cs, ph_error *error);

/* Reads the constraints once. Borrows `r1cs`. */
ph_status ph_zkey_circuit_open(ph_zkey_circuit *circuit, const ph_r1cs *r1cs, ph_job *job);
void ph_zkey_circuit_close(ph_zkey_circuit *circuit);
uint64_t ph_zkey_circuit_bytes(const ph_r1cs *r1cs, const ph_job *job);

/* Runs on any of the job's threads, one call at a time. */
typedef ph_status ph_byte_taker(void *context, const void *bytes, size_t size, ph_error *error);

/* Gives the records of the coefficients in order, in the phase "coefficients". */
ph_status ph_zkey_coefficients(const ph_zkey_circuit *circuit, ph_byte_taker *take, void *context,
                               ph_job *job);

#endif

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

/* Turns plain coefficients into the file's records. */
typedef struct {
    const ph_scalar_field *field;
    ph_mont_scalar factor; /* The file holds each coefficient times R^2. */
    uint8_t *next;
} ph_zkey_encoder;

ph_zkey_encoder ph_zkey_start_encoder(ph_curve_id curve, void *records);
void ph_zkey_encode(ph_zkey_encoder *e, uint32_t matrix, uint64_t row, uint32_t wire,
                    ph_scalar coefficient);

/* Runs on any of the job's threads, one call at a time. */
typedef ph_status ph_byte_taker(void *context, const void *bytes, size_t size, ph_error *error);

/* Gives the records of the coefficients in order, in the phase "coefficients". */
ph_status ph_zkey_coefficients(const ph_zkey_circuit *circuit, ph_byte_taker *take, void *context,
                               ph_job *job);

#endif

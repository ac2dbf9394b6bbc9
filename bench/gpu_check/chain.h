/* The circuit of examples/dense.c, x <- x * (x + i), with its key and witness in memory. */
#ifndef PH_BENCH_CHAIN_H
#define PH_BENCH_CHAIN_H

#include "groth16/prove.h"
#include "groth16/setup.h"

/* Only the first satisfies the circuit. The others skew the MSMs, and give sums to compare. */
typedef enum {
    CHAIN_DENSE,
    CHAIN_MOSTLY_BITS,
    CHAIN_ALL_EQUAL,
    CHAIN_SMALL_SIGNED,
    CHAIN_WITNESS_KINDS
} chain_witness;

extern const char *const CHAIN_WITNESS_NAMES[CHAIN_WITNESS_KINDS];

typedef struct {
    ph_buffer points;
    size_t point_bytes;
    uint64_t count;
} chain_array;

typedef struct {
    const ph_curve *curve;
    ph_qap qap;
    uint64_t steps;
    ph_key_constants constants;
    chain_array arrays[PH_PART_COUNT];
    ph_key_part writing;
    ph_buffer witness;
} chain;

/* With a dense witness. As in their files, circom's rows lack c and cannot seek, and bellperson's
 * have it and can. */
ph_status chain_create(chain *c, const ph_backend *cpu, unsigned log_size, ph_h_basis convention,
                       ph_job *job);
void chain_free(chain *c);

void chain_set_witness(chain *c, chain_witness kind);

/* Borrows the chain. Free the key with ph_proving_key_free. */
ph_status chain_open_key(ph_proving_key *key, const chain *c, const ph_backend *backend,
                         ph_job *job);

ph_status chain_prove(ph_proof *proof, const chain *c, const ph_proving_key *key, bool is_blinded,
                      ph_job *job);

#endif

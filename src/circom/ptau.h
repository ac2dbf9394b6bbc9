/* Powers of tau (.ptau). Opening reads the header and the contributions, and no power. */
#ifndef PH_CIRCOM_PTAU_H
#define PH_CIRCOM_PTAU_H

#include "circom/contribution.h"
#include "circom/point_hash.h"

/* The four runs of powers: tau^i in each group, and alpha and beta times tau^i in G1. */
typedef enum { PH_TAU_G1, PH_TAU_G2, PH_ALPHA_TAU, PH_BETA_TAU, PH_SERIES_COUNT } ph_series;

typedef enum { PH_TAU, PH_ALPHA, PH_BETA, PH_PTAU_SECRET_COUNT } ph_ptau_secret;

typedef struct {
    ph_point in_g1[PH_PTAU_SECRET_COUNT]; /* The secrets so far, times the generator. */
    ph_point tau_g2;
    ph_point beta_g2;
    ph_knowledge_proof proofs[PH_PTAU_SECRET_COUNT];
    /* The state of the response's BLAKE2b, before it took the proofs. */
    struct {
        uint8_t buffer[128];
        uint64_t chain[8];
        uint64_t compressed_bytes;
        uint64_t buffered_bytes;
        uint64_t unused;
    } response;
    ph_ceremony_hash next_challenge;
    ph_origin origin;
} ph_ptau_record;

/* All zero when closed. */
typedef struct {
    const ph_input *input;
    ph_curve_id curve;
    uint32_t power; /* Each series has 2^power points. PH_TAU_G1 has twice that, less one. */
    uint32_t ceremony_power; /* It is larger in a file that was cut from a larger one. */
    ph_point_section powers[PH_SERIES_COUNT];
    ph_point_section beta_g2;
    bool is_prepared;
    ph_point_section lagrange[PH_SERIES_COUNT]; /* Only if it is prepared. */
    struct {
        const ph_ptau_record *records;
        size_t count;
        ph_buffer memory;
    } history;
} ph_ptau;

/* Borrows the input. */
ph_status ph_ptau_open(ph_ptau *ptau, const ph_input *input, ph_error *error);
void ph_ptau_close(ph_ptau *ptau);

/* Fails unless the file is prepared, and serves a circuit or a key of this curve and domain. */
ph_status ph_ptau_require(const ph_ptau *ptau, const char *user, ph_curve_id curve,
                          unsigned log_size, ph_error *error);

/* Reads points of one of the file's sections, and fails unless they are on the curve. */
ph_status ph_ptau_read(const ph_ptau *ptau, const ph_point_section *points, void *out,
                       uint64_t first, size_t count, ph_error *error);

/* Null if the file records a secret contribution. */
const char *ph_ptau_warning(const ph_ptau *ptau);

/* For how many domains, of sizes 1, 2, 4 and so on, the file has a series in the Lagrange basis.
 * That of PH_TAU_G1 usually goes on to twice the largest domain, which H needs. */
static inline unsigned ph_ptau_basis_count(const ph_ptau *ptau, ph_series series)
{
    return ptau->is_prepared ? ph_bit_length(ph_point_section_source(&ptau->lagrange[series]).count)
                             : 0;
}

/* A series in the Lagrange basis of a domain. */
static inline ph_point_section ph_ptau_basis(const ph_ptau *ptau, ph_series series, uint64_t size)
{
    return ph_point_section_slice(ptau->lagrange[series], size - 1, size);
}

#endif

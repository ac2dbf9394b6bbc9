/* The layout of a Groth16 .zkey, shared by its readers and its writer. */
#ifndef PH_CIRCOM_ZKEY_LAYOUT_H
#define PH_CIRCOM_ZKEY_LAYOUT_H

#include "groth16/setup.h"

enum {
    PH_ZKEY_PROTOCOL = 1,
    PH_ZKEY_HEADER = 2,
    PH_ZKEY_INPUTS = 3,
    PH_ZKEY_COEFFICIENTS = 4,
    PH_ZKEY_A = 5, /* The other arrays follow, in the order of ph_key_part. */
    PH_ZKEY_CONTRIBUTIONS = 10,
};

enum { PH_ZKEY_VERSION = 1, PH_ZKEY_GROTH16 = 1, PH_ZKEY_CIRCUIT_HASH_BYTES = 64 };

/* The last section starts with the circuit's hash and the number of contributions. */
enum { PH_ZKEY_EMPTY_HISTORY_BYTES = PH_ZKEY_CIRCUIT_HASH_BYTES + sizeof(uint32_t) };

/* A coefficient's record: the matrix (0 for A, 1 for B), the row, and a term whose coefficient is
 * multiplied by R^2. There is no matrix C. */
enum { PH_ZKEY_TERM_OFFSET = 8, PH_ZKEY_RECORD_BYTES = PH_ZKEY_TERM_OFFSET + PH_TERM_BYTES };

typedef struct {
    ph_curve_id curve;
    uint32_t wire_count;
    uint32_t public_count;
    uint32_t domain_size;
    uint32_t coefficient_count;
} ph_zkey_shape;

/* The points that end the header, in their order there. */
static const struct {
    size_t offset; /* In ph_key_constants. */
    ph_group_id group;
    const char *name;
} PH_ZKEY_CONSTANTS[] = {
    {offsetof(ph_key_constants, alpha_g1), PH_G1, "alpha"},
    {offsetof(ph_key_constants, beta_g1), PH_G1, "beta in G1"},
    {offsetof(ph_key_constants, beta_g2), PH_G2, "beta in G2"},
    {offsetof(ph_key_constants, gamma_g2), PH_G2, "gamma"},
    {offsetof(ph_key_constants, delta_g1), PH_G1, "delta in G1"},
    {offsetof(ph_key_constants, delta_g2), PH_G2, "delta in G2"},
};

static inline const ph_point *ph_zkey_constant(const ph_key_constants *constants, size_t index)
{
    return (const ph_point *)((const uint8_t *)constants + PH_ZKEY_CONSTANTS[index].offset);
}

/* The domain's size is a 32-bit field. */
static inline unsigned ph_zkey_most_log_domain(ph_curve_id curve)
{
    return (unsigned)ph_min(ph_curves_portable[curve].two_adicity, 31);
}

static inline uint32_t ph_zkey_part_section(ph_key_part part)
{
    return part == PH_PART_INPUTS ? PH_ZKEY_INPUTS : PH_ZKEY_A + (uint32_t)part - PH_PART_A;
}

static inline uint64_t ph_zkey_part_count(const ph_zkey_shape *shape, ph_key_part part)
{
    const uint64_t inputs = (uint64_t)shape->public_count + 1;
    return part == PH_PART_INPUTS ? inputs
           : part == PH_PART_C    ? shape->wire_count - inputs
           : part == PH_PART_H    ? shape->domain_size
                                  : shape->wire_count;
}

static inline size_t ph_zkey_point_bytes(const ph_zkey_shape *shape, ph_group_id group)
{
    return ph_curves_portable[shape->curve].group[group]->point_bytes;
}

#endif

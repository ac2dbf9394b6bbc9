/* bellperson's files. A .vk is six points and then the inputs' array. A .params goes on with five
 * more arrays. Each array is a big-endian 32-bit count and uncompressed points. */
#ifndef PH_FILECOIN_COMMON_PARAMS_LAYOUT_H
#define PH_FILECOIN_COMMON_PARAMS_LAYOUT_H

#include "circuit/circuit.h"
#include "groth16/setup.h"

enum { PH_G1_BYTES = 96, PH_G2_BYTES = 192, PH_CONSTANT_BYTES = 3 * (PH_G1_BYTES + PH_G2_BYTES) };

static const struct {
    size_t offset;
    ph_group_id group;
} PH_PARAMS_CONSTANTS[] = {
    {offsetof(ph_key_constants, alpha_g1), PH_G1}, {offsetof(ph_key_constants, beta_g1), PH_G1},
    {offsetof(ph_key_constants, beta_g2), PH_G2},  {offsetof(ph_key_constants, gamma_g2), PH_G2},
    {offsetof(ph_key_constants, delta_g1), PH_G1}, {offsetof(ph_key_constants, delta_g2), PH_G2},
};

static const ph_key_part PH_PARAMS_ORDER[PH_PART_COUNT] = {
    PH_PART_INPUTS, PH_PART_H, PH_PART_C, PH_PART_A, PH_PART_B_IN_G1, PH_PART_B_IN_G2};

static inline size_t ph_params_point_bytes(ph_key_part part)
{
    return ph_key_part_group(part) == PH_G2 ? PH_G2_BYTES : PH_G1_BYTES;
}

static inline unsigned ph_params_log_domain(const ph_circuit *circuit)
{
    const ph_constraint_source source = ph_circuit_constraints(circuit);
    return ph_constraints_log_domain(&source);
}

/* A and B leave out the wires that do not appear in them, so only they need the density. */
static inline uint64_t ph_params_count(ph_key_part part, const ph_circuit *circuit,
                                       const ph_circuit_density *density)
{
    if (part == PH_PART_INPUTS || part == PH_PART_C)
        return part == PH_PART_C ? circuit->size.private_wires : circuit->size.inputs;
    if (part == PH_PART_H)
        return ph_power_of_two(ph_params_log_domain(circuit)) - 1;
    return density->of[part == PH_PART_A ? PH_A : PH_B].kept;
}

#endif

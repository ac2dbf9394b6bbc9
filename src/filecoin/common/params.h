/* Reads bellperson's .params and .vk. Points stay in the file until a proof needs them. */
#ifndef PH_FILECOIN_COMMON_PARAMS_H
#define PH_FILECOIN_COMMON_PARAMS_H

#include "base/file_kind.h"
#include "filecoin/common/params_layout.h"

typedef struct {
    const ph_input *input;
    const ph_group *group;
    const char *name;
    uint64_t offset;
    uint64_t count;
} ph_params_array;

/* All zero when closed. It points into itself, so it may not move. */
typedef struct {
    ph_proving_key key;
    ph_params_array arrays[PH_PART_COUNT];
    ph_circuit_density density;
} ph_params;

/* Whether the input starts as a .params and a .vk do. */
bool ph_is_bellperson_key(const ph_input *input);

/* As ph_identify_file, but it also knows the start that .params and .vk share. */
ph_status ph_identify_file_or_key(ph_file_identity *identity, const ph_input *input,
                                  ph_error *error);

/* Gives the size of the verifying key that starts either kind of file, and refuses a truncated one.
 * It reads only the first point and the arrays' counts. */
ph_status ph_params_measure(uint64_t *vk_bytes, const ph_input *input, ph_error *error);

/* Takes either kind of file. */
ph_status ph_vk_read(ph_verifying_key *key, const ph_input *input, const ph_backend *backend,
                     ph_job *job);

/* Whether more follows the verifying key that was read from the input. */
static inline bool ph_has_params(const ph_input *input, const ph_verifying_key *key)
{
    return input->size >
           PH_CONSTANT_BYTES + sizeof(uint32_t) + (key->public_count + 1) * PH_G1_BYTES;
}

/* Finds every array within a file whose verifying key has been read into params->key. */
ph_status ph_params_find_arrays(ph_params *params, const ph_input *input, ph_error *error);

/* Reads the verifying key, and finds every array within the file. Later bytes are ignored:
 * published parameters end in their ceremony's transcript. Borrows the input. */
ph_status ph_params_open(ph_params *params, const ph_input *input, const ph_backend *backend,
                         ph_job *job);

/* Whether the counts of inputs, private wires and rows are those of a counted circuit. */
bool ph_params_fit(const ph_params *params, const ph_circuit *circuit);

/* Completes params->key. The file does not say which wires have points, but the circuit does.
 * It reads a few points of each array, to find a download's holes before a proof does. */
ph_status ph_params_bind(ph_params *params, const ph_circuit *circuit, ph_job *job);

void ph_params_close(ph_params *params);

#endif

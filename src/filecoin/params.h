/* Reads bellperson's .params and .vk. Points stay in the file until a proof needs them. */
#ifndef PH_FILECOIN_PARAMS_H
#define PH_FILECOIN_PARAMS_H

#include "base/input.h"
#include "filecoin/params_layout.h"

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

/* Whether the input starts as both kinds of file do. */
bool ph_is_bellperson_key(const ph_input *input);

/* Takes either kind of file. Free the key even if this fails. */
ph_status ph_vk_read(ph_verifying_key *key, const ph_input *input, const ph_backend *backend,
                     ph_job *job);

/* Reads the verifying key, and finds every array within the file. Later bytes are ignored:
 * published parameters end in their ceremony's transcript. Borrows the input. Close even if this
 * fails. */
ph_status ph_params_open(ph_params *params, const ph_input *input, const ph_backend *backend,
                         ph_job *job);

/* Whether the counts of inputs, private wires and rows are those of a counted circuit. */
bool ph_params_fit(const ph_params *params, const ph_circuit *circuit);

/* Completes params->key. The file does not say which wires have points, but the circuit does. */
ph_status ph_params_bind(ph_params *params, const ph_circuit *circuit, ph_job *job);

void ph_params_close(ph_params *params);

#endif

/* circom's input JSON, which gives the value of each input signal. No message holds a value. */
#ifndef PH_CIRCOM_WITNESS_INPUTS_H
#define PH_CIRCOM_WITNESS_INPUTS_H

#include "circom/witness/element.h"
#include "circom/witness/module.h"

/* Gives the module's `input_count` elements. An input that is unknown, repeated, missing or of the
 * wrong length gives PH_BAD_INPUT. `symbols` may be null. It is a .sym, which names missing inputs.
 */
ph_status ph_read_inputs(ph_buffer *values, const ph_input *json, const ph_module *module,
                         const ph_input *symbols, const ph_scalar_field *field, ph_error *error);

/* The most that it allocates, for a file of this size. */
static inline uint64_t ph_inputs_bytes(const ph_module *module, uint64_t json_bytes)
{
    /* The text may be converted from UTF-16, and YAJL copies a string that has escapes. */
    return ph_buffers_footprint(module->input_count * (sizeof(ph_element) + 1) + 4 * json_bytes, 5);
}

#endif

/* Programs link this library with only Jansson and libsodium. These definitions take the place of
 * libproofhouse's, and so leave out Filecoin and input JSON, which need YAJL. */
#include "api/schemes.h"

#include "circom/scheme.h"
#include "circom/signals.h"
#include "circom/witness/inputs.h"

const ph_scheme *const ph_schemes[] = {&ph_circom_scheme, NULL};

static ph_status refuse_json(const ph_input *json, ph_error *error)
{
    return ph_fail(error, PH_BAD_INPUT, "%s is JSON, and this library takes only a witness (.wtns)",
                   json->name);
}

ph_status ph_quote_signals(int descriptor, const ph_input *body, const ph_scalar_field *field,
                           ph_error *error)
{
    (void)descriptor, (void)field;
    return refuse_json(body, error);
}

ph_status ph_read_inputs(ph_buffer *values, const ph_input *json, const ph_module *module,
                         const ph_input *symbols, const ph_scalar_field *field, ph_error *error)
{
    (void)values, (void)module, (void)symbols, (void)field;
    return refuse_json(json, error);
}

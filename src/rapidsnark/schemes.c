/* Programs link this library with only Jansson and libsodium. These two definitions take the place
 * of libproofhouse's, and so leave out Filecoin and input JSON, which need YAJL. */
#include "api/schemes.h"

#include "circom/scheme.h"
#include "circom/signals.h"

const ph_scheme *const ph_schemes[] = {&ph_circom_scheme, NULL};

ph_status ph_quote_signals(int descriptor, const ph_input *body, ph_error *error)
{
    (void)descriptor;
    return ph_fail(error, PH_BAD_INPUT, "%s is JSON, and this library takes only a witness (.wtns)",
                   body->name);
}

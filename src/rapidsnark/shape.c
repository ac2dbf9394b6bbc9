#include "rapidsnark/shape.h"

#include <stdlib.h>
#include <string.h>

static unsigned long long number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

proofhouse_status ph_rs_shape_read(ph_rs_shape *shape, proofhouse_context *context,
                                   proofhouse_input file, proofhouse_error *error)
{
    char *text = NULL;
    const proofhouse_status status = proofhouse_info(&text, context, file, error);
    if (status != PROOFHOUSE_OK)
        return status;
    *shape = (ph_rs_shape){
        .is_witness = strstr(text, "format: witness") != NULL,
        .is_bn254 = strstr(text, "\ncurve: BN254\n") != NULL,
        .wires = number_after(text, "\nwires: "),
        .public_signals = number_after(text, "\npublic signals: "),
    };
    proofhouse_free(text);
    return PROOFHOUSE_OK;
}

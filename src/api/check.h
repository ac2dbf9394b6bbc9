/* proofhouse_check, with what only the command may ask for. */
#ifndef PH_API_CHECK_H
#define PH_API_CHECK_H

#include <proofhouse/proofhouse.h>

#include <stdio.h>

typedef struct {
    FILE *out;           /* Where a failing constraint is printed, or null. */
    const char *symbols; /* The path of a .sym, or null. */
    bool shows_values;
    bool was_key; /* It is set to whether the file was a key. */
} ph_check_request;

proofhouse_status ph_check(proofhouse_context *context, proofhouse_input r1cs,
                           proofhouse_input wtns_or_zkey, ph_check_request *request,
                           const proofhouse_monitor *monitor, proofhouse_error *error);

#endif

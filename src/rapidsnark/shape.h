/* A file's counts, from proofhouse_info. Some of rapidsnark's sizes and codes depend on them. */
#ifndef PH_RAPIDSNARK_SHAPE_H
#define PH_RAPIDSNARK_SHAPE_H

#include <proofhouse/proofhouse.h>

/* What a kind of file lacks is zero. */
typedef struct {
    bool is_witness;
    bool is_bn254;
    unsigned long long wires;
    unsigned long long public_signals;
} ph_rs_shape;

/* `error` may be null. */
proofhouse_status ph_rs_shape_read(ph_rs_shape *shape, proofhouse_context *context,
                                   proofhouse_input file, proofhouse_error *error);

#endif

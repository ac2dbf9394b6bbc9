/* The quotient's transforms on a device. A vector is there already, or else stays in host memory
 * and passes through in chunks. */
#ifndef PH_GPU_NTT_H
#define PH_GPU_NTT_H

#include "gpu/flow.h"

/* It lasts as long as its flow. */
typedef struct {
    ph_flow *flow;
    unsigned log_size;
    unsigned log_low; /* As in kernels/ntt.cl. */
    ph_device_buffer tables;
    ph_device_buffer chunks[2]; /* Made on first use. */
} ph_device_ntt;

/* One of the two is set. */
typedef struct {
    ph_device_buffer on_device;
    ph_mont_scalar *on_host;
} ph_ntt_operand;

ph_device_ntt ph_device_ntt_create(ph_flow *flow, const ph_scalar_field *field, const ph_qap *qap);
uint64_t ph_device_ntt_table_bytes(unsigned log_size);

/* As in ph_transforms. */
void ph_device_ntt_shift(ph_device_ntt *ntt, ph_ntt_operand values);
void ph_device_ntt_invert(ph_device_ntt *ntt, ph_ntt_operand values);

#endif

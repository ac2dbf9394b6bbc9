/* The quotient's transforms on a device. The vector is either on the device, or in host memory
 * and streamed through the device in chunks. */
#ifndef PH_GPU_NTT_H
#define PH_GPU_NTT_H

#include "gpu/pipeline.h"

/* It needs no freeing: its buffers belong to the pipeline. */
typedef struct {
    ph_pipeline *pipeline;
    unsigned log_size;
    unsigned log_low; /* The low level of each table has 2^log_low powers. */
    ph_device_buffer tables;
    ph_device_buffer chunks[2]; /* For streaming. They are allocated on first use. */
} ph_device_ntt;

/* One of the two is set. */
typedef struct {
    ph_device_buffer on_device;
    ph_mont_scalar *on_host;
} ph_ntt_operand;

ph_device_ntt ph_device_ntt_create(ph_pipeline *pipeline, const ph_scalar_field *field,
                                   const ph_qap *qap);
uint64_t ph_device_ntt_table_bytes(unsigned log_size);

/* As in ph_transforms. */
void ph_device_ntt_shift(ph_device_ntt *ntt, ph_ntt_operand values);
void ph_device_ntt_invert(ph_device_ntt *ntt, ph_ntt_operand values);

#endif

/* Memory that one operation after another works in, so that its pages are faulted in and unmapped
 * only once. */
#ifndef PH_BASE_SCRATCH_H
#define PH_BASE_SCRATCH_H

#include "base/memory.h"

/* All zero when empty. */
typedef struct {
    ph_buffer buffer;
    /* If not zero, the memory is kept between operations, and has room for this much. Pages that
     * no operation touches take no memory. */
    size_t kept_bytes;
    ph_buffer vector; /* A finished proof's quotient, whose memory the next quotient takes over. */
} ph_scratch;

/* Makes the buffer at least `size` bytes. It is zeroed if there was none, and otherwise its
 * contents are undefined. */
ph_status ph_scratch_take(ph_scratch *scratch, size_t size, ph_error *error);

/* Ends an operation, and frees the memory unless it is to be kept. */
void ph_scratch_release(ph_scratch *scratch);

/* Frees all the memory, and stops keeping it. */
void ph_scratch_free(ph_scratch *scratch);

#endif

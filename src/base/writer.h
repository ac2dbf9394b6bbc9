/* Gathers small writes to an output. */
#ifndef PH_BASE_WRITER_H
#define PH_BASE_WRITER_H

#include "base/memory.h"
#include "base/output.h"

/* Start from {.output = output}. */
typedef struct {
    ph_output *output;
    ph_buffer pending;
    size_t pending_size;
} ph_writer;

ph_status ph_write(ph_writer *writer, const void *bytes, size_t size, ph_error *error);

/* Little-endian. The first keeps the low 32 bits. */
ph_status ph_write_u32(ph_writer *writer, uint64_t value, ph_error *error);
ph_status ph_write_u64(ph_writer *writer, uint64_t value, ph_error *error);

/* Writes what is pending if `status` is PH_OK, and frees the writer either way. */
ph_status ph_writer_end(ph_writer *writer, ph_status status, ph_error *error);

#endif

/* Bytes to read at any offset, from a file or from memory. Files are read, never mapped: their
 * pages stay out of our memory, and one that shrinks gives an error instead of a signal. */
#ifndef PH_BASE_INPUT_H
#define PH_BASE_INPUT_H

#include "base/memory.h"
#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

/* All zero when closed. */
typedef struct {
    char *name; /* For messages. */
    uint64_t size;
    const uint8_t *bytes; /* Null when reading from `descriptor`. */
    ph_buffer drained;
    int descriptor;
    bool has_descriptor;
} ph_input;

/* A pipe or a device is read to its end at once. */
ph_status ph_input_open(ph_input *input, const char *path, ph_error *error);

/* Reads a regular file through a copy of its descriptor. */
ph_status ph_input_share(ph_input *input, const char *name, int descriptor, ph_error *error);

/* Borrows `bytes` until the input is closed. */
ph_status ph_input_borrow(ph_input *input, const char *name, const void *bytes, size_t size,
                          ph_error *error);

/* Reads exactly `size` bytes. Threads may share an input. */
ph_status ph_input_read(const ph_input *input, void *out, uint64_t offset, size_t size,
                        ph_error *error);

/* Serves later reads of a file from a borrowed copy of all its bytes, which may begin while other
 * threads are reading. Null goes back to the file. */
void ph_input_use_copy(ph_input *input, const void *copy);

void ph_input_close(ph_input *input);

#endif

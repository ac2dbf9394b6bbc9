/* File descriptors that the process may have inherited. */
#ifndef PH_BASE_DESCRIPTOR_H
#define PH_BASE_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>

/* The number behind /dev/stdin, /dev/stdout, /dev/stderr, /dev/fd/N or /proc/self/fd/N; otherwise
 * -1. Duplicate it instead of opening the path, which fails for a socket or another user's pipe. */
int ph_named_descriptor(const char *path);

/* After a read (POLLIN) or a write (POLLOUT) has failed, tells from errno whether to try again. An
 * inherited descriptor may be non-blocking, so this first waits until it is ready. */
bool ph_should_retry(int descriptor, short event);

/* Writes all the bytes to a regular file. Returns an errno value. */
int ph_write_all(int descriptor, const void *bytes, size_t size);

#endif

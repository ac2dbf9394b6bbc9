/* Large working memory: zeroed, aligned to a cache line, and unreadable once freed. */
#ifndef PH_BASE_MEMORY_H
#define PH_BASE_MEMORY_H

#include "base/status.h"

#include <stddef.h>
#include <stdint.h>

enum { PH_CACHE_LINE = 64 };

/* All zero when empty. */
typedef struct {
    void *data;
    size_t size;
} ph_buffer;

/* Allocates count * item_size bytes, or fails if that overflows. */
ph_status ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t item_size, ph_error *error);

/* Grows the buffer to at least `size` bytes, keeping its contents. */
ph_status ph_buffer_reserve(ph_buffer *buffer, size_t size, ph_error *error);

/* The most resident memory that a buffer of this size takes. */
uint64_t ph_buffer_footprint(uint64_t size);
/* The same for `count` buffers whose sizes add up to this. */
uint64_t ph_buffers_footprint(uint64_t size, unsigned count);

/* Wipes or unmaps the memory, so a buffer may hold secrets. Accepts an empty buffer. */
void ph_buffer_free(ph_buffer *buffer);

/* Clears what finished calls left on this thread's stack. */
void ph_wipe_stack(void);

/* Cuts one allocation into arrays. With a null base it only adds up their sizes, so one function
 * can both state an operation's memory and lay it out. */
typedef struct {
    uint8_t *base;
    size_t used;
} ph_arena;

void *ph_arena_take(ph_arena *arena, size_t count, size_t item_size);

#define ph_fail_memory(error) ph_fail((error), PH_NO_MEMORY, "out of memory")

#endif

#include "base/memory.h"

#include "base/integer.h"
#include "base/text.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SMALL_PAGE ((size_t)4 << 10)
#define HUGE_PAGE ((size_t)2 << 20)
/* From here up, one huge page is quicker to fault in than the small pages it replaces. */
#define SMALLEST_MAPPING ((size_t)512 << 10)

static bool is_mapped(size_t size)
{
#ifdef PH_SANITIZED /* Sanitizers see overruns only on the heap. */
    (void)size;
    return false;
#else
    return size >= SMALLEST_MAPPING;
#endif
}

static void *map_huge_pages(size_t size)
{
    const size_t length = ph_round_up(size, HUGE_PAGE);
    uint8_t *region =
        mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region == MAP_FAILED)
        return NULL;
    const size_t head = -(uintptr_t)region % HUGE_PAGE;
    if (head > 0)
        munmap(region, head);
    munmap(region + head + length, HUGE_PAGE - head);
    /* A short tail stays in small pages, where only what is touched counts. */
    const size_t huge_length =
        size % HUGE_PAGE < SMALLEST_MAPPING ? size - size % HUGE_PAGE : length;
    madvise(region + head, huge_length, MADV_HUGEPAGE);
    return region + head;
}

static void *allocate(size_t size)
{
    if (is_mapped(size))
        return map_huge_pages(size);
    void *data = NULL;
    return posix_memalign(&data, PH_CACHE_LINE, ph_max(size, 1)) == 0 ? memset(data, 0, size)
                                                                      : NULL;
}

ph_status ph_buffer_create(ph_buffer *buffer, uint64_t count, size_t item_size, ph_error *error)
{
    *buffer = (ph_buffer){0};
    size_t size = 0;
    if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX)
        return ph_fail(error, PH_NO_MEMORY, "out of memory: %s items are too many",
                       PH_COUNT(count));
    void *data = allocate(size);
    if (!data)
        return ph_fail(error, PH_NO_MEMORY, "out of memory: could not get another %s",
                       ph_format_bytes(size).text);
    *buffer = (ph_buffer){data, size};
    return PH_OK;
}

ph_status ph_buffer_reserve(ph_buffer *buffer, size_t size, ph_error *error)
{
    if (buffer->data && size <= buffer->size)
        return PH_OK;
    ph_buffer larger;
    PH_TRY(ph_buffer_create(&larger, ph_max(size, 2 * buffer->size), 1, error));
    if (buffer->data)
        memcpy(larger.data, buffer->data, buffer->size);
    ph_buffer_free(buffer);
    *buffer = larger;
    return PH_OK;
}

uint64_t ph_buffer_footprint(uint64_t size)
{
    const bool ends_in_huge_page = size % HUGE_PAGE >= SMALLEST_MAPPING;
    return ph_round_up(size, ends_in_huge_page ? HUGE_PAGE : SMALL_PAGE);
}

uint64_t ph_buffers_footprint(uint64_t size, unsigned count)
{
    const uint64_t huge_tails = ph_min(count, size / SMALLEST_MAPPING);
    return size + huge_tails * (HUGE_PAGE - SMALLEST_MAPPING) + count * SMALL_PAGE;
}

void ph_buffer_free(ph_buffer *buffer)
{
    if (!buffer->data)
        return;
    if (is_mapped(buffer->size)) {
        munmap(buffer->data, ph_round_up(buffer->size, HUGE_PAGE));
    } else {
        explicit_bzero(buffer->data, buffer->size);
        free(buffer->data);
    }
    *buffer = (ph_buffer){0};
}

void ph_wipe_stack(void)
{
    enum { DEPTH = 32 << 10 };
    sodium_stackzero(DEPTH);
}

void *ph_arena_take(ph_arena *arena, size_t count, size_t item_size)
{
    void *array = arena->base ? arena->base + arena->used : NULL;
    arena->used += ph_round_up(count * item_size, PH_CACHE_LINE);
    return array;
}

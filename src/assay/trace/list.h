/* Growing arrays, and the order of their items. */
#ifndef AS_TRACE_LIST_H
#define AS_TRACE_LIST_H

#include "assay/support/alloc.h"

#include <stdint.h>
#include <stdlib.h>

/* Indices have 32 bits, since a trace has millions of spans. This one refers to nothing. */
#define AS_NONE UINT32_MAX

/* Start from all zeros, and free `at`. */
#define AS_LIST(type)                                                                              \
    struct {                                                                                       \
        type *at;                                                                                  \
        uint32_t count;                                                                            \
    }

/* The capacity is the least power of two that holds `count`. */
static inline void *as_make_room(void *items, uint32_t count, size_t item_size)
{
    return count & (count - 1) ? items : as_resize(items, 2 * (size_t)count, item_size);
}

#define AS_APPEND(list, ...)                                                                       \
    ((list).at = as_make_room((list).at, (list).count, sizeof *(list).at),                         \
     (list).at[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* Traces are often in order already, which is far cheaper to see than to make. */
static inline void as_sort(void *items, size_t count, size_t size,
                           int (*order)(const void *, const void *))
{
    size_t sorted = 1;
    while (sorted < count &&
           order((char *)items + (sorted - 1) * size, (char *)items + sorted * size) <= 0)
        sorted++;
    if (sorted < count)
        qsort(items, count, size, order);
}

#define AS_SORT(list, order) as_sort((list).at, (list).count, sizeof *(list).at, (order))

/* For comparison functions: -1, 0 or 1. */
#define AS_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif

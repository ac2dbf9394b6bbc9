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

#define AS_SORT(list, order)                                                                       \
    ((list).count > 1 ? qsort((list).at, (list).count, sizeof *(list).at, (order)) : (void)0)

/* For comparison functions: -1, 0 or 1. */
#define AS_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif

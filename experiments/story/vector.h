/* A linear combination as a growing vector of terms: on the heap, or with its first few terms
 * inline, or in a buffer that a pool recycles. */
#ifndef STORY_VECTOR_H
#define STORY_VECTOR_H

#include "field/scalar.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 4, POOL_SIZE = 8 };

typedef struct {
    uint64_t wire;
    ph_mont_scalar coefficient; /* In Montgomery form. */
} weighted_wire;

/* All zero when empty. */
typedef struct {
    weighted_wire *heap;
    size_t capacity;
    size_t count;
    weighted_wire inline_terms[USES_INLINE ? FIRST_CAPACITY : 1];
} vector;

static struct {
    weighted_wire *heap;
    size_t capacity;
} pool[POOL_SIZE];
static size_t pooled;

static inline weighted_wire *vector_terms(vector *v)
{
    return USES_INLINE && !v->heap ? v->inline_terms : v->heap;
}

static inline void vector_grow(vector *v)
{
    if (USES_POOL && !v->heap && pooled > 0) {
        v->heap = pool[--pooled].heap;
        v->capacity = pool[pooled].capacity;
        return;
    }
    const bool was_inline = USES_INLINE && !v->heap;
    v->capacity = ph_max(FIRST_CAPACITY, 2 * v->count);
    weighted_wire *larger = realloc(v->heap, v->capacity * sizeof(weighted_wire));
    if (!larger)
        abort();
    if (was_inline)
        memcpy(larger, v->inline_terms, sizeof v->inline_terms);
    v->heap = larger;
}

static inline void vector_push(vector *v, weighted_wire added)
{
    if (v->count == (USES_INLINE && !v->heap ? FIRST_CAPACITY : v->capacity))
        vector_grow(v);
    vector_terms(v)[v->count++] = added;
}

static inline void vector_release(vector *v)
{
    if (USES_POOL && v->heap && pooled < POOL_SIZE) {
        pool[pooled].heap = v->heap;
        pool[pooled++].capacity = v->capacity;
    } else {
        free(v->heap);
    }
    v->heap = NULL;
    v->capacity = v->count = 0;
}

#endif

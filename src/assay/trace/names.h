/* Numbers for texts: each distinct text gets the next, from zero. */
#ifndef AS_TRACE_NAMES_H
#define AS_TRACE_NAMES_H

#include "assay/trace/list.h"

typedef struct {
    uint32_t hash;
    uint32_t place; /* The number plus one, or zero in an empty slot. */
} as_name_slot;

/* Start from all zeros. */
typedef struct {
    AS_LIST(char *) texts;
    as_name_slot *slots;
    size_t slot_count;
} as_names;

/* Finds or adds a text. */
uint32_t as_number_name(as_names *names, const char *text);

/* AS_NONE if it was never added. */
uint32_t as_find_name(const as_names *names, const char *text);

void as_names_free(as_names *names);

#endif

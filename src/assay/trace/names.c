#include "assay/trace/names.h"

#include <string.h>

/* FNV-1a, folded so that the low bits depend on all of it. */
static size_t hash(const char *text)
{
    uint64_t state = 0xcbf29ce484222325;
    for (; *text; text++)
        state = (state ^ (unsigned char)*text) * 0x100000001b3;
    return (size_t)(state ^ state >> 32);
}

/* The slot that holds the text's number, or the empty one where it belongs. */
static uint32_t *find_slot(const as_names *names, const char *text)
{
    for (size_t i = hash(text);; i++) {
        uint32_t *slot = &names->slots[i & (names->slot_count - 1)];
        if (*slot == AS_NONE || strcmp(names->texts.at[*slot], text) == 0)
            return slot;
    }
}

static void grow(as_names *names)
{
    names->slot_count = names->slot_count ? 4 * names->slot_count : 64;
    names->slots = as_resize(names->slots, names->slot_count, sizeof *names->slots);
    memset(names->slots, 0xff, names->slot_count * sizeof *names->slots);
    for (uint32_t i = 0; i < names->texts.count; i++)
        *find_slot(names, names->texts.at[i]) = i;
}

uint32_t as_number_name(as_names *names, const char *text)
{
    if (names->texts.count >= names->slot_count / 2)
        grow(names);
    uint32_t *slot = find_slot(names, text);
    if (*slot == AS_NONE) {
        *slot = names->texts.count;
        AS_APPEND(names->texts, as_copy(text));
    }
    return *slot;
}

uint32_t as_find_name(const as_names *names, const char *text)
{
    return names->slots ? *find_slot(names, text) : AS_NONE;
}

void as_names_free(as_names *names)
{
    for (uint32_t i = 0; i < names->texts.count; i++)
        free(names->texts.at[i]);
    free(names->texts.at);
    free(names->slots);
    *names = (as_names){0};
}

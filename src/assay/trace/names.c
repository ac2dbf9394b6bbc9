#include "assay/trace/names.h"

#include <string.h>

/* FNV-1a, folded so that the low bits depend on all of it. */
static uint32_t hash_of(const char *text)
{
    uint64_t state = 0xcbf29ce484222325;
    for (; *text; text++)
        state = (state ^ (unsigned char)*text) * 0x100000001b3;
    return (uint32_t)(state ^ state >> 32);
}

/* The slot that holds the text, or the empty one where it belongs. A null text matches none. */
static as_name_slot *find_slot(const as_names *names, uint32_t hash, const char *text)
{
    for (size_t i = hash;; i++) {
        as_name_slot *slot = &names->slots[i & (names->slot_count - 1)];
        if (!slot->place ||
            (text && slot->hash == hash && strcmp(names->texts.at[slot->place - 1], text) == 0))
            return slot;
    }
}

static void grow(as_names *names)
{
    const as_names old = *names;
    names->slot_count = old.slot_count ? 2 * old.slot_count : 64;
    names->slots = as_allocate(names->slot_count, sizeof *names->slots);
    for (size_t i = 0; i < old.slot_count; i++) {
        if (old.slots[i].place)
            *find_slot(names, old.slots[i].hash, NULL) = old.slots[i];
    }
    free(old.slots);
}

uint32_t as_number_name(as_names *names, const char *text)
{
    if (names->texts.count >= names->slot_count / 2)
        grow(names);
    const uint32_t hash = hash_of(text);
    as_name_slot *slot = find_slot(names, hash, text);
    if (!slot->place) {
        AS_APPEND(names->texts, as_copy(text));
        *slot = (as_name_slot){hash, names->texts.count};
    }
    return slot->place - 1;
}

uint32_t as_find_name(const as_names *names, const char *text)
{
    const uint32_t place = names->slots ? find_slot(names, hash_of(text), text)->place : 0;
    return place ? place - 1 : AS_NONE;
}

void as_names_free(as_names *names)
{
    for (uint32_t i = 0; i < names->texts.count; i++)
        free(names->texts.at[i]);
    free(names->texts.at);
    free(names->slots);
    *names = (as_names){0};
}

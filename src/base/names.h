/* Tables that give a name to each value of an enumeration. */
#ifndef PH_BASE_NAMES_H
#define PH_BASE_NAMES_H

#include <string.h>

/* The index of `name` in `names`, or `count` if it is not there. */
static inline unsigned ph_find_name(const char *const *names, unsigned count, const char *name)
{
    unsigned index = 0;
    while (index < count && strcmp(names[index], name) != 0)
        index++;
    return index;
}

#endif

/* The names in a tree of folders at one moment, for finding those that are added later. */
#ifndef AS_MEASURE_LISTING_H
#define AS_MEASURE_LISTING_H

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    json_t *folders; /* Each path, with an object whose keys are all of that folder's names. */
    bool is_partial;
} as_listing;

/* Lists the top whatever its size, then subfolders, shallowest first, while the total stays within
 * `most` names. Enters no link, no other file system, and not the folder `skipped`. */
as_listing as_list_tree(const char *top, const char *skipped, size_t most);

/* Looks only in the folders that were listed, so that a partial listing gives no false find. */
unsigned as_count_new_entries(const as_listing *listing);

void as_listing_free(as_listing *listing);

#endif

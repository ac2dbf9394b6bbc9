/* Reads snarkjs's JSON as a stream, so that memory does not grow with the file.
 *
 * A document is a few small members and one long list, which is either the root or one member of
 * the root. Only the small members, and one item of the list at a time, become Jansson values.
 * Those values are cut down to a little more than a point needs: arrays keep four items and nest
 * twice, and objects are emptied. So whatever was not a point or a number is still not one.
 *
 * Messages give positions and never quote the document, which may be a secret passed by mistake. */
#ifndef PH_CIRCOM_JSON_SCAN_H
#define PH_CIRCOM_JSON_SCAN_H

#include "base/json.h"
#include "base/unicode.h"

typedef struct {
    const char *const *kept; /* The members whose values are wanted. */
    unsigned kept_count;
    const char *list; /* The member that is the long list, if the root is an object. */
    /* If this is set, an item that is an object is not emptied. It is visited once for each of its
     * members, holding only that one, and then once more with none. */
    bool splits_objects;
} ph_json_layout;

typedef struct {
    /* The long list is empty here, and a member that the layout does not name is null. */
    json_t *root;
    size_t list_length;
} ph_json_outline;

/* Checks the whole text. A repeated member of the root is refused. The caller frees `root`. */
ph_status ph_json_scan_outline(ph_json_outline *outline, const ph_text_input *text,
                               const ph_json_layout *layout, ph_error *error);

/* The item lasts only for the call. */
typedef ph_status ph_json_item_visitor(void *user, size_t index, const json_t *item,
                                       ph_error *error);

/* Reads the text again, and visits each item of the long list. `length` is the outline's. It fails
 * if the list no longer has that length, and never visits more items than that. */
ph_status ph_json_scan_list(const ph_text_input *text, const ph_json_layout *layout, size_t length,
                            ph_json_item_visitor *visit, void *user, ph_error *error);

#endif

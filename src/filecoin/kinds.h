/* The table of the kinds of Filecoin proof. */
#ifndef PH_FILECOIN_KINDS_H
#define PH_FILECOIN_KINDS_H

#include "filecoin/common/kind.h"

/* Ends with null. */
extern const ph_filecoin_kind *const ph_filecoin_kinds[];

/* Finds a kind by its name. */
ph_status ph_filecoin_kind_parse(const ph_filecoin_kind **kind, const char *name, ph_error *error);

/* The kind whose .params or .vk this is, by its name or its number of public inputs, or null. */
const ph_filecoin_kind *ph_filecoin_kind_of_key(const ph_input *file);

/* Finds the kind and the size whose key name is part of `path`, and returns whether there is one.
 */
bool ph_filecoin_key_named(const ph_filecoin_kind **kind, const ph_sector **sector,
                           const char *path);

#endif

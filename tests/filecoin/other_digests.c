/* The published parameters are too large for a test. Linked in place of their table, this takes the
 * digests of one key, PoRep's at 2 KiB, from the environment. */
#include "filecoin/published_table.h"

#include <stdlib.h>
#include <string.h>

const ph_published_key *ph_published_key_of(const char *kind, const char *sector)
{
    static ph_published_key key = {.kind = "porep", .sector = "2KiB"};
    key.params_digest = getenv("PARAMS_DIGEST");
    key.vk_digest = getenv("VK_DIGEST");
    return strcmp(kind, key.kind) == 0 && strcmp(sector, key.sector) == 0 ? &key : NULL;
}

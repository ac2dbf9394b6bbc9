#include "filecoin/post/kind.h"

#include "filecoin/post/circuit.h"
#include "filecoin/post/decode.h"

#include <inttypes.h>
#include <stdio.h>

static const char KEY_PREFIX[] = "v28-proof-of-spacetime-fallback-";

/* The name ends in the hash of this description, which must be exactly Filecoin's. */
static ph_status key_name(char **name, ph_post_shape shape, const ph_sector *sector,
                          ph_error *error)
{
    char description[160];
    snprintf(description, sizeof description,
             "FallbackPoSt::PublicParams{sector_size: %" PRIu64
             ", challenge_count: %u, sector_count: %" PRIu64 "}",
             ph_sector_bytes(sector), shape.paths_per_copy, ph_post_copies(shape, shape.sectors));
    return ph_filecoin_key_name(name, KEY_PREFIX, sector, "", description, error);
}

static unsigned partitions(const ph_sector *sector)
{
    (void)sector;
    return 1;
}

/* Each copy publishes its comm_r and its challenged nodes. */
static size_t input_count(ph_post_shape shape)
{
    return ph_post_copies(shape, shape.sectors) * (1 + shape.paths_per_copy);
}

/* The two kinds differ only in their shapes. */
#define DEFINE_KIND(id, its_title)                                                                 \
    static ph_status id##_key_name(char **name, const ph_sector *sector, ph_error *error)          \
    {                                                                                              \
        return key_name(name, ph_post_shape_of(&ph_##id##_kind, sector), sector, error);           \
    }                                                                                              \
    static size_t id##_input_count(const ph_sector *sector)                                        \
    {                                                                                              \
        return input_count(ph_post_shape_of(&ph_##id##_kind, sector));                             \
    }                                                                                              \
    static uint64_t id##_opened_bytes(const ph_sector *sector)                                     \
    {                                                                                              \
        return ph_post_bytes(ph_post_shape_of(&ph_##id##_kind, sector));                           \
    }                                                                                              \
    const ph_filecoin_kind ph_##id##_kind = {.name = #id,                                          \
                                             .title = (its_title),                                 \
                                             .key_prefix = KEY_PREFIX,                             \
                                             .key_name = id##_key_name,                            \
                                             .partitions = partitions,                             \
                                             .input_count = id##_input_count,                      \
                                             .decode = ph_post_decode,                             \
                                             .free_opened = ph_post_free,                          \
                                             .opened_bytes = id##_opened_bytes,                    \
                                             .circuit = ph_post_circuit,                           \
                                             .inputs = ph_post_inputs}

DEFINE_KIND(window, "WindowPoSt");
DEFINE_KIND(winning, "WinningPoSt");

/* A sector small enough to prove whole, yet with as many partitions as the largest. */
#include "filecoin/common/sector.h"

#define UNUSED {"unused", .index_bits = 9, .layers = 2, .challenges = 1, .partitions = 1}

const ph_sector ph_sectors[PH_SECTOR_COUNT] = {
    {"2KiB", .index_bits = 6, .layers = 2, .challenges = 1, .partitions = 10},
    UNUSED,
    UNUSED,
    UNUSED,
    UNUSED,
};

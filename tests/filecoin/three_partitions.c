/* Sectors small enough to prove whole, yet with several partitions. Only the first is used. */
#include "filecoin/sector.h"

#define SECTOR                                                                                     \
    {                                                                                              \
        "2KiB", .index_bits = 6, .layers = 2, .challenges = 1, .partitions = 3                     \
    }

const ph_sector ph_sectors[PH_SECTOR_COUNT] = {SECTOR, SECTOR, SECTOR, SECTOR, SECTOR};

/* Alone in its file, so that a test can link smaller sectors in its place. */
#include "filecoin/common/sector.h"

const ph_sector ph_sectors[PH_SECTOR_COUNT] = {
    {"2KiB", .index_bits = 6, .layers = 2, .challenges = 2, .partitions = 1},
    {"8MiB", .index_bits = 18, .layers = 2, .challenges = 2, .partitions = 1},
    {"512MiB", .index_bits = 24, .layers = 2, .challenges = 2, .partitions = 1},
    {"32GiB", .index_bits = 30, .layers = 11, .challenges = 18, .partitions = 10,
     .upper_levels = 1},
    {"64GiB", .index_bits = 31, .layers = 11, .challenges = 18, .partitions = 10,
     .upper_levels = 2},
};

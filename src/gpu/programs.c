#include "gpu/programs.h"

const ph_kernel_signature PH_KERNELS[PH_KERNEL_COUNT] = {
    [PH_CLEAR] = {"clear", 1, 1, 1},
    [PH_SORT_DIGITS] = {"sort_digits", 2, 4, 5},
    [PH_SORT_PATTERNS] = {"sort_patterns", 2, 4, 5},
    [PH_SCAN_TILES] = {"scan_tiles", 2, 2, 2},
    [PH_EXPAND_ROWS] = {"expand_rows", 3, 4, 2},
    [PH_PLACE_WIDE_ROWS] = {"place_wide_rows", 3, 4, 1},
    [PH_TRANSFORM] = {"transform", 1, 2, 8},
    [PH_MULTIPLY] = {"multiply", 1, 3, 1},
    [PH_COMBINE_ROWS] = {"combine_rows", 1, 3, 1},
    [PH_READ_COEFFICIENTS] = {"read_coefficients", 1, 4, 2},
    [PH_ACCUMULATE] = {"accumulate", 3, 6, 1},
    [PH_COLLECT] = {"collect", 3, 3, 2},
    [PH_FOLD_BUCKETS] = {"fold_buckets", 1, 1, 3},
    [PH_READ_SUMS] = {"read_sums", 1, 2, 2},
    [PH_ENTER_POINTS] = {"enter_points", 1, 1, 1},
    [PH_GATHER_POINTS] = {"gather_points", 1, 3, 2},
};

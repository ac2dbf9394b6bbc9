#include "gpu/programs.h"

const ph_kernel_signature PH_KERNELS[PH_KERNEL_COUNT] = {
    [PH_CLEAR] = {"clear", 1, 1},
    [PH_SORT_DIGITS] = {"sort_digits", 4, 5},
    [PH_SCAN_TILES] = {"scan_tiles", 2, 2},
    [PH_TRANSFORM] = {"transform", 2, 8},
    [PH_MULTIPLY] = {"multiply", 3, 1},
    [PH_COMBINE_ROWS] = {"combine_rows", 3, 1},
    [PH_READ_COEFFICIENTS] = {"read_coefficients", 3, 2},
    [PH_ACCUMULATE] = {"accumulate", 6, 1},
    [PH_COLLECT] = {"collect", 3, 2},
    [PH_FOLD_BUCKETS] = {"fold_buckets", 1, 3},
    [PH_READ_SUMS] = {"read_sums", 2, 2},
};

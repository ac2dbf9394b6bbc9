/* Numbers that the kernels and the host must agree on. It is part of each kernel's source. */
#ifndef PH_GPU_SHAPES_H
#define PH_GPU_SHAPES_H

#define PH_GROUP_THREADS 128

/* An NTT tile fills 32 KiB of shared memory, the least that OpenCL promises. */
#define PH_LOG_TILE 10
#define PH_MOST_LOG_TILE_ROWS 8

/* What one pass does to each tile, in this order. A split is part of an inverse transform, a turn
 * multiplies the coefficients by powers of the shift, and a merge is part of a forward transform.
 */
#define PH_PASS_SPLITS 1
#define PH_PASS_TURNS 2
#define PH_PASS_MERGES 4

/* The tables of powers. The last two include a constant factor. */
#define PH_POWERS_OF_INVERSE_ROOT 0
#define PH_POWERS_OF_ROOT 1
#define PH_POWERS_OF_SHIFT 2
#define PH_POWERS_OF_INVERSE_SHIFT 3
#define PH_POWER_TABLES 4

/* Windows cover a scalar of at most r/2, and one more bit for the carry. */
#define PH_COVERED_BITS 255
/* How many counts a thread adds up in a prefix sum. */
#define PH_SCAN_SPAN 16
/* How many sorted entries a thread adds, and how many leftovers. See kernels/buckets.cl. */
#define PH_ENTRY_SPAN 32
#define PH_LEFTOVER_SPAN 8

/* The shared pass takes a record of 32-bit words for every 32 wires: a mask of the wires that have
 * points, the index in the chunk of the first of those points, and then each witness's bits. */
#define PH_RECORD_WIRES 32
#define PH_RECORD_MASK 0
#define PH_RECORD_RANK 1
#define PH_RECORD_BITS 2

/* The 32-bit words in a ph_row_group, which has 64 rows, and in a ph_wide_row. */
#define PH_ROW_GROUP_WORDS 12
#define PH_WIDE_ROW_WORDS 26

#endif

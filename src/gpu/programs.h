/* The kernels in kernels/, and the programs that the build joins them into. */
#ifndef PH_GPU_PROGRAMS_H
#define PH_GPU_PROGRAMS_H

#include "curve/curve.h"
#include "gpu/shapes.h"

/* Each curve has one program for its scalar field, and then one for each group. */
enum {
    PH_PROGRAMS_PER_CURVE = 1 + PH_GROUP_COUNT,
    PH_PROGRAM_COUNT = PH_CURVE_COUNT * PH_PROGRAMS_PER_CURVE
};

typedef enum {
    PH_CLEAR,
    PH_SORT_DIGITS,
    PH_SORT_PATTERNS,
    PH_SCAN_TILES,
    PH_EXPAND_ROWS,
    PH_PLACE_WIDE_ROWS,
    PH_TRANSFORM,
    PH_MULTIPLY,
    PH_COMBINE_ROWS,
    PH_READ_COEFFICIENTS,
    PH_ACCUMULATE, /* This and the rest are in the groups' programs. */
    PH_COLLECT,
    PH_FOLD_BUCKETS,
    PH_READ_SUMS,
    PH_ENTER_POINTS,
    PH_GATHER_POINTS,
    PH_KERNEL_COUNT,
} ph_kernel_id;

enum { PH_MOST_KERNEL_BUFFERS = 6, PH_MOST_KERNEL_NUMBERS = 8 };

/* A kernel's arguments are buffers, and then 32-bit numbers. The buffers that it may write come
 * first, and it only reads the others. */
typedef struct {
    const char *name;
    unsigned written_count;
    unsigned buffer_count;
    unsigned number_count;
} ph_kernel_signature;

extern const ph_kernel_signature PH_KERNELS[PH_KERNEL_COUNT];

/* `group` matters only for the groups' kernels. */
static inline unsigned ph_program_of(ph_kernel_id kernel, ph_curve_id curve, ph_group_id group)
{
    return PH_PROGRAMS_PER_CURVE * curve + (kernel >= PH_ACCUMULATE ? 1U + group : 0U);
}

static inline bool ph_program_has(unsigned program, ph_kernel_id kernel)
{
    return (program % PH_PROGRAMS_PER_CURVE > 0) == (kernel >= PH_ACCUMULATE);
}

/* OpenCL C, and nvcc's fat binaries. Each exists if its driver was built. */
extern const char *const ph_opencl_programs[PH_PROGRAM_COUNT];
extern const char *const ph_cuda_programs[PH_PROGRAM_COUNT];

#endif

/* A block of an MSM's input, made ready for the windows to read. */
#ifndef PH_KERNEL_MSM_BLOCK_H
#define PH_KERNEL_MSM_BLOCK_H

#include "kernel/adder.h"
#include "kernel/cpu.h"
#include "kernel/msm_plan.h"

enum { PH_MSM_BLOCK = 1024, PH_MSM_PLANES = 8 };

typedef struct {
    ph_point_source points;
    ph_scalar_source scalars; /* As many as there are points. */
} ph_msm_input;

static inline uint64_t ph_msm_blocks_in(const ph_msm_input *input)
{
    return ph_divide_up(input->scalars.count, PH_MSM_BLOCK);
}

/* Zero scalars and points at infinity are gone. The rest are sorted longest scalar first, so that
 * each window reads a prefix. */
typedef struct {
    uint16_t reach[PH_MOST_WINDOWS]; /* The length of each window's prefix. */
    union {
        ph_scalar scalars[PH_MSM_BLOCK]; /* As read, in a block that is used as scratch. */
        /* From ph_prepare_digits, by 32 bits, so that a window reads only a quarter of them. The
         * padding puts a scalar's parts in different sets of the cache. */
        uint32_t planes[PH_MSM_PLANES][PH_MSM_BLOCK + PH_CACHE_LINE / sizeof(uint32_t)];
    };
    _Alignas(PH_CACHE_LINE) uint8_t points[];
} ph_msm_block;

static inline size_t ph_msm_block_bytes(const ph_affine_kernel *kernel)
{
    return sizeof(ph_msm_block) + PH_MSM_BLOCK * kernel->point_bytes;
}

typedef struct {
    const ph_affine_kernel *kernel;
    const ph_group *group;
    const ph_scalar *modulus;
    bool is_lean;
    ph_msm_plan plan;
    uint8_t windows_for_length[PH_LONGEST_FOLDED + 1];
} ph_msm_loader;

/* How many of an input's points one block takes. Splitting needs room for as many again. */
static inline size_t ph_msm_block_span(const ph_msm_plan *plan)
{
    return plan->splits ? PH_MSM_BLOCK / 2 : PH_MSM_BLOCK;
}

/* Reads the scalars of the block at `first` as they are, and returns how many it has. */
size_t ph_msm_block_read_scalars(ph_msm_block *raw, const ph_msm_input *input, uint64_t first);

/* Adds the lengths of the block at `first` to `counts`. `scratch` is as large as a block. */
void ph_msm_block_measure(ph_length_counts *counts, const ph_msm_input *input, uint64_t first,
                          const ph_scalar *modulus, ph_msm_block *scratch);

/* Chooses the plan, once the members before it are set. */
void ph_msm_loader_plan(ph_msm_loader *loader, const ph_length_counts *counts, unsigned threads);

/* Loads the block at `first`. Its points are not even read if all its scalars are zero. */
ph_status ph_msm_block_load(ph_msm_block *block, const ph_msm_loader *loader,
                            const ph_msm_input *input, uint64_t first, ph_msm_block *scratch,
                            ph_error *error);

/* Adds points `first` to `end`, as far as the window reaches, to the buckets of their digits in it.
 * `first` is a multiple of 4, and the window's buckets start at the adder's `first_bucket`. */
void ph_msm_block_add(ph_adder *adder, size_t first_bucket, const ph_msm_block *block,
                      const ph_msm_plan *plan, unsigned window, size_t first, size_t end);

#endif

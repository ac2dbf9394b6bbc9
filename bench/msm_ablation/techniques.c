/* Lanes and batches are changed through the table of kernels. For folding and sorting, this
 * compiles the product's msm_block.c again with two names redirected. It so defines everything that
 * that file does, and the linker never takes the library's copy. */
#include "techniques.h"

#include "backend/select.h"
#include "kernel/msm_block.h"

/* One vector, so that small batches leave no lane idle, and the two switches stay independent. */
enum { SMALL_BATCH = 4 };

static techniques chosen;
static const ph_affine_kernel *whole_batch_kernel;

static void plan_with_sorting(ph_msm_loader *loader, const ph_length_counts *counts,
                              unsigned threads);

/* An unfolded scalar of BN254 is no longer than a folded one of BLS12-381, so it fits. */
static inline bool fold_if_chosen(ph_scalar *scalar, const ph_scalar *modulus)
{
    return chosen.folds && ph_fold_scalar(scalar, modulus);
}

#define ph_fold_scalar fold_if_chosen
#define ph_msm_loader_plan plan_with_sorting
#include "kernel/msm_block.c" // NOLINT(bugprone-suspicious-include)
#undef ph_msm_loader_plan

/* If every scalar but zero claims all the windows, the sort leaves them in the order they came. */
void ph_msm_loader_plan(ph_msm_loader *loader, const ph_length_counts *counts, unsigned threads)
{
    plan_with_sorting(loader, counts, threads);
    if (!chosen.sorts)
        memset(loader->windows_for_length + 1, (int)loader->plan.window_count, PH_LONGEST_FOLDED);
}

static bool add_in_small_batches(ph_batch *batch, const ph_batch *next, void *scratch)
{
    (void)next;
    static ph_batch part;
    bool any_cancelled = false;
    for (size_t first = 0; first < batch->count; first += SMALL_BATCH) {
        part.count = ph_min(SMALL_BATCH, batch->count - first);
        for (size_t i = 0; i < part.count; i++) {
            part.sum[i] = batch->sum[first + i];
            part.addend[i] = batch->addend[first + i];
            part.negate[i] = batch->negate[first + i];
        }
        any_cancelled |= whole_batch_kernel->add(&part, NULL, scratch);
    }
    return any_cancelled;
}

ph_status choose_techniques(ph_cpu *cpu, techniques wanted, ph_error *error)
{
    static ph_affine_kernel kernel;
    ph_backend_choice backends;
    const bool has_lanes = ph_backend_select(&backends, "avx2", error) == PH_OK;
    if (wanted.uses_lanes && !has_lanes)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "this processor has no vector back end. Add --no-lanes.");
    if (!wanted.uses_lanes)
        PH_TRY(ph_backend_select(&backends, has_lanes ? "adx" : "auto", error));
    *cpu = *(const ph_cpu *)backends.on_curve[PH_BN254];
    chosen = wanted;
    whole_batch_kernel = cpu->affine[PH_G1];
    kernel = *whole_batch_kernel;
    if (!wanted.batches)
        kernel.add = add_in_small_batches;
    cpu->affine[PH_G1] = &kernel;
    return PH_OK;
}

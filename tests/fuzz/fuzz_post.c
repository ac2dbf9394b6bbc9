/* A PoSt's vanilla proofs are refused, or give public inputs that are in range and hold the true
 * challenges. The input is a byte each for registered_proof, partition_index and the number of
 * proofs, then the randomness, then the proofs, which share the rest equally. */
#include "curve/curve.h"
#include "filecoin/key.h"
#include "filecoin/post/kind.h"
#include "filecoin/post/post.h"
#include "filecoin/request_read.h"
#include "target.h"

enum { MOST_PROOFS = 3, HEADER_BYTES = 3 + PH_NODE_BYTES };

static void require_true_inputs(const ph_vanilla *vanilla, const ph_filecoin_request *request)
{
    const ph_post *post = vanilla->opened;
    const ph_post_sector *last = (ph_post_sector *)post->sectors.data + post->sector_count - 1;
    const ph_post_shape shape = ph_post_shape_of(vanilla->kind, vanilla->sector);
    const size_t count = vanilla->kind->input_count(vanilla->sector);
    ph_error error;
    ph_buffer buffer;
    REQUIRE(ph_partition_inputs(&buffer, &(ph_partition){vanilla, 0}, &error) == PH_OK);
    const ph_scalar *inputs = buffer.data;
    for (size_t i = 0; i < count; i++)
        REQUIRE(ph_scalar_is_reduced_var(ph_curves_portable[PH_BLS12_381].fr, &inputs[i]));
    REQUIRE(inputs[count - 1].word[0] ==
            ph_post_challenged_node(request, vanilla->sector, post->sector_count - 1, last->number,
                                    shape.challenges - 1));
    ph_buffer_free(&buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < HEADER_BYTES)
        return 0;
    ph_text proofs[MOST_PROOFS];
    ph_filecoin_request request = {.kind =
                                       data[0] < PH_WINDOW_V1 ? &ph_winning_kind : &ph_window_kind,
                                   .registered_proof = data[0],
                                   .partition_index = data[1],
                                   .randomness.is_given = true,
                                   .proofs = proofs,
                                   .proof_count = data[2] % (MOST_PROOFS + 1)};
    memcpy(request.randomness.bytes, data + 3, PH_NODE_BYTES);
    for (size_t i = 0; i < request.proof_count; i++) {
        const size_t share = (size - HEADER_BYTES) / request.proof_count;
        proofs[i] = (ph_text){data + HEADER_BYTES + i * share, share};
    }
    ph_job job = {0};
    ph_vanilla vanilla = {.kind = request.kind};
    if (fuzz_accepted(request.kind->decode(&vanilla, &request, &job), &job.error))
        require_true_inputs(&vanilla, &request);
    ph_vanilla_free(&vanilla);
    return 0;
}

/* A sector's vanilla proof is its number, comm_r, and a list with one item: the list of Merkle
 * proofs, comm_c and comm_r_last. */
#include "filecoin/post/decode.h"

#include "base/text.h"
#include "filecoin/common/bincode.h"
#include "filecoin/post/kind.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const ph_filecoin_request *request;
    const ph_sector *size;
    ph_post_shape shape;
    ph_post *post;
} decoder;

static ph_status read_header(decoder *d, ph_error *error)
{
    const ph_filecoin_request *request = d->request;
    const char *title = request->kind->title;
    const bool is_window = request->kind == &ph_window_kind;
    static const unsigned TYPES[] = {PH_WINNING_V1, PH_WINDOW_V1, PH_WINDOW_V1_2};
    PH_TRY(ph_request_sector(&d->size, request, TYPES + is_window, is_window ? 2 : 1, error));
    d->shape = ph_post_shape_of(request->kind, d->size);
    if (!request->randomness.is_given)
        return ph_fail(error, PH_BAD_INPUT, "a %s request needs its randomness", title);
    if (request->partition_index > (is_window ? UINT32_MAX : 0))
        return ph_fail(error, PH_BAD_INPUT, "partition_index is %s, but in a %s it must be %s",
                       PH_COUNT(request->partition_index), title, is_window ? "below 2^32" : "0");
    if (request->proof_count == 0 || request->proof_count > d->shape.sectors)
        return ph_fail(error, PH_BAD_INPUT,
                       "there are %s vanilla proofs, but one %s partition of %s sectors has %s%s",
                       PH_COUNT(request->proof_count), title, d->size->name,
                       is_window ? "1 to " : "", PH_COUNT(d->shape.sectors));
    return PH_OK;
}

static ph_status read_sector(ph_post_sector *sector, ph_merkle_proof *paths, const decoder *d,
                             const ph_text *text, ph_error *error)
{
    ph_bincode_reader reader = {.bytes = text->bytes, .size = text->size, .error = error};
    sector->number = ph_bincode_read_u64(&reader, "the sector's number");
    sector->comm_r = ph_bincode_read_scalar(&reader, "comm_r");
    ph_bincode_read_length(&reader, 1, "the list of sectors");
    ph_bincode_read_length(&reader, d->shape.challenges, "the list of Merkle proofs");
    for (unsigned i = 0; i < d->shape.challenges && reader.status == PH_OK; i++) {
        char name[32];
        snprintf(name, sizeof name, "challenge %u", i);
        ph_bincode_read_merkle_proof(&paths[i], &reader, d->size, PH_POSEIDON_TREE, name);
    }
    sector->comm_c = ph_bincode_read_scalar(&reader, "comm_c");
    sector->comm_r_last = ph_bincode_read_scalar(&reader, "comm_r_last");
    return ph_bincode_read_end(&reader);
}

static ph_status check_paths(const decoder *d, size_t position, const ph_post_sector *sector,
                             const ph_merkle_proof *paths, ph_error *error)
{
    for (unsigned i = 0; i < d->shape.challenges; i++) {
        const uint64_t node =
            ph_post_challenged_node(d->request, d->size, position, sector->number, i);
        if (paths[i].path.index != node)
            return ph_fail(error, PH_INVALID,
                           "sector %" PRIu64 ", challenge %u: the Merkle path does not start at "
                           "node %" PRIu64 ", which the network will challenge. Was it made for "
                           "this randomness%s?",
                           sector->number, i, node,
                           d->request->kind == &ph_window_kind
                               ? ", registered_proof and partition_index"
                               : "");
        if (!ph_scalar_equal(&paths[i].root, &sector->comm_r_last))
            return ph_fail(error, PH_INVALID,
                           "sector %" PRIu64 ", challenge %u: the root that the Merkle proof "
                           "states is not comm_r_last",
                           sector->number, i);
    }
    return PH_OK;
}

/* The network sorts the sectors, so a proof of them in another order would not verify. */
static ph_status decode_sector(const decoder *d, size_t position, ph_error *error)
{
    ph_post_sector *sector = (ph_post_sector *)d->post->sectors.data + position;
    ph_merkle_proof *paths =
        (ph_merkle_proof *)d->post->paths.data + position * d->shape.challenges;
    ph_status status = read_sector(sector, paths, d, &d->request->proofs[position], error);
    if (status == PH_OK && position > 0 && sector->number <= sector[-1].number)
        status = ph_fail(error, PH_BAD_INPUT,
                         "sector %" PRIu64 " comes after sector %" PRIu64
                         ", but the sectors must be in ascending order, each once",
                         sector->number, sector[-1].number);
    if (status == PH_OK)
        return check_paths(d, position, sector, paths, error);
    ph_error_prefix(error, "vanilla_proofs[%zu]: ", position);
    return status;
}

ph_status ph_post_decode(ph_vanilla *vanilla, const ph_filecoin_request *request, ph_job *job)
{
    decoder d = {.request = request};
    PH_TRY(read_header(&d, &job->error));
    PH_TRY(ph_post_create(&d.post, d.shape, request->proof_count, &job->error));
    for (size_t position = 0; position < request->proof_count; position++) {
        const ph_status status = decode_sector(&d, position, &job->error);
        if (status != PH_OK) {
            ph_post_free(d.post);
            return status;
        }
    }
    vanilla->sector = d.size;
    vanilla->opened = d.post;
    vanilla->caveat = NULL;
    return PH_OK;
}

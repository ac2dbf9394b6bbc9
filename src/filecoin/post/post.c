#include "filecoin/post/post.h"

#include "filecoin/post/kind.h"

#include <sodium.h>
#include <stdlib.h>

ph_post_shape ph_post_shape_of(const ph_filecoin_kind *kind, const ph_sector *sector)
{
    if (kind == &ph_winning_kind)
        return (ph_post_shape){1, PH_WINNING_CHALLENGES, 1};
    const uint64_t gibibytes = ph_sector_bytes(sector) >> 30;
    const unsigned sectors = gibibytes == 32 ? 2349 : gibibytes == 64 ? 2300 : 2;
    return (ph_post_shape){sectors, PH_WINDOW_CHALLENGES, PH_WINDOW_CHALLENGES};
}

ph_status ph_post_create(ph_post **out, ph_post_shape shape, size_t sector_count, ph_error *error)
{
    ph_post *post = calloc(1, sizeof *post);
    if (!post)
        return ph_fail_memory(error);
    post->sector_count = sector_count;
    ph_status status =
        ph_buffer_create(&post->sectors, sector_count, sizeof(ph_post_sector), error);
    if (status == PH_OK)
        status = ph_buffer_create(&post->paths, sector_count * shape.challenges,
                                  sizeof(ph_merkle_proof), error);
    if (status == PH_OK)
        *out = post;
    else
        ph_post_free(post);
    return status;
}

void ph_post_free(void *post)
{
    ph_buffer_free(&((ph_post *)post)->sectors);
    ph_buffer_free(&((ph_post *)post)->paths);
    free(post);
}

uint64_t ph_post_bytes(ph_post_shape shape)
{
    const uint64_t paths = (uint64_t)shape.sectors * shape.challenges;
    return sizeof(ph_post) + ph_buffer_footprint(shape.sectors * sizeof(ph_post_sector)) +
           ph_buffer_footprint(paths * sizeof(ph_merkle_proof));
}

/* The first version of WindowPoSt counts challenges across all sectors of all partitions. */
static uint64_t first_challenge(const ph_filecoin_request *request, const ph_sector *size,
                                size_t position)
{
    if (request->kind != &ph_window_kind || request->registered_proof >= PH_WINDOW_V1_2)
        return 0;
    const ph_post_shape shape = ph_post_shape_of(request->kind, size);
    return (request->partition_index * shape.sectors + position) * shape.challenges;
}

uint64_t ph_post_challenged_node(const ph_filecoin_request *request, const ph_sector *size,
                                 size_t position, uint64_t sector_number, unsigned challenge)
{
    struct {
        uint8_t randomness[32];
        uint64_t sector_number;
        uint64_t challenge;
    } message = {.sector_number = sector_number,
                 .challenge = first_challenge(request, size, position) + challenge};
    memcpy(message.randomness, request->randomness.bytes, sizeof message.randomness);
    message.randomness[31] &= 0x3f; /* The chain cuts its randomness to 254 bits. */
    uint64_t digest[crypto_hash_sha256_BYTES / sizeof(uint64_t)];
    crypto_hash_sha256((uint8_t *)digest, (const uint8_t *)&message, sizeof message);
    return digest[0] % ph_power_of_two(size->index_bits);
}

#include "filecoin/post/post.h"

#include "filecoin/post/kind.h"

#include <sodium.h>

ph_post_shape ph_post_shape_of(const ph_filecoin_kind *kind, const ph_sector *sector)
{
    if (kind == &ph_winning_kind)
        return (ph_post_shape){1, PH_WINNING_CHALLENGES, 1};
    const uint64_t gibibytes = ph_sector_bytes(sector) >> 30;
    const unsigned sectors = gibibytes == 32 ? 2349 : gibibytes == 64 ? 2300 : 2;
    return (ph_post_shape){sectors, PH_WINDOW_CHALLENGES, PH_WINDOW_CHALLENGES};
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

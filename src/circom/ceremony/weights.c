#include "circom/ceremony/weights.h"

#include "base/entropy.h"

#include <sodium.h>

enum { WEIGHT_BYTES = 16, PER_BLOCK = 4, PER_CALL = 256 };

ph_status ph_weights_draw(ph_weights *weights, ph_error *error)
{
    return ph_random_bytes(weights->key, sizeof weights->key, error);
}

static void read_weights(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    static const uint8_t nonce[crypto_stream_chacha20_NONCEBYTES];
    const ph_weights *weights = data;
    for (const uint64_t end = first + count; first < end;) {
        const uint64_t start = first - first % PER_BLOCK;
        const size_t length = ph_min(PER_CALL, end - start);
        uint8_t stream[PER_CALL * WEIGHT_BYTES] = {0};
        crypto_stream_chacha20_xor_ic(stream, stream, length * WEIGHT_BYTES, nonce,
                                      start / PER_BLOCK, weights->key);
        for (; first < start + length; first++) {
            const uint8_t *bytes = stream + (first - start) * WEIGHT_BYTES;
            *out++ = (ph_scalar){{ph_load_u64(bytes), ph_load_u64(bytes + sizeof(uint64_t))}};
        }
    }
}

ph_scalar_source ph_weights_source(const ph_weights *weights, uint64_t count)
{
    return (ph_scalar_source){.read = read_weights, .data = weights, .count = count};
}

#include "filecoin/porep/challenges.h"

#include "filecoin/porep/graph.h"

#include <sodium.h>

enum { MOST_SYNTHETIC_CHALLENGES = 1 << 18, STREAM_BLOCK_BYTES = 64 };

ph_scalar ph_replica_id(const ph_phase1 *phase1, uint64_t miner)
{
    struct {
        uint8_t prover_id[32]; /* The miner's id in LEB128, and then zeros. */
        uint64_t big_endian_number;
        uint8_t ticket[32];
        ph_scalar comm_d;
        ph_porep_id porep_id;
    } message = {.big_endian_number = __builtin_bswap64(phase1->seal.number),
                 .comm_d = phase1->comm_d,
                 .porep_id = ph_porep_id_of(phase1->sector, phase1->seal.version)};
    _Static_assert(sizeof message == 4 * 32 + 8, "the message has no padding");
    for (size_t i = 0; miner != 0; i++, miner >>= 7)
        message.prover_id[i] = (uint8_t)((miner & 0x7f) | (miner > 0x7f ? 0x80 : 0));
    memcpy(message.ticket, phase1->seal.ticket, sizeof message.ticket);
    return ph_truncated_sha256(&message, sizeof message);
}

static void draw_interactive(uint8_t draw[32], const ph_phase1 *phase1, uint32_t number)
{
    uint8_t message[2 * 32 + sizeof number];
    memcpy(message, &phase1->replica_id, 32);
    memcpy(message + 32, phase1->seal.seed, 32);
    memcpy(message + 64, &number, sizeof number);
    crypto_hash_sha256(draw, message, sizeof message);
}

/* Reads item `index` of a ChaCha20 stream, whose key comes from the tag, the replica id and 32 more
 * bytes. `size` divides the size of a block. */
static void read_stream(void *item, size_t size, uint64_t index, const char *tag,
                        const ph_scalar *replica_id, const void *more)
{
    static const uint8_t nonce[crypto_stream_chacha20_ietf_NONCEBYTES] = "synth-porep";
    uint8_t message[2 * 32];
    uint8_t key[crypto_stream_chacha20_ietf_KEYBYTES];
    uint8_t block[STREAM_BLOCK_BYTES] = {0};
    memcpy(message, replica_id, 32);
    memcpy(message + 32, more, 32);
    crypto_generichash_blake2b(key, sizeof key, message, sizeof message, (const uint8_t *)tag,
                               strlen(tag));
    const uint64_t offset = index * size;
    crypto_stream_chacha20_ietf_xor_ic(block, block, sizeof block, nonce,
                                       (uint32_t)(offset / sizeof block), key);
    memcpy(item, block + offset % sizeof block, size);
}

/* comm_r fixes a list of challenges, and the seed selects from it. */
static void draw_synthetic(uint8_t draw[32], const ph_phase1 *phase1, uint32_t number)
{
    const uint64_t listed =
        ph_min(ph_power_of_two(phase1->sector->index_bits), MOST_SYNTHETIC_CHALLENGES);
    uint32_t selection = 0;
    read_stream(&selection, sizeof selection, number, "filecoin.io|PoRep|1|Synthetic|1|Selection",
                &phase1->replica_id, phase1->seal.seed);
    read_stream(draw, 32, selection % listed, "filecoin.io|PoRep|1|Synthetic|1|Generation",
                &phase1->replica_id, &phase1->comm_r);
}

uint32_t ph_challenged_node(const ph_phase1 *phase1, uint32_t number)
{
    uint8_t draw[32]; /* A little-endian number. */
    if (phase1->seal.version == PH_SEAL_SYNTHETIC)
        draw_synthetic(draw, phase1, number);
    else
        draw_interactive(draw, phase1, number);
    const uint64_t choices = ph_power_of_two(phase1->sector->index_bits) - 1;
    uint64_t remainder = 0;
    for (size_t i = sizeof draw; i-- > 0;)
        remainder = (remainder << 8 | draw[i]) % choices;
    return (uint32_t)remainder + 1;
}

#include "filecoin/porep/graph.h"

#include <assert.h>
#include <sodium.h>

enum {
    SAMPLED_PARENTS = PH_DRG_PARENTS - 1, /* The other DRG parent is the node before. */
    EXPANDER_BITS = 3,
    CHACHA_WORDS = 16,
};

_Static_assert(PH_PARENTS - PH_DRG_PARENTS == 1 << EXPANDER_BITS, "eight expander parents");

ph_porep_id ph_porep_id_of(const ph_sector *sector, ph_seal_version version)
{
    return (ph_porep_id){{(uint8_t)(version * PH_SECTOR_COUNT + (sector - ph_sectors))}};
}

static void derive_key(void *key, size_t size, const char *tag, const ph_porep_id *id)
{
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, (const uint8_t *)tag, strlen(tag));
    crypto_hash_sha256_update(&state, id->bytes, sizeof id->bytes);
    crypto_hash_sha256_final(&state, digest);
    memcpy(key, digest, size);
}

ph_graph ph_graph_of(const ph_sector *sector, ph_seal_version version)
{
    const ph_porep_id id = ph_porep_id_of(sector, version);
    ph_graph graph = {.index_bits = sector->index_bits, .is_v1 = version == PH_SEAL_V1};
    derive_key(graph.drg_key, sizeof graph.drg_key, "Filecoin_DRSample", &id);
    derive_key(graph.feistel_keys, sizeof graph.feistel_keys, "Filecoin_Feistel", &id);
    return graph;
}

static uint32_t rotate_left(uint32_t word, unsigned bits)
{
    return word << bits | word >> (32 - bits);
}

static void quarter_round(uint32_t *x, size_t a, size_t b, size_t c, size_t d)
{
    static const unsigned rotations[2][2] = {{16, 12}, {8, 7}};
    for (size_t half = 0; half < 2; half++) {
        x[a] += x[b];
        x[d] = rotate_left(x[d] ^ x[a], rotations[half][0]);
        x[c] += x[d];
        x[b] = rotate_left(x[b] ^ x[c], rotations[half][1]);
    }
}

/* One block of ChaCha with eight rounds, which libsodium lacks. The node completes the key, and the
 * nonce is zero. */
static void chacha8_block(uint32_t block[CHACHA_WORDS], const ph_graph *graph, uint32_t node,
                          uint32_t counter)
{
    uint32_t start[CHACHA_WORDS] = {0x61707865, 0x3320646e,  0x79622d32,
                                    0x6b206574, [11] = node, counter};
    memcpy(start + 4, graph->drg_key, sizeof graph->drg_key);
    memcpy(block, start, sizeof start);
    for (size_t round = 0; round < 8; round++) {
        const size_t slant = round % 2; /* Even rounds mix columns, and odd ones diagonals. */
        for (size_t i = 0; i < 4; i++)
            quarter_round(block, i, 4 + (i + slant) % 4, 8 + (i + 2 * slant) % 4,
                          12 + (i + 3 * slant) % 4);
    }
    for (size_t i = 0; i < CHACHA_WORDS; i++)
        block[i] += start[i];
}

/* Bucket sampling, in a graph with five places for each node. The first draw picks a power of two,
 * and the second a distance between half of it and all of it. */
static uint32_t sample_parent(uint32_t node, uint64_t first_draw, uint64_t second_draw)
{
    const uint64_t place = (uint64_t)node * SAMPLED_PARENTS;
    const unsigned bucket_count = 1 + ph_bit_length((place - 1) / 2); /* log2, rounded up. */
    const unsigned bucket = 1 + (unsigned)(first_draw % bucket_count);
    const uint64_t farthest = ph_min(place, ph_power_of_two(bucket));
    const uint64_t nearest = ph_max(2, farthest / 2);
    assert(nearest <= farthest);
    // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): it assumes that the sum can wrap around.
    const uint64_t distance = nearest + second_draw % (farthest - nearest + 1);
    return (uint32_t)((place - distance) / SAMPLED_PARENTS);
}

static void find_drg_parents(uint32_t *parents, const ph_graph *graph, uint32_t node)
{
    if (node < 2) {
        memset(parents, 0, PH_DRG_PARENTS * sizeof *parents);
        return;
    }
    uint32_t stream[2 * CHACHA_WORDS];
    chacha8_block(stream, graph, node, 0);
    chacha8_block(stream + CHACHA_WORDS, graph, node, 1);
    uint32_t *sampled = graph->is_v1 ? parents : parents + 1;
    for (size_t i = 0; i < SAMPLED_PARENTS; i++)
        sampled[i] =
            sample_parent(node, ph_load_u64(&stream[4 * i]), ph_load_u64(&stream[4 * i + 2]));
    parents[graph->is_v1 ? SAMPLED_PARENTS : 0] = node - 1;
}

static uint64_t feistel_function(uint64_t half, uint64_t key)
{
    const uint64_t message[] = {__builtin_bswap64(half), __builtin_bswap64(key)};
    uint8_t digest[crypto_generichash_blake2b_BYTES_MAX];
    crypto_generichash_blake2b(digest, sizeof digest, (const uint8_t *)message, sizeof message,
                               NULL, 0);
    return __builtin_bswap64(ph_load_u64(digest));
}

/* Permutes the expander's edges. The Feistel network has an even number of bits, so it is applied
 * again while its result is too large. */
static uint64_t permute_edge(const ph_graph *graph, uint64_t edge)
{
    const unsigned edge_bits = graph->index_bits + EXPANDER_BITS;
    const unsigned half_bits = (edge_bits + 1) / 2;
    const uint64_t mask = ph_power_of_two(half_bits) - 1;
    do {
        for (size_t round = 0; round < PH_FEISTEL_ROUNDS; round++) {
            const uint64_t low = edge & mask;
            const uint64_t mixed =
                edge >> half_bits ^ feistel_function(low, graph->feistel_keys[round]);
            edge = low << half_bits | (mixed & mask);
        }
    } while (edge >> edge_bits != 0);
    return edge;
}

void ph_graph_parents(uint32_t parents[PH_PARENTS], const ph_graph *graph, uint32_t node)
{
    find_drg_parents(parents, graph, node);
    for (size_t i = 0; i < PH_PARENTS - PH_DRG_PARENTS; i++) {
        const uint64_t edge = permute_edge(graph, ((uint64_t)node << EXPANDER_BITS) + i);
        /* V1 keeps only 32 bits of an edge, which changes the graph from 32 GiB on. */
        parents[PH_DRG_PARENTS + i] =
            (uint32_t)((graph->is_v1 ? edge & UINT32_MAX : edge) >> EXPANDER_BITS);
    }
}

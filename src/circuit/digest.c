/* BLAKE2s-256 of the counts of inputs, private wires and rows, and then of each side: its count of
 * terms, and for each, I or A, its index among its kind, and its coefficient. All are big-endian.
 */
#include "circuit/digest.h"

#include <blake2.h>
#include <sodium.h>

enum { PENDING_BYTES = 16 << 10, LONGEST_ITEM = 1 + sizeof(uint64_t) + sizeof(ph_scalar) };

typedef struct {
    blake2s_state state;
    uint64_t inputs;
    uint8_t pending[PENDING_BYTES];
    size_t size;
} hasher;

static void make_room(hasher *h)
{
    if (h->size + LONGEST_ITEM > PENDING_BYTES) {
        blake2s_update(&h->state, h->pending, h->size);
        h->size = 0;
    }
}

static void put(hasher *h, uint64_t value)
{
    memcpy(h->pending + h->size, &(uint64_t){__builtin_bswap64(value)}, sizeof value);
    h->size += sizeof value;
}

static ph_status hash_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)row, (void)error;
    hasher *h = context;
    for (const ph_terms *side = sides; side < sides + 3; side++) {
        make_room(h);
        put(h, side->count);
        for (size_t i = 0; i < side->count; i++) {
            const uint32_t wire = ph_term_wire(side, i);
            const ph_scalar coefficient = ph_term_coefficient(side, i);
            make_room(h);
            h->pending[h->size++] = wire < h->inputs ? 'I' : 'A';
            put(h, wire < h->inputs ? wire : wire - h->inputs);
            for (size_t word = PH_SCALAR_WORDS; word-- > 0;)
                put(h, coefficient.word[word]);
        }
    }
    return PH_OK;
}

ph_status ph_constraints_digest(ph_digest *digest, const ph_constraint_source *source, ph_job *job)
{
    uint8_t bytes[BLAKE2S_OUTBYTES];
    hasher h = {.inputs = source->public_count + 1};
    blake2s_init(&h.state, sizeof bytes);
    put(&h, h.inputs);
    put(&h, source->wire_count - h.inputs);
    put(&h, source->constraint_count);
    PH_TRY(source->visit(source->data, hash_row, &h, job));
    blake2s_update(&h.state, h.pending, h.size);
    blake2s_final(&h.state, bytes, sizeof bytes);
    sodium_bin2hex(digest->hex, sizeof digest->hex, bytes, sizeof bytes);
    return PH_OK;
}

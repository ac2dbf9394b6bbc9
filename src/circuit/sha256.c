#include "circuit/sha256.h"

#include "circuit/template.h"
#include "generated/sha256.h"

enum { STATE_WORDS = 8, BLOCK_WORDS = 16, ROUNDS = 64, BLOCK_BITS = 512, LENGTH_BITS = 64 };

/* The XOR of three rotations, the last of which may be a shift. */
typedef struct {
    unsigned distances[3];
    bool ends_in_shift;
} sigma;

static ph_word apply_sigma(ph_builder *builder, const ph_word *x, sigma s)
{
    const ph_word first = ph_word_rotate(x, s.distances[0]);
    const ph_word second = ph_word_rotate(x, s.distances[1]);
    const ph_word third = (s.ends_in_shift ? ph_word_shift : ph_word_rotate)(x, s.distances[2]);
    const ph_word partial = ph_word_xor(builder, &first, &second);
    return ph_word_xor(builder, &partial, &third);
}

static void extend_schedule(ph_builder *builder, ph_word schedule[ROUNDS])
{
    for (size_t t = BLOCK_WORDS; t < ROUNDS; t++) {
        ph_word addends[4] = {schedule[t - 16], schedule[t - 7]};
        addends[2] = apply_sigma(builder, &schedule[t - 15], (sigma){{7, 18, 3}, true});
        addends[3] = apply_sigma(builder, &schedule[t - 2], (sigma){{17, 19, 10}, true});
        schedule[t] = ph_word_sum(builder, addends, PH_LENGTH(addends));
    }
}

/* The recent values of a or of e, newest first. The next is a sum that is left open until a round
 * needs it, so that the last one can merge with the final addition. */
typedef struct {
    ph_word recent[4];
    ph_word addends[PH_MOST_ADDENDS];
    size_t addend_count;
} chain;

static void add_to(chain *c, ph_word addend)
{
    c->addends[c->addend_count++] = addend;
}

static void close_sum(ph_builder *builder, chain *c)
{
    if (c->addend_count == 0)
        return;
    memmove(&c->recent[1], &c->recent[0], 3 * sizeof(ph_word));
    c->recent[0] = ph_word_sum(builder, c->addends, c->addend_count);
    c->addend_count = 0;
}

static void run_round(ph_builder *builder, chain *a, chain *e, const ph_word *word, uint32_t key)
{
    close_sum(builder, e);
    add_to(e, apply_sigma(builder, &e->recent[0], (sigma){{6, 11, 25}, false}));
    add_to(e, ph_word_choice(builder, &e->recent[0], &e->recent[1], &e->recent[2]));
    add_to(e, e->recent[3]);
    add_to(e, ph_word_constant(key));
    add_to(e, *word);

    close_sum(builder, a);
    for (size_t i = 0; i < e->addend_count; i++)
        add_to(a, e->addends[i]);
    add_to(a, apply_sigma(builder, &a->recent[0], (sigma){{2, 13, 22}, false}));
    add_to(a, ph_word_majority(builder, &a->recent[0], &a->recent[1], &a->recent[2]));
    add_to(e, a->recent[3]);
}

static void feed_forward(ph_builder *builder, ph_word outputs[4], chain *c, const ph_word before[4])
{
    add_to(c, before[0]);
    outputs[0] = ph_word_sum(builder, c->addends, c->addend_count);
    for (size_t i = 1; i < 4; i++)
        outputs[i] = ph_word_sum(builder, (ph_word[]){before[i], c->recent[i - 1]}, 2);
}

/* The inputs are the state and then the block. */
static void compress(ph_builder *builder, ph_word *outputs, const ph_word *inputs)
{
    static const uint32_t keys[ROUNDS] = SHA256_KEYS_INIT;
    ph_word schedule[ROUNDS];
    memcpy(schedule, inputs + STATE_WORDS, BLOCK_WORDS * sizeof(ph_word));
    extend_schedule(builder, schedule);
    chain a = {.recent = {inputs[0], inputs[1], inputs[2], inputs[3]}};
    chain e = {.recent = {inputs[4], inputs[5], inputs[6], inputs[7]}};
    for (size_t t = 0; t < ROUNDS; t++)
        run_round(builder, &a, &e, &schedule[t], keys[t]);
    feed_forward(builder, outputs, &a, inputs);
    feed_forward(builder, outputs + 4, &e, inputs + 4);
}

static ph_boolean *bit_of(ph_word *words, size_t position)
{
    return &words[position / PH_WORD_BITS].bits[PH_WORD_BITS - 1 - position % PH_WORD_BITS];
}

void ph_sha256(ph_builder *builder, ph_boolean digest[PH_SHA256_BITS], const ph_boolean *message,
               size_t bit_count)
{
    static const ph_block compression = {compress, STATE_WORDS + BLOCK_WORDS, STATE_WORDS};
    static const uint32_t initial[STATE_WORDS] = SHA256_INITIAL_INIT;
    ph_word state[STATE_WORDS];
    ph_word inputs[STATE_WORDS + BLOCK_WORDS] = {0};
    for (size_t i = 0; i < STATE_WORDS; i++)
        state[i] = ph_word_constant(initial[i]);
    const size_t end = ph_round_up(bit_count + 1 + LENGTH_BITS, BLOCK_BITS);
    for (size_t first = 0; first < end; first += BLOCK_BITS) {
        memcpy(inputs, state, sizeof state);
        for (size_t i = first; i < first + BLOCK_BITS; i++) {
            const bool is_length_bit = end - i <= LENGTH_BITS && bit_count >> (end - 1 - i) & 1;
            *bit_of(inputs + STATE_WORDS, i - first) =
                i < bit_count ? message[i] : ph_constant(i == bit_count || is_length_bit);
        }
        ph_run_block(builder, &compression, state, inputs);
    }
    for (size_t i = 0; i < PH_SHA256_BITS; i++)
        digest[i] = *bit_of(state, i);
}

static void reverse_each_byte(ph_boolean *out, const ph_boolean *bits)
{
    for (size_t i = 0; i < PH_SHA256_BITS; i++)
        out[i] = bits[i ^ 7];
}

void ph_unpack_bytes(ph_builder *builder, ph_boolean bits[PH_SHA256_BITS], const ph_number *x)
{
    ph_boolean lowest_first[PH_MOST_FIELD_BITS];
    ph_unpack(builder, lowest_first, x);
    reverse_each_byte(bits, lowest_first);
}

ph_number ph_sha256_number(ph_builder *builder, const ph_boolean *message, size_t bit_count)
{
    ph_boolean digest[PH_SHA256_BITS];
    ph_boolean lowest_first[PH_SHA256_BITS];
    ph_sha256(builder, digest, message, bit_count);
    reverse_each_byte(lowest_first, digest);
    return ph_pack(builder, lowest_first, builder->field_bits - 1);
}

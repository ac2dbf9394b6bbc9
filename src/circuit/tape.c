#include "circuit/tape.h"

typedef struct {
    uint32_t slot;
    uint32_t rotation;
    ph_word_shape shape;
} operand;

typedef struct {
    ph_step_kind kind;
    uint8_t operand_count;
    uint8_t wires;
    uint8_t rows; /* For a sum, one more than its wires if it flushed the packed equalities. */
    operand operands[PH_MOST_ADDENDS];
} step;

ph_word_shape ph_shape_of(const ph_word *x)
{
    ph_word_shape shape = {0, 0};
    for (unsigned i = 0; i < PH_WORD_BITS; i++) {
        shape.variable |= (uint32_t)!ph_is_constant(x->bits[i]) << i;
        shape.negated |= (uint32_t)x->bits[i].is_negated << i;
    }
    return shape;
}

static bool is_plain(const operand *x)
{
    return x->shape.variable == UINT32_MAX && x->shape.negated == 0;
}

/* Choice and majority play on plain words, of which the third may be a constant. SHA-256 needs no
 * more, as its state is whole sums and whole constants. */
static bool is_playable(const step *s)
{
    if (s->kind == PH_STEP_XOR || s->kind == PH_STEP_SUM || s->rows == 0)
        return true;
    return is_plain(&s->operands[0]) && is_plain(&s->operands[1]) &&
           (is_plain(&s->operands[2]) || s->operands[2].shape.variable == 0);
}

uint32_t ph_tape_add(ph_builder *builder, ph_step_kind kind, const ph_word *operands, size_t count)
{
    ph_tape *tape = builder->tape;
    step s = {
        .kind = kind,
        .operand_count = (uint8_t)count,
        .wires = (uint8_t)(builder->used.private_wires - tape->noted.private_wires),
        .rows = (uint8_t)(builder->used.rows - tape->noted.rows),
    };
    for (size_t i = 0; i < count; i++)
        s.operands[i] =
            (operand){operands[i].slot, operands[i].rotation, ph_shape_of(&operands[i])};
    tape->noted = builder->used;
    tape->is_unplayable |= !is_playable(&s);
    if (builder->status == PH_OK)
        ph_builder_note(builder, ph_buffer_reserve(&tape->steps, (tape->step_count + 1) * sizeof s,
                                                   &builder->job->error));
    if (builder->status == PH_OK)
        ((step *)tape->steps.data)[tape->step_count++] = s;
    return tape->slot_count++;
}

typedef struct {
    ph_builder *builder;
    uint64_t *bits;
    ph_row_group *groups;
    uint64_t wire;
    uint64_t row;
    uint64_t packed[PH_SCALAR_WORDS + 1];
    unsigned packed_bits;
} player;

/* Every gadget here makes one row for each wire. */
PH_INLINE void emit(player *p, unsigned count, uint64_t wires, ph_row_group rows)
{
    ph_append_bits(p->bits, p->wire, wires);
    ph_append_rows(p->groups, p->row, &rows);
    p->wire += count;
    p->row += count;
}

/* Gathers the bits that `mask` selects into the lowest places. */
static uint32_t compress(uint32_t value, uint32_t mask)
{
    value &= mask;
    for (uint32_t holes = ~mask & (UINT32_MAX >> __builtin_clz(mask)); holes != 0;) {
        const uint32_t below = (1U << (31 - __builtin_clz(holes))) - 1;
        value = (value & below) | (value >> 1 & ~below);
        holes &= below;
    }
    return value;
}

/* Puts the bits of `even` in the even places, and those of `odd` in between. */
PH_INLINE uint64_t interleave(uint32_t even, uint32_t odd)
{
    static const uint64_t movers[] = {0x2222222222222222, 0x0c0c0c0c0c0c0c0c, 0x00f000f000f000f0,
                                      0x0000ff000000ff00, 0x00000000ffff0000};
    uint64_t both = even | (uint64_t)odd << 32;
    PH_UNROLL
    for (unsigned i = PH_LENGTH(movers); i-- > 0;) {
        const uint64_t differing = (both ^ both >> (1U << i)) & movers[i];
        both ^= differing | differing << (1U << i);
    }
    return both;
}

/* The functions below mirror those of boolean.c, whose comments give the rows. */
PH_INLINE uint32_t play_xor(player *p, const step *s, uint32_t x, uint32_t y)
{
    const ph_word_shape of_x = s->operands[0].shape;
    const ph_word_shape of_y = s->operands[1].shape;
    if (s->rows > 0) {
        const uint32_t live = of_x.variable & of_y.variable;
        const uint32_t swaps = (x ^ of_x.negated ^ y ^ of_y.negated) & of_x.negated & ~of_y.negated;
        const uint32_t first = compress(x ^ of_x.negated ^ swaps, live);
        const uint32_t second = compress(y ^ of_y.negated ^ swaps, live);
        emit(p, s->rows, first ^ second,
             (ph_row_group){{{0, first}, {second, 0}, {0, first & second}}});
    }
    return x ^ y;
}

PH_INLINE void emit_and(player *p, uint32_t x, uint32_t y)
{
    emit(p, PH_WORD_BITS, x & y, (ph_row_group){{{x, 0}, {y, 0}, {x & y, 0}}});
}

PH_INLINE uint32_t play_choice(player *p, const step *s, uint32_t x, uint32_t y, uint32_t z)
{
    const uint32_t result = (x & y) | (~x & z);
    if (s->rows > 0 && s->operands[2].shape.variable == 0)
        emit_and(p, x, y ^ z);
    else if (s->rows > 0)
        emit(p, PH_WORD_BITS, result,
             (ph_row_group){{{y ^ z, ~y & z}, {x, 0}, {result ^ z, ~result & z}}});
    return result;
}

PH_INLINE uint32_t play_majority(player *p, const step *s, uint32_t x, uint32_t y, uint32_t z)
{
    const uint32_t both = y & z;
    const uint32_t result = both | (x & (y ^ z));
    if (s->rows > 0 && s->operands[2].shape.variable == 0)
        emit_and(p, x ^ z, y ^ z);
    else if (s->rows > 0)
        emit(p, 2 * PH_WORD_BITS, interleave(result, both),
             (ph_row_group){{{interleave(y, y ^ z), interleave(0, y ^ z)},
                             {interleave(z, x), 0},
                             {interleave(both, both ^ result), interleave(0, ~both & result)}}});
    return result;
}

static void flush_packed(player *p)
{
    ph_builder *builder = p->builder;
    ph_scalar packed;
    memcpy(&packed, p->packed, sizeof packed);
    ph_mont_scalar sides[3] = {[PH_B] = builder->field->one};
    builder->field->to_montgomery(&sides[PH_A], &packed);
    sides[PH_C] = sides[PH_A];
    builder->used.rows = p->row++;
    ph_store_wide_row(builder, sides);
    builder->used.wide_rows++;
    memset(p->packed, 0, sizeof p->packed);
    p->packed_bits = 0;
}

PH_INLINE uint32_t play_sum(player *p, const step *s, uint64_t total)
{
    if (s->rows > 0) {
        const uint64_t zeros = ~total & (ph_power_of_two(s->wires) - 1);
        emit(p, s->wires, total, (ph_row_group){{{zeros, 0}, {total, 0}, {0, 0}}});
        if (s->rows > s->wires)
            flush_packed(p);
        ph_append_bits(p->packed, p->packed_bits, total);
        p->packed_bits += s->wires;
    }
    return (uint32_t)total;
}

PH_INLINE uint32_t fetch(const uint32_t *slots, const operand *x)
{
    return ph_slot_value(slots[x->slot], x->rotation, x->shape);
}

PH_INLINE uint32_t play_step(player *p, const step *s, const uint32_t *slots)
{
    const uint32_t x = fetch(slots, &s->operands[0]);
    const uint32_t y = fetch(slots, &s->operands[1]);
    if (s->kind == PH_STEP_XOR)
        return play_xor(p, s, x, y);
    if (s->kind == PH_STEP_CHOICE)
        return play_choice(p, s, x, y, fetch(slots, &s->operands[2]));
    if (s->kind == PH_STEP_MAJORITY)
        return play_majority(p, s, x, y, fetch(slots, &s->operands[2]));
    uint64_t total = (uint64_t)x + y;
    for (size_t i = 2; i < s->operand_count; i++)
        total += fetch(slots, &s->operands[i]);
    return play_sum(p, s, total);
}

void ph_tape_play(ph_builder *builder, const ph_tape *tape, uint32_t *slots)
{
    player p = {.builder = builder,
                .bits = builder->assignment->bits.data,
                .groups = builder->assignment->groups.data,
                .wire = ph_next_wire(builder),
                .row = builder->used.rows};
    const step *steps = tape->steps.data;
    uint32_t *results = slots + tape->slot_count - tape->step_count;
    for (size_t i = 0; i < tape->step_count; i++)
        results[i] = play_step(&p, &steps[i], slots);
    if (p.packed_bits > 0)
        flush_packed(&p);
    builder->used.rows = p.row;
    builder->used.private_wires = p.wire - builder->size.inputs;
}

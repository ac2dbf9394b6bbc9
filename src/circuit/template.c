#include "circuit/template.h"

#include "circuit/circuit.h"
#include "circuit/packed.h"
#include "circuit/tape.h"

#include <assert.h>
#include <stdlib.h>

/* A template comes from a circuit of its own, whose first wires stand for the block's inputs. */
struct ph_template {
    ph_template *next;
    const ph_block *block;
    ph_word_shape shapes[PH_MOST_BLOCK_WORDS];
    ph_circuit circuit;
    ph_tape tape;
    ph_word outputs[PH_MOST_BLOCK_WORDS];
    ph_buffer slots;
    ph_circuit_density density;
};

static uint64_t input_wires(const ph_template *t)
{
    return t->block->input_count * PH_WORD_BITS;
}

/* The first that the block itself allocates. */
static uint64_t first_own_wire(const ph_template *t)
{
    return 1 + input_wires(t);
}

static uint64_t own_wires(const ph_template *t)
{
    return t->circuit.size.private_wires - input_wires(t);
}

static void build_alone(ph_builder *builder, const void *data)
{
    ph_template *t = (ph_template *)data;
    ph_word inputs[PH_MOST_BLOCK_WORDS];
    for (uint32_t i = 0; i < t->block->input_count; i++) {
        inputs[i] = (ph_word){.slot = i};
        for (unsigned j = 0; j < PH_WORD_BITS; j++) {
            const ph_boolean wire = ph_allocate_bit(builder, false);
            const ph_boolean plain = t->shapes[i].variable >> j & 1 ? wire : ph_constant(true);
            inputs[i].bits[j] = t->shapes[i].negated >> j & 1 ? ph_not(plain) : plain;
        }
    }
    if (t->tape.slot_count == 0) {
        t->tape = (ph_tape){.slot_count = (uint32_t)t->block->input_count, .noted = builder->used};
        builder->tape = &t->tape;
    }
    t->block->build(builder, t->outputs, inputs);
}

static ph_status record(ph_template *t, const ph_builder *builder)
{
    t->circuit = (ph_circuit){.field = builder->field, .build = build_alone, .data = t};
    PH_TRY(ph_circuit_count(&t->circuit, builder->job));
    if (builder->density[PH_A])
        PH_TRY(ph_circuit_mark_wires(&t->density, &t->circuit, builder->job));
    return ph_buffer_create(&t->slots, t->tape.slot_count, sizeof(uint32_t), &builder->job->error);
}

/* Null if the builder has failed. */
static ph_template *find_template(ph_builder *builder, const ph_block *block, const ph_word *inputs)
{
    ph_word_shape shapes[PH_MOST_BLOCK_WORDS] = {{0}};
    for (size_t i = 0; i < block->input_count; i++)
        shapes[i] = ph_shape_of(&inputs[i]);
    ph_template *t = builder->templates;
    while (t && (t->block != block || memcmp(t->shapes, shapes, sizeof shapes) != 0))
        t = t->next;
    if (t)
        return t;
    t = calloc(1, sizeof *t);
    if (!t) {
        ph_builder_note(builder, ph_fail_memory(&builder->job->error));
        return NULL;
    }
    t->next = builder->templates;
    t->block = block;
    memcpy(t->shapes, shapes, sizeof shapes);
    builder->templates = t;
    ph_builder_note(builder, record(t, builder));
    return builder->status == PH_OK ? t : NULL;
}

/* Two inputs may be one wire, whose terms could cancel. That cannot matter once it is marked. */
static bool are_marked(const ph_builder *builder, const ph_word *inputs, size_t count)
{
    for (size_t i = 0; i < count * PH_WORD_BITS; i++) {
        const uint32_t wire = inputs[i / PH_WORD_BITS].bits[i % PH_WORD_BITS].wire;
        if (!ph_words_bit(builder->density[PH_A], wire) ||
            !ph_words_bit(builder->density[PH_B], wire))
            return false;
    }
    return ph_words_bit(builder->density[PH_B], PH_WIRE_ONE);
}

static void mark_own_wires(ph_builder *builder, const ph_template *t)
{
    for (size_t side = PH_A; side <= PH_B; side++) {
        const ph_buffer *mask = &t->density.masks[side];
        for (uint64_t i = 0; i < own_wires(t); i += PH_WORD_BITS)
            ph_append_bits(builder->density[side], ph_next_wire(builder) + i,
                           ph_words_bits(mask->data, mask->size / sizeof(uint64_t),
                                         first_own_wire(t) + i, PH_WORD_BITS));
    }
}

static ph_word place_output(const ph_template *t, const ph_word *recorded, const ph_word *inputs,
                            uint64_t first_wire)
{
    const uint32_t *slots = t->slots.data;
    const uint32_t value =
        ph_slot_value(slots[recorded->slot], recorded->rotation, ph_shape_of(recorded));
    ph_word output = {0};
    for (unsigned i = 0; i < PH_WORD_BITS; i++) {
        uint32_t wire = recorded->bits[i].wire;
        if (wire >= first_own_wire(t))
            wire = (uint32_t)(wire - first_own_wire(t) + first_wire);
        else if (wire != PH_WIRE_ONE)
            wire = inputs[(wire - 1) / PH_WORD_BITS].bits[(wire - 1) % PH_WORD_BITS].wire;
        output.bits[i] = (ph_boolean){wire, recorded->bits[i].is_negated, value >> i & 1};
    }
    return output;
}

static void replay(ph_builder *builder, const ph_template *t, ph_word *outputs,
                   const ph_word *inputs)
{
    assert(builder->packed_bits == 0 && !t->tape.is_unplayable);
    const ph_circuit_size *size = &t->circuit.size;
    const uint64_t first_wire = ph_next_wire(builder);
    ph_builder_need(builder, (ph_circuit_size){.private_wires = own_wires(t), .rows = size->rows});
    if (ph_has_values(builder)) {
        uint32_t *slots = t->slots.data;
        for (size_t i = 0; i < t->block->input_count; i++)
            slots[i] = ph_word_value(&inputs[i]);
        ph_tape_play(builder, &t->tape, slots);
        assert(!ph_has_values(builder) || ph_next_wire(builder) == first_wire + own_wires(t));
    } else {
        if (builder->mode == PH_RECORDING && builder->density[PH_A])
            mark_own_wires(builder, t);
        builder->used.private_wires += own_wires(t);
        builder->used.rows += size->rows;
        builder->used.wide_rows += size->wide_rows;
    }
    for (size_t i = 0; i < t->block->output_count; i++)
        outputs[i] = place_output(t, &t->outputs[i], inputs, first_wire);
}

static bool wants_template(const ph_builder *builder, const ph_block *block, const ph_word *inputs)
{
    if (builder->mode != PH_RECORDING || !builder->may_replay)
        return builder->may_replay;
    return builder->density[PH_A] ? are_marked(builder, inputs, block->input_count)
                                  : !ph_visits_next_rows(builder, 1);
}

/* A template has no terms, so it cannot stand in for rows that the visitor needs. */
static bool may_replay(const ph_builder *builder, const ph_template *t)
{
    return !t->tape.is_unplayable && (builder->mode != PH_RECORDING || builder->density[PH_A] ||
                                      !ph_visits_next_rows(builder, t->circuit.size.rows));
}

void ph_run_block(ph_builder *builder, const ph_block *block, ph_word *outputs,
                  const ph_word *inputs)
{
    ph_packed_flush(builder);
    const ph_template *t = builder->status == PH_OK && wants_template(builder, block, inputs)
                               ? find_template(builder, block, inputs)
                               : NULL;
    if (builder->status != PH_OK) {
        memset(outputs, 0, block->output_count * sizeof *outputs);
    } else if (t && may_replay(builder, t)) {
        replay(builder, t, outputs, inputs);
    } else {
        block->build(builder, outputs, inputs);
        ph_packed_flush(builder);
    }
}

void ph_templates_free(ph_builder *builder)
{
    while (builder->templates) {
        ph_template *t = builder->templates;
        builder->templates = t->next;
        ph_buffer_free(&t->tape.steps);
        ph_buffer_free(&t->slots);
        ph_circuit_density_free(&t->density);
        explicit_bzero(t, sizeof *t);
        free(t);
    }
}

#include "circuit/builder.h"

#include <assert.h>

void ph_builder_note(ph_builder *builder, ph_status status)
{
    if (status == PH_OK)
        return;
    builder->status = status;
    builder->mode = PH_COUNTING;
}

void ph_builder_need(ph_builder *builder, ph_circuit_size more)
{
    const ph_circuit_size *used = &builder->used;
    const ph_circuit_size *size = &builder->size;
    const bool fits = used->inputs + more.inputs <= size->inputs &&
                      used->private_wires + more.private_wires <= size->private_wires &&
                      used->rows + more.rows <= size->rows &&
                      used->wide_wires + more.wide_wires <= size->wide_wires;
    if (!fits && builder->mode != PH_COUNTING)
        ph_builder_fail(builder, PH_BAD_ARGUMENT, "the circuit has grown since it was counted");
}

ph_boolean ph_allocate_bit(ph_builder *builder, bool value)
{
    ph_builder_need(builder, (ph_circuit_size){.private_wires = 1});
    const uint64_t wire = ph_next_wire(builder);
    if (ph_has_values(builder))
        ph_append_bits(builder->assignment->bits.data, wire, value);
    builder->used.private_wires++;
    return (ph_boolean){(uint32_t)wire, false, value};
}

/* The side table is in the order of wires, so the inputs take its first places. */
static ph_number store_number(ph_builder *builder, uint64_t wire, uint64_t place,
                              const ph_mont_scalar *value)
{
    assert(!ph_has_values(builder) ||
           (place < builder->size.wide_wires && wire < ph_wire_count(&builder->size)));
    assert(!ph_has_values(builder) || ph_mont_are_reduced_var(builder->field, value, 1));
    if (ph_has_values(builder)) {
        ph_assignment *assignment = builder->assignment;
        ((uint64_t *)assignment->wide_indices.data)[place] = wire;
        builder->field->from_montgomery((ph_scalar *)assignment->wide_values.data + place, value);
    }
    builder->used.wide_wires++;
    return (ph_number){(uint32_t)wire, *value};
}

ph_number ph_allocate_number(ph_builder *builder, const ph_mont_scalar *value)
{
    const uint64_t inputs_to_come = builder->size.inputs - builder->used.inputs;
    ph_builder_need(builder,
                    (ph_circuit_size){.private_wires = 1, .wide_wires = inputs_to_come + 1});
    const uint64_t wire = ph_next_wire(builder);
    builder->used.private_wires++;
    return store_number(builder, wire, builder->used.wide_wires + inputs_to_come, value);
}

ph_number ph_allocate_input(ph_builder *builder, const ph_mont_scalar *value)
{
    ph_builder_need(builder, (ph_circuit_size){.inputs = 1, .wide_wires = 1});
    const uint64_t wire = builder->used.inputs++;
    return store_number(builder, wire, wire, value);
}

/* A row of bits can sum to more than two bits hold, which a count cannot foresee, so the table
 * may grow. It stays in the order of rows. */
void ph_store_wide_row(ph_builder *builder, const ph_mont_scalar sides[3])
{
    ph_buffer *table = &builder->assignment->wide_rows;
    const size_t place = builder->used.wide_rows;
    const size_t needed = (place + 1) * sizeof(ph_wide_row);
    assert(!ph_has_values(builder) || place == 0 ||
           ((ph_wide_row *)table->data)[place - 1].row < builder->used.rows);
    if (needed > table->size)
        ph_builder_note(builder, ph_buffer_reserve(table, needed, &builder->job->error));
    if (ph_has_values(builder))
        ((ph_wide_row *)table->data)[place] =
            (ph_wide_row){builder->used.rows, {sides[0], sides[1], sides[2]}};
}

#include "circuit/packed.h"

#include <assert.h>

unsigned ph_packed_reserve(ph_builder *builder, unsigned width)
{
    assert(width < builder->field_bits - 1);
    if (builder->packed_bits + width >= builder->field_bits - 1)
        ph_packed_flush(builder);
    builder->packed_bits += width;
    return builder->packed_bits - width;
}

void ph_packed_flush(ph_builder *builder)
{
    if (builder->packed_bits > 0)
        ph_enforce_equal_sides(builder, PH_PACKED_LEFT, PH_PACKED_RIGHT);
    builder->packed_bits = 0;
}

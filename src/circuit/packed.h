/* Packed equalities: several between short integers share one row, each at an offset of its own. */
#ifndef PH_CIRCUIT_PACKED_H
#define PH_CIRCUIT_PACKED_H

#include "circuit/boolean.h"

/* Makes room for an equality of two integers below 2^width. Returns the power at which to add them
 * to PH_PACKED_LEFT and PH_PACKED_RIGHT. */
unsigned ph_packed_reserve(ph_builder *builder, unsigned width);

/* Makes the row for the equalities that are waiting, if any. The end of a circuit does this. */
void ph_packed_flush(ph_builder *builder);

#endif

/* One small circuit for each gadget. peers/rust/src/gadgets.rs builds the same ones. */
#ifndef PH_TESTS_GADGET_CIRCUITS_H
#define PH_TESTS_GADGET_CIRCUITS_H

#include "circuit/boolean.h"

typedef struct {
    const char *name;
    void (*build)(ph_builder *builder, const void *data); /* The data is `size`. */
    unsigned size;
    const char *digest; /* From `filecoin-oracle shape NAME`. */
} gadget_circuit;

/* Ends with a null name. The values are random, and satisfy all but the Merkle circuits. */
extern const gadget_circuit gadget_circuits[];

/* Kinds 0 to 3, modulo 4, are false, true, a new wire, and a new wire negated. */
ph_boolean boolean_of_kind(ph_builder *builder, size_t kind);

#endif

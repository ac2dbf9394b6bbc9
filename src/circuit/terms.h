/* The terms of one side of a row, as records in the layout of ph_terms. */
#ifndef PH_CIRCUIT_TERMS_H
#define PH_CIRCUIT_TERMS_H

#include "field/scalar.h"

static inline void ph_term_store(uint8_t *record, uint32_t wire, const ph_scalar *coefficient)
{
    memcpy(record, &wire, sizeof wire);
    memcpy(record + sizeof wire, coefficient, sizeof *coefficient);
}

/* Sorts the records by wire, merges those of one wire and drops zeros, in place. */
ph_terms ph_terms_normalize(uint8_t *records, size_t count, const ph_scalar_field *field);

#endif

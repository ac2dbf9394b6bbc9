/* Multiplies a .zkey's matrices A and B by a witness. */
#ifndef PH_CIRCOM_ZKEY_ROWS_H
#define PH_CIRCOM_ZKEY_ROWS_H

#include "circom/zkey.h"

typedef struct {
    const ph_zkey *zkey;
    const ph_scalar *witness; /* One plain value for each wire. */
} ph_zkey_assignment;

/* Borrows the assignment. Coefficients are checked as they are read. */
ph_row_source ph_zkey_rows(const ph_zkey_assignment *assignment);

#endif

/* The header and the sections of a .zkey. Only their sizes are checked, and no point. */
#ifndef PH_CIRCOM_ZKEY_FILE_H
#define PH_CIRCOM_ZKEY_FILE_H

#include "circom/container.h"
#include "circom/zkey_layout.h"

typedef struct {
    const ph_input *input;
    ph_zkey_shape shape;
    ph_key_constants constants;
    ph_section coefficients; /* The records, after their count. */
    ph_point_section parts[PH_PART_COUNT];
    ph_section history; /* Proving needs nothing from this section, so a key may lack it. */
} ph_zkey_file;

/* Borrows the input. */
ph_status ph_zkey_file_open(ph_zkey_file *file, const ph_input *input, ph_error *error);

#endif

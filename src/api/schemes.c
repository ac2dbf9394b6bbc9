/* The table is alone in its file, so that a program can link another in its place. */
#include "api/schemes.h"

#include "circom/scheme.h"
#include "filecoin/scheme.h"

const ph_scheme *const ph_schemes[] = {
    &ph_circom_scheme, &ph_porep_scheme,   &ph_snap_scheme,
    &ph_window_scheme, &ph_winning_scheme, NULL,
};

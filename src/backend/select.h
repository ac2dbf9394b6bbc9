/* Chooses among the back ends that this machine can run. */
#ifndef PH_BACKEND_SELECT_H
#define PH_BACKEND_SELECT_H

#include "kernel/backend.h"

typedef struct {
    const char *name;
    const ph_backend *on_curve[PH_CURVE_COUNT];
} ph_backend_choice;

/* `name` is "auto" for the fastest, or one of "avx2", "adx" and "portable". */
ph_status ph_backend_select(ph_backend_choice *choice, const char *name, ph_error *error);

#endif

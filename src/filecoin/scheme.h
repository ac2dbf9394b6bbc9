/* A scheme for each kind of Filecoin proof. A key is a .params, and a statement is a request file
 * or the JSON that seal commit phase 1 gives. Each partition is a task. The result is 192 bytes for
 * each partition, and a list of public inputs for each. */
#ifndef PH_FILECOIN_SCHEME_H
#define PH_FILECOIN_SCHEME_H

#include "scheme/scheme.h"

/* A job for a circuit of this name gets whichever key its request needs. */
#define PH_FILECOIN_FAMILY "filecoin"

extern const ph_scheme ph_porep_scheme;
extern const ph_scheme ph_snap_scheme;
extern const ph_scheme ph_window_scheme;
extern const ph_scheme ph_winning_scheme;

#endif

/* Filecoin's seal commit phase 2. A key is a .params, and a statement is the JSON that phase 1
 * gives. Each partition is a task. The result is 192 bytes for each partition, and a list of
 * public inputs for each. */
#ifndef PH_FILECOIN_POREP_SCHEME_H
#define PH_FILECOIN_POREP_SCHEME_H

#include "scheme/scheme.h"

extern const ph_scheme ph_porep_scheme;

#endif

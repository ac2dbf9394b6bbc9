/* Every kind of proof. To add one, add its folder and a line in schemes.c. */
#ifndef PH_API_SCHEMES_H
#define PH_API_SCHEMES_H

#include "scheme/scheme.h"

/* Ends with null. A key belongs to the first scheme that recognises it. */
extern const ph_scheme *const ph_schemes[];

#endif

/* circom's input JSON, which gives the value of each input signal. */
#ifndef PH_CIRCOM_SIGNALS_H
#define PH_CIRCOM_SIGNALS_H

#include "base/input.h"
#include "field/scalar.h"

/* UTF-16 is converted in memory, which takes up to 2.5 times its size. UTF-8 has no limit here. */
enum { PH_MOST_UTF16_SIGNAL_BYTES = 4 << 20 };

/* Copies the JSON to a descriptor with each integer in quotes, digit for digit, because circom's
 * generator would read a bare one as a double. It streams UTF-8, and refuses anything but an object
 * of signals. A message gives a position, and never the text. If `field` is not null, negative
 * integers are reduced, because that generator cannot read them. */
ph_status ph_quote_signals(int descriptor, const ph_input *body, const ph_scalar_field *field,
                           ph_error *error);

#endif

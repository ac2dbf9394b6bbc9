/* From the bytes that a client sent to a statement. */
#ifndef PH_ENGINE_INTAKE_H
#define PH_ENGINE_INTAKE_H

#include "engine/key.h"

/* Tells what a body is, for this key. Refuses JSON for a circom key that has no generator. */
ph_status ph_classify_input(ph_input_kind *kind, const ph_key *key, const ph_input *body,
                            bool has_generator, ph_error *error);

/* Copies circom's input JSON to a descriptor with each integer in quotes, digit for digit, since
 * the generator would read a bare one as a double. It streams, and refuses anything but an object
 * of signals. A message gives a position, and never the text. */
ph_status ph_quote_signals(int descriptor, const ph_input *body, ph_error *error);

/* A file with no name and mode 0600, under TMPDIR, open for reading and writing. */
ph_status ph_open_secret_file(int *descriptor, ph_error *error);

#endif

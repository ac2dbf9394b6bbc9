/* A job's public inputs as part of a reply. They go from the store to the client in pieces, and
 * only their spacing changes. */
#ifndef PH_HTTP_PUBLIC_TEXT_H
#define PH_HTTP_PUBLIC_TEXT_H

#include "jobs/jobs.h"

typedef enum {
    PH_AS_VALUE,  /* On one line, spaced like the rest of a reply. */
    PH_AS_STRING, /* With no spaces, and escaped to go between the quotes of a JSON string. */
} ph_public_form;

typedef struct ph_public_text ph_public_text;

/* Reads the result once, to check that it is JSON and to measure the text. It borrows the result.
 */
ph_status ph_public_text_create(ph_public_text **out, uint64_t *size, ph_open_result *result,
                                ph_public_form form, ph_error *error);

/* Gives the next `size` bytes, of which there must be so many left. */
ph_status ph_public_text_read(ph_public_text *text, char *out, size_t size, ph_error *error);

/* Accepts null. */
void ph_public_text_destroy(ph_public_text *text);

#endif

/* Witnesses (.wtns). Messages give positions, never values. */
#ifndef PH_CIRCOM_WTNS_H
#define PH_CIRCOM_WTNS_H

#include "base/job.h"
#include "circom/container.h"

typedef struct {
    ph_curve_id curve;
    uint32_t count;
    ph_section values;
} ph_wtns;

/* Reads the header, and borrows the input. */
ph_status ph_wtns_open(ph_wtns *wtns, const ph_input *input, ph_error *error);

enum { PH_WTNS_HEADER_BYTES = 76 };

/* Writes all of a file that comes before its values. */
void ph_wtns_make_header(uint8_t header[PH_WTNS_HEADER_BYTES], const ph_scalar_field *field,
                         uint32_t count);

/* What a key or a circuit, in the file `name`, needs of its witnesses. */
typedef struct {
    const char *name;
    ph_curve_id curve;
    uint64_t wire_count;
} ph_wtns_shape;

/* Fails unless the file starts like one that ph_wtns_read takes. */
ph_status ph_wtns_expect(const ph_input *input, ph_error *error);

/* Reads a witness of that shape as plain, reduced scalars. It and the readers below also take a
 * JSON list of the values, as from `wtns export json` and from snarkjs before 0.3. */
ph_status ph_wtns_read(ph_buffer *values, const ph_input *input, ph_wtns_shape shape, ph_job *job);

/* What reading a JSON list takes, beside room for all its values. */
uint64_t ph_wtns_list_bytes(uint64_t file_size);

/* Finds what ph_wtns_read would call malformed. For a .wtns, it and the next take constant memory.
 */
ph_status ph_wtns_check(const ph_input *input, ph_wtns_shape shape, ph_error *error);

/* Reads only the `count` public signals of a witness of that shape. */
ph_status ph_wtns_read_public(ph_scalar *values, size_t count, const ph_input *input,
                              ph_wtns_shape shape, ph_error *error);

#endif

/* Writes the framing of a .zkey. The caller writes the content of each section after the header. */
#ifndef PH_CIRCOM_ZKEY_WRITE_H
#define PH_CIRCOM_ZKEY_WRITE_H

#include "base/writer.h"
#include "circom/zkey_layout.h"

/* The caller sets every member, and in the end calls ph_writer_end on `out`. */
typedef struct {
    ph_writer out;
    ph_zkey_shape shape;
    uint64_t history_bytes;
    size_t point_bytes; /* ph_zkey_start_part sets this one. */
} ph_zkey_writer;

enum { PH_ZKEY_WRITER_BYTES = 256 << 10 };

/* Claims the whole file's disk space. */
ph_status ph_zkey_reserve(const ph_zkey_writer *w, ph_error *error);

/* Writes the file as far as the end of its header section. */
ph_status ph_zkey_write_header(ph_zkey_writer *w, const ph_key_constants *constants,
                               ph_error *error);

/* For the coefficients, this also writes their count. */
ph_status ph_zkey_start_section(ph_zkey_writer *w, uint32_t id, ph_error *error);
ph_status ph_zkey_start_part(ph_zkey_writer *w, ph_key_part part, ph_error *error);

/* Callbacks, whose first argument is the writer. */
ph_status ph_zkey_write_bytes(void *writer, const void *bytes, size_t size, ph_error *error);
ph_status ph_zkey_write_points(void *writer, const void *points, size_t count, ph_error *error);

#endif

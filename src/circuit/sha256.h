/* SHA-256. Bits are in the standard's order: the highest of each byte first. */
#ifndef PH_CIRCUIT_SHA256_H
#define PH_CIRCUIT_SHA256_H

#include "circuit/number.h"

enum { PH_SHA256_BITS = 256 };

/* Pads the message, which may have any number of bits. */
void ph_sha256(ph_builder *builder, ph_boolean digest[PH_SHA256_BITS], const ph_boolean *message,
               size_t bit_count);

/* Unpacks a number as 32 little-endian bytes of a message. */
void ph_unpack_bytes(ph_builder *builder, ph_boolean bits[PH_SHA256_BITS], const ph_number *x);

/* The digest as a little-endian number, cut to one bit fewer than the field has. */
ph_number ph_sha256_number(ph_builder *builder, const ph_boolean *message, size_t bit_count);

#endif

/* What the records of contributions share, in a .ptau and in a .zkey. */
#ifndef PH_CIRCOM_CONTRIBUTION_H
#define PH_CIRCOM_CONTRIBUTION_H

#include "circom/container.h"

enum { PH_MOST_CONTRIBUTIONS = 10000, PH_LONGEST_TAG = UINT8_MAX };

/* Where a contribution says that it came from. No hash covers this. */
typedef struct {
    char name[PH_LONGEST_TAG + 1];
    bool is_beacon;
    uint8_t exponent; /* The beacon is hashed 2^exponent times. */
    uint8_t beacon_size;
    uint8_t beacon[PH_LONGEST_TAG];
} ph_origin;

/* Shows that a contributor knew a secret x. s is a random point of G1, and r is a point of G2 that
 * a hash of s and xs gives. */
typedef struct {
    ph_point s;
    ph_point xs;
    ph_point xr;
} ph_knowledge_proof;

/* Takes the count of records, and allocates them. Each takes at least `least_bytes` in the file. */
ph_status ph_take_record_count(ph_section *section, ph_buffer *records, size_t *count,
                               size_t record_size, size_t least_bytes, ph_error *error);

/* Takes the type and the tags that end record number `index`. */
ph_status ph_take_origin(ph_section *section, ph_origin *origin, size_t index, ph_error *error);

/* Fails if anything is left after the last record. */
ph_status ph_expect_last_record(const ph_section *section, ph_error *error);

enum { PH_MOST_ORIGIN_BYTES = 2 * sizeof(uint32_t) + 2 * (size_t)(2 + PH_LONGEST_TAG) + 2 };

/* The inverse of ph_take_origin. Returns the number of bytes. */
size_t ph_encode_origin(uint8_t out[PH_MOST_ORIGIN_BYTES], const ph_origin *origin);

typedef struct {
    char text[2 * PH_LONGEST_TAG + 1];
} ph_tag_text;

ph_tag_text ph_printable_name(const ph_origin *origin);
/* For up to PH_LONGEST_TAG bytes. */
ph_tag_text ph_to_hex(const uint8_t *bytes, size_t size);

#endif

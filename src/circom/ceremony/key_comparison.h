/* Compares a key with its initial key, a piece at a time. C and H must differ by the key's delta,
 * and all else must be equal. A difference gives PH_INVALID, with a message that names it. */
#ifndef PH_CIRCOM_CEREMONY_KEY_COMPARISON_H
#define PH_CIRCOM_CEREMONY_KEY_COMPARISON_H

#include "circom/ceremony/weights.h"
#include "circom/zkey_file.h"

typedef struct {
    const ph_zkey_file *key;
    const ph_cpu *cpu;
    char origin[sizeof(ph_error)]; /* The files that the initial key comes from, for messages. */
    ph_weights weights;
    ph_section unread_coefficients;
} ph_key_comparison;

ph_status ph_key_comparison_start(ph_key_comparison *comparison, const ph_zkey_file *key,
                                  const char *circuit_name, const char *ptau_name,
                                  const ph_cpu *cpu, ph_error *error);
uint64_t ph_key_comparison_bytes(const ph_key_comparison *comparison, const ph_job *job);

/* This must pass before the other two are called. */
ph_status ph_compare_header(const ph_key_comparison *comparison, const ph_zkey_shape *shape,
                            const ph_key_constants *constants, ph_error *error);

/* Takes the next whole records. */
ph_status ph_compare_coefficients(void *comparison, const void *records, size_t size,
                                  ph_error *error);

/* Takes a run of a part's points, or all of H. The key's own points have passed their checks. */
ph_status ph_compare_points(void *comparison, ph_key_part part, uint64_t first,
                            const ph_point_source *points, ph_job *job);

#endif

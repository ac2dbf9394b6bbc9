/* Proving keys (.zkey). Opening reads the header; points and coefficients stream at each proof. */
#ifndef PH_CIRCOM_ZKEY_H
#define PH_CIRCOM_ZKEY_H

#include "backend/select.h"
#include "circom/container.h"
#include "circom/zkey_layout.h"
#include "groth16/prove.h"

typedef struct {
    ph_section section;
    size_t point_bytes;
} ph_zkey_array;

/* All zero when closed. It points into itself, so it cannot be moved. */
typedef struct {
    const ph_input *input;
    ph_zkey_shape shape;
    uint32_t contribution_count;
    ph_section coefficients;
    ph_zkey_array arrays[PH_PART_COUNT];
    ph_proving_key key;
} ph_zkey;

/* Borrows the input. */
ph_status ph_zkey_open(ph_zkey *zkey, const ph_input *input, const ph_backend_choice *backends,
                       ph_job *job);
void ph_zkey_close(ph_zkey *zkey);

/* Names the first point that proving reads and that is not on its curve. Proving does not check
 * them one by one, so this tells a damaged key from a wrong witness after a proof has failed. */
ph_status ph_zkey_check_points(const ph_zkey *zkey, ph_job *job);

#endif

/* Proving keys (.zkey). Opening reads the header; points and coefficients stream at each proof. */
#ifndef PH_CIRCOM_ZKEY_H
#define PH_CIRCOM_ZKEY_H

#include "backend/select.h"
#include "circom/zkey_file.h"
#include "groth16/prove.h"

/* All zero when closed. It points into itself, so it cannot be moved. */
typedef struct {
    ph_zkey_file file;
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

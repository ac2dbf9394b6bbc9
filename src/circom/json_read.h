/* Reads snarkjs's verification_key.json, proof.json and public.json. */
#ifndef PH_CIRCOM_JSON_READ_H
#define PH_CIRCOM_JSON_READ_H

#include "backend/select.h"
#include "circom/json_scan.h"
#include "groth16/verify.h"

typedef enum {
    PH_SNARKJS_KEY,
    PH_SNARKJS_PROOF,
    PH_SNARKJS_PUBLIC,
    PH_SNARKJS_PROVING_KEY, /* From before 0.3. */
    PH_SNARKJS_OTHER,
} ph_snarkjs_kind;

typedef struct {
    const char *name;
    ph_snarkjs_kind kind;
    ph_text_input text;
    ph_json_outline outline; /* Its long list is a key's IC, or the public signals. */
} ph_snarkjs_json;

/* Checks the input's syntax, and tells its kind by its shape. The document borrows the input. */
ph_status ph_snarkjs_open(ph_snarkjs_json *document, const ph_input *input, ph_error *error);
void ph_snarkjs_close(ph_snarkjs_json *document);

/* The curve that a key or a proof names, or `unnamed` if it names none. */
ph_status ph_snarkjs_curve(ph_curve_id *curve, const ph_snarkjs_json *document, ph_curve_id unnamed,
                           ph_error *error);

/* Reads and checks a key. */
ph_status ph_snarkjs_read_key(ph_verifying_key *key, const ph_snarkjs_json *document,
                              const ph_backend_choice *backends, ph_job *job);

/* These return PH_INVALID for a number out of range. */
ph_status ph_snarkjs_read_proof(ph_proof *proof, const ph_snarkjs_json *document,
                                const ph_curve *curve, ph_error *error);
/* `values` has room for the outline's `list_length` scalars, or is null to only check them. */
ph_status ph_snarkjs_read_public(ph_scalar *values, const ph_snarkjs_json *document,
                                 const ph_curve *curve, ph_error *error);

/* Completes "the file is ..." for JSON that another tool is known to write, or gives null. */
const char *ph_snarkjs_other_convention(const ph_snarkjs_json *document);

/* Fails unless the document is of this kind, and for Groth16. */
ph_status ph_snarkjs_expect(const ph_snarkjs_json *document, ph_snarkjs_kind kind, ph_error *error);

#endif

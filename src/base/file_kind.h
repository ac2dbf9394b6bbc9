/* Tells files apart by their first bytes, so that a mix-up gets a useful message. */
#ifndef PH_BASE_FILE_KIND_H
#define PH_BASE_FILE_KIND_H

#include "base/input.h"

typedef enum {
    PH_FILE_ZKEY,
    PH_FILE_WTNS,
    PH_FILE_R1CS,
    PH_FILE_PTAU,
    PH_FILE_WASM,
    PH_FILE_JSON,           /* The last kind that circom's commands read. */
    PH_FILE_BINCODE_PHASE1, /* Filecoin's output of seal commit phase 1, which we read only as JSON.
                             */
    PH_FILE_SOLIDITY,       /* We write it, but do not recognise it. */
    PH_FILE_FOREIGN,        /* Recognised, but nothing that we read. */
    PH_FILE_UNKNOWN,
} ph_file_kind;

typedef struct {
    ph_file_kind kind;
    const char *description; /* Completes "the file is ...". */
} ph_file_identity;

ph_status ph_identify_file(ph_file_identity *identity, const ph_input *input, ph_error *error);

/* Looks only at the first character. */
ph_status ph_is_json_list(bool *is_list, const ph_input *input, ph_error *error);

/* Fails unless the input is of this kind. `role` completes "where ... was expected". */
ph_status ph_expect_file(const ph_input *input, ph_file_kind kind, const char *role,
                         ph_error *error);

#endif

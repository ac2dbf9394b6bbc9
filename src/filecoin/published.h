/* Tells the network's parameters from any others, by their digests. */
#ifndef PH_FILECOIN_PUBLISHED_H
#define PH_FILECOIN_PUBLISHED_H

#include "filecoin/common/kind.h"

/* What a key file's verifying key, which is also the start of a .params, says about it. */
typedef struct {
    bool has_params;
    /* Both are null unless the verifying key is a published one. */
    const ph_filecoin_kind *kind;
    const ph_sector *sector;
} ph_key_origin;

/* It is quick, and does not show that the rest of a .params is intact. It fails with PH_BAD_INPUT
 * if the file is truncated, or is no key at all. */
ph_status ph_key_origin_read(ph_key_origin *origin, const ph_input *file, ph_error *error);

/* The first `size` bytes of a file, and their digest in the form of published_table.h. */
typedef struct {
    const ph_input *file;
    uint64_t size;
    char digest[33];
} ph_hashed_file;

/* Sets each digest. The files are hashed in parallel, as the steps of the job's current phase. */
ph_status ph_hash_files(ph_hashed_file *files, size_t count, ph_job *job);

typedef enum { PH_VERIFYING_KEY, PH_WHOLE_KEY } ph_key_extent;

/* Reads FIL_PROOFS_VERIFY_PRODUCTION_PARAMS. A value that is neither true nor false is refused. */
ph_status ph_requires_published(bool *is_required, ph_error *error);

/* If that variable is true, fails with PH_BAD_KEY unless so much of the file is the published key
 * of this kind and size. */
ph_status ph_enforce_published(const ph_input *file, const ph_filecoin_kind *kind,
                               const ph_sector *sector, ph_key_extent extent, ph_job *job);

#endif

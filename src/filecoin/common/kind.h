/* The kinds of Filecoin proof. Each has a circuit and parameters for each sector size, and a
 * folder of its own. Everything else is shared. */
#ifndef PH_FILECOIN_COMMON_KIND_H
#define PH_FILECOIN_COMMON_KIND_H

#include "base/input.h"
#include "circuit/circuit.h"
#include "filecoin/common/sector.h"

typedef struct ph_filecoin_kind ph_filecoin_kind;
typedef struct ph_filecoin_request ph_filecoin_request;

/* A request's vanilla proofs, decoded: the opened nodes that the circuit takes as its witness. */
typedef struct {
    const ph_filecoin_kind *kind;
    const ph_sector *sector;
    void *opened; /* The kind's own. If it is null, circuits are blank. */
    /* Null if the opened nodes were checked to be those that the network will expect. Otherwise it
     * is a constant sentence that says what was not checked. */
    const char *caveat;
} ph_vanilla;

typedef struct {
    const ph_vanilla *vanilla;
    unsigned index;
} ph_partition;

struct ph_filecoin_kind {
    const char *name;  /* In --kind and in request files. */
    const char *title; /* In messages. */
    /* The start of its key files' names, and the whole name, to free(), without an extension. */
    const char *key_prefix;
    ph_status (*key_name)(char **name, const ph_sector *sector, ph_error *error);
    /* Of one request. */
    unsigned (*partitions)(const ph_sector *sector);
    /* Of one partition, without the constant. */
    size_t (*input_count)(const ph_sector *sector);

    /* Sets all of `vanilla` but its kind. It fails with PH_BAD_INPUT if the request is malformed,
     * and with PH_INVALID if it opens other nodes than the network will challenge. It is quick. */
    ph_status (*decode)(ph_vanilla *vanilla, const ph_filecoin_request *request, ph_job *job);
    void (*free_opened)(void *opened);
    /* The most memory that `opened` takes. */
    uint64_t (*opened_bytes)(const ph_sector *sector);

    /* Borrows `partition`. `field` is BLS12-381's. A blank circuit is good for every pass but
     * evaluation, which fails with PH_INVALID and names the first wrong path. */
    ph_circuit (*circuit)(const ph_partition *partition, const ph_scalar_field *field);
    /* Gives `input_count` plain values. */
    void (*inputs)(ph_scalar *inputs, const ph_partition *partition);
};

/* The path, to free(), that Filecoin gives the "params" or "vk" file in `folder`. */
ph_status ph_filecoin_key_path(char **path, const ph_filecoin_kind *kind, const ph_sector *sector,
                               const char *folder, const char *extension, ph_error *error);

/* For a kind's `key_name`: "PREFIX" "TREE" "SUFFIX-" and then the SHA-256 of `description`. */
ph_status ph_filecoin_key_name(char **name, const char *prefix, const ph_sector *sector,
                               const char *suffix, const char *description, ph_error *error);

#endif

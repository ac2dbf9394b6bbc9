/* A request for a Filecoin proof, and its file. docs/proofhouse/filecoin.md gives the format. The
 * fields are those that Curio sends to cuzk. */
#ifndef PH_FILECOIN_COMMON_REQUEST_H
#define PH_FILECOIN_COMMON_REQUEST_H

#include "base/json.h"
#include "filecoin/common/json_tree.h"
#include "filecoin/common/kind.h"

enum { PH_REQUEST_VERSION = 1, PH_MOST_VANILLA_PROOFS = 1 << 16 };

/* Marks a sample, in the first bytes of its file. */
#define PH_MADE_UP_COMMENT "Made up by proofhouse filecoin sample. No sector was sealed."

/* 32 bytes that a request may lack. */
typedef struct {
    bool is_given;
    uint8_t bytes[32];
} ph_request_bytes;

struct ph_filecoin_request {
    const ph_filecoin_kind *kind;
    /* Filecoin's number for the proof's type, which depends on the kind. PoRep ignores it, because
     * its vanilla proof states its own. */
    uint64_t registered_proof;
    uint64_t miner; /* The actor's id, such as 1000 for f01000. Zero if it is unknown. */
    bool has_sector_number;
    uint64_t sector_number;
    uint64_t partition_index;    /* WindowPoSt's. */
    ph_request_bytes randomness; /* PoSt's. */
    ph_request_bytes comm_r_old; /* These three are SnapDeals'. */
    ph_request_bytes comm_r_new;
    ph_request_bytes comm_d_new;

    /* The reader sets either the vanilla proofs, or for a file that is itself an output of seal
     * commit phase 1, its document. */
    const ph_text *proofs;
    size_t proof_count;
    ph_json_tree *phase1;
};

/* Refuses a file that is not JSON, or is too large. It reads only the first bytes. */
ph_status ph_expect_request(const ph_input *input, ph_error *error);

/* Whether the input starts like a request or a phase-1 output. A real one is not a sample. */
bool ph_starts_like_request(const ph_input *input);
bool ph_is_real_request(const ph_input *input);

/* The size that `registered_proof` stands for. `types` lists the kind's numbers for 2 KiB. */
ph_status ph_request_sector(const ph_sector **sector, const ph_filecoin_request *request,
                            const unsigned *types, size_t type_count, ph_error *error);

/* Part of an input. */
typedef struct {
    const ph_input *input;
    uint64_t offset;
    uint64_t size;
} ph_input_range;

typedef struct {
    ph_status (*write)(void *user, const void *bytes, size_t size, ph_error *error);
    void *user;
} ph_byte_sink;

/* Writes a request file in constant memory. The vanilla proofs come from `proofs`, and not from
 * the request. The same request always gives the same bytes. */
ph_status ph_request_write(ph_byte_sink sink, const ph_filecoin_request *request,
                           const ph_input_range *proofs, size_t proof_count, bool is_sample,
                           ph_error *error);

#endif

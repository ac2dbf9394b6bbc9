/* The message that asks for a proof, as SubmitProof takes it and Prove wraps it. */
#ifndef PH_GRPC_SUBMISSION_H
#define PH_GRPC_SUBMISSION_H

#include "grpc/kinds.h"
#include "grpc/protobuf.h"

/* The most that Filecoin needs is 2,349, for a partition of a 32 GiB WindowPoSt. */
enum { PH_MOST_CUZK_PROOFS = 4096 };

/* It borrows its message. */
typedef struct {
    ph_proto_name request_id;
    const ph_cuzk_kind *kind; /* Null if the message names none. */
    ph_priority priority;
    const ph_sector *sector; /* Null for PoRep. */
    ph_filecoin_request request;
    ph_input_range *proofs;
    size_t proof_count;
} ph_cuzk_submission;

/* Makes the checks that need no vanilla proof. After a failure there is nothing to free, and the
 * request id and the kind are set if they were found. */
ph_status ph_cuzk_submission_read(ph_cuzk_submission *submission, ph_input_range message,
                                  ph_error *error);

/* Finds the submission in a message of Prove. */
ph_status ph_cuzk_submission_unwrap(ph_input_range *inner, ph_input_range message, ph_error *error);

/* Frees the list of vanilla proofs. The other fields stay valid. */
void ph_cuzk_submission_free(ph_cuzk_submission *submission);

typedef struct {
    char text[65];
} ph_cuzk_digest;

/* A hash of the request id, the priority and all that is to be proved. */
ph_status ph_cuzk_submission_digest(ph_cuzk_digest *digest, const ph_cuzk_submission *submission,
                                    ph_error *error);

#endif

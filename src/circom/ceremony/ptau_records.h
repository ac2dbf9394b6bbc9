/* The chain of contributions in a .ptau. */
#ifndef PH_CIRCOM_CEREMONY_PTAU_RECORDS_H
#define PH_CIRCOM_CEREMONY_PTAU_RECORDS_H

#include "circom/ptau.h"

/* The hash of a new file of this power, whose points are all generators. */
ph_status ph_first_challenge(ph_ceremony_hash *challenge, const ph_curve *curve, unsigned power,
                             ph_job *job);

/* The point of G2 that a contributor multiplies by one of the three secrets. */
ph_point ph_ptau_proof_point(const ph_knowledge_proof *proof, ph_ptau_secret secret,
                             const ph_ceremony_hash *challenge, const ph_curve *curve);

/* The hash that a contributor publishes. */
ph_ceremony_hash ph_response_hash(const ph_ptau_record *record, const ph_curve *curve);

/* Returns PH_INVALID, and says why, unless each contribution follows from the one before. */
ph_status ph_check_ptau_records(const ph_ptau *ptau, const ph_curve *curve, ph_job *job);
uint64_t ph_ptau_records_bytes(const ph_ptau *ptau, const ph_job *job);

#endif

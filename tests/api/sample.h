/* A circuit on BN254 with small values, so that its witnesses need no field arithmetic. It has one
 * private input x, and constraints x * (x + i) = y_i, of which y_0 is the public output. */
#ifndef PH_TESTS_API_SAMPLE_H
#define PH_TESTS_API_SAMPLE_H

#include <proofhouse/proofhouse.h>

#include "folder.h"

/* LARGE gives each of the prover's phases work for several threads. */
enum { SMALL = 4, LARGE = 500, SAMPLE_X = 7 };

void write_circuit(const char *path, uint32_t constraints);
void write_witness(const char *path, uint32_t constraints, uint32_t x);

/* These two alter a copy of the sample's file. The key has zeros for its last two points, which are
 * then infinity, and the witness has a wrong last wire. */
void write_damaged_key(const char *path);
void write_wrong_witness(const char *path);

/* The text of public.json for an input x. */
typedef struct {
    char text[32];
} public_text;

public_text public_for(uint32_t x);

#define CIRCUIT proofhouse_file("circuit.r1cs")
#define WITNESS proofhouse_file("witness.wtns")
#define KEY proofhouse_file("key.zkey")

/* The three files above are in the working directory, and the witness is for SAMPLE_X. */
typedef struct {
    proofhouse_context *context;
    proofhouse_key *key;
    char *vk;
    char *proof;
} sample;

/* Group fixtures, which make the state a sample. */
int sample_create_small(void **state);
int sample_create_large(void **state);
int sample_destroy(void **state);

proofhouse_input text_input(const char *text);

/* Proves, and returns the first failure. It is PROOFHOUSE_INVALID unless the proof verifies under
 * the sample's key for the input x. It asserts nothing, so any thread may call it. */
proofhouse_status prove_and_verify(const sample *s, const proofhouse_key *key,
                                   proofhouse_input witness, uint32_t x,
                                   const proofhouse_monitor *monitor);

#endif

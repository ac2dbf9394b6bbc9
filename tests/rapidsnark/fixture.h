/* Keys and witnesses for tests that otherwise know only rapidsnark's interface. The circuit has one
 * private input x, some public copies of it, and some private copies of its square. */
#ifndef PH_TESTS_RAPIDSNARK_FIXTURE_H
#define PH_TESTS_RAPIDSNARK_FIXTURE_H

#include <prover.h>
#include <verifier.h>

#include "folder.h"

#include <stdbool.h>

typedef enum { BN254, BLS12_381 } curve;

typedef struct {
    curve field;
    uint32_t signals;
    uint32_t squares;
} circuit;

typedef struct {
    char *bytes; /* To free(). */
    size_t size;
} blob;

typedef struct {
    circuit shape;
    char path[32];
    blob zkey;
    char *vk;
    blob wtns; /* For x = -1, whose signals are as long as any. */
} fixture;

/* Leaves the key in the working directory. */
fixture fixture_create(circuit shape);
void fixture_destroy(fixture *f);

/* `x` is -1 or more. */
blob witness_for(circuit shape, int x);

enum { UNTOUCHED = '#' };

/* The mobile wrappers' buffers. */
typedef struct {
    char proof[1024];
    unsigned long long proof_size;
    char signals[1024];
    unsigned long long signals_size;
    char error[256];
} outputs;

/* The sizes are the capacities, and each buffer is a string of UNTOUCHED. */
outputs fresh_outputs(void);
bool is_untouched(const char *text, size_t capacity);

/* The last six arguments of a function that proves. */
#define INTO(out)                                                                                  \
    (out).proof, &(out).proof_size, (out).signals, &(out).signals_size, (out).error,               \
        sizeof(out).error

bool verifies(const fixture *f, const outputs *out);

#endif

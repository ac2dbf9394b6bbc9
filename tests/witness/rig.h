/* A generator for one of the modules in circuits/, whose interpreter and tape run separately. */
#ifndef PH_TESTS_WITNESS_RIG_H
#define PH_TESTS_WITNESS_RIG_H

#include "circom/witness/generator.h"
#include "support/testing.h"

enum { MOST_WIRES = 64, LARGEST_TEST_MODULE = 1 << 16, ENOUGH_BYTES = 64 << 20 };

typedef enum { INTERPRETER, TAPE, WAY_COUNT } way;

typedef struct {
    uint8_t bytes[LARGEST_TEST_MODULE];
    size_t size;
} module_file;

typedef struct {
    ph_wasm_generator generator;
    ph_job job;
    ph_scalar wires[MOST_WIRES];
} rig;

/* The result is valid until the next call. */
module_file *read_module(const char *name);

/* The generator has no tape yet, and a timeout that no test reaches. */
ph_status rig_open_bytes(rig *r, const module_file *file);
void rig_open(rig *r, const char *name);
ph_status rig_record(rig *r, uint64_t most_bytes);
void rig_close(rig *r);

/* Sets `wires`. Neither way falls back to the other. */
ph_status rig_run(rig *r, way how, const char *json);

/* Cancels the job once it has been polled `polls_left` times. */
void rig_cancel_after(rig *r, unsigned *polls_left);

#endif

/* A witness generator that circom 2 compiled to WebAssembly, and where it keeps things.
 *
 * A module has three parts: 81 functions of field arithmetic, a runtime that passes values to and
 * from JavaScript, and the circuit's own functions and templates. Only the last part is ever
 * interpreted. The arithmetic is replaced by element.h, and the runtime is read for the addresses
 * that it uses. */
#ifndef PH_CIRCOM_WITNESS_MODULE_H
#define PH_CIRCOM_WITNESS_MODULE_H

#include "base/input.h"
#include "circom/witness/wasm.h"
#include "curve/curve.h"

/* This is the most that Node loads. */
#define PH_LARGEST_MODULE ((uint64_t)1 << 30)

enum {
    PH_FIELD_FUNCTIONS = 81,
    PH_MESSAGE_BYTES = 256, /* The size of the buffer for a message. */
    PH_NO_FUNCTION = INT32_MAX,
};

/* The indices of the functions that the circuit calls outside itself, or PH_NO_FUNCTION. */
typedef struct {
    uint32_t raise;      /* exceptionHandler(code) */
    uint32_t end_log;    /* writeBufferMessage() */
    uint32_t reserve;    /* reserveStackFr(bytes) */
    uint32_t log_value;  /* copyFr2SharedRWMemory(element) */
    uint32_t log_text;   /* buildLogMessage(text) */
    uint32_t name_error; /* buildBufferMessage(template, line) */
} ph_runtime;

typedef struct {
    char *name;
    ph_buffer bytes;
    ph_wasm wasm;
    ph_curve_id curve;
    char version[20]; /* Of circom, as far as the module says. */
    /* Old compilers do not clear variables, so an unset one has what an earlier call left there. */
    bool may_read_stale_stack;

    ph_runtime runtime;
    uint32_t first_own; /* The first of the circuit's own functions. */
    uint32_t init;
    uint32_t main;           /* The main template, which runs once the inputs are set. */
    uint32_t main_component; /* Its argument. */

    /* These are addresses. */
    uint32_t signals;
    uint32_t message; /* A count of 4 bytes, and then the buffer. */
    uint32_t template_names;

    uint32_t wire_count;
    const uint8_t *wire_signals; /* The 32-bit index of each wire's signal. */
    uint32_t first_input;        /* A signal's index. The inputs follow one another. */
    uint32_t input_count;
    const uint8_t *input_map; /* A hash table of names. */
    uint32_t input_map_size;
    uint32_t input_entry_bytes;

    uint64_t memory_bytes; /* With room for the stack. */
} ph_module;

/* Reads all of the file. A file that is not such a module gives PH_BAD_KEY. */
ph_status ph_module_open(ph_module *module, const ph_input *file, ph_error *error);
void ph_module_close(ph_module *module);

/* BLAKE2b-256 of the file, in hexadecimal with no zero byte after it. */
typedef struct {
    char text[64];
} ph_module_hash;

ph_module_hash ph_hash_module(const ph_module *module);

/* The memory that an open module holds. */
uint64_t ph_module_bytes(const ph_module *module);

/* Sets the message for a module that circom cannot have written, and gives PH_BAD_KEY. */
ph_status ph_refuse_damaged_module(const ph_module *module, ph_error *error);

/* Values of the inputs, where 0 is the first. */
typedef struct {
    uint32_t first;
    uint32_t count;
} ph_input_span;

/* Returns whether the circuit has an input of that name, such as "a" or "p[0].x". */
bool ph_module_find_input(ph_input_span *span, const ph_module *module, const char *name,
                          size_t length);

/* Writes "template NAME" or "function NAME", for a number that `name_error` takes. */
void ph_module_name_template(char name[PH_MESSAGE_BYTES], const ph_module *module, uint32_t number);

#endif

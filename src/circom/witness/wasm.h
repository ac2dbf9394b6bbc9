/* WebAssembly's binary format, as far as circom uses it. Nothing here is specific to circom. */
#ifndef PH_CIRCOM_WITNESS_WASM_H
#define PH_CIRCOM_WITNESS_WASM_H

#include "base/memory.h"

#include <stdbool.h>

enum { PH_WASM_PAGE_BYTES = 1 << 16, PH_WASM_NOT_IN_TABLE = INT32_MAX };

typedef enum {
    PH_WASM_BLOCK = 0x02,
    PH_WASM_LOOP = 0x03,
    PH_WASM_IF = 0x04,
    PH_WASM_ELSE = 0x05,
    PH_WASM_END = 0x0b,
    PH_WASM_BR = 0x0c,
    PH_WASM_BR_IF = 0x0d,
    PH_WASM_RETURN = 0x0f,
    PH_WASM_CALL = 0x10,
    PH_WASM_CALL_INDIRECT = 0x11,
    PH_WASM_DROP = 0x1a,
    PH_WASM_LOCAL_GET = 0x20,
    PH_WASM_LOCAL_SET = 0x21,
    PH_WASM_LOCAL_TEE = 0x22,
    PH_WASM_GLOBAL_SET = 0x24,
    PH_WASM_LOAD = 0x28,
    PH_WASM_STORE = 0x36,
    PH_WASM_LAST_STORE = 0x3e,
    PH_WASM_MEMORY_SIZE = 0x3f,
    PH_WASM_MEMORY_GROW = 0x40,
    PH_WASM_CONST = 0x41,
    PH_WASM_CONST_64 = 0x42,
    PH_WASM_EQZ = 0x45,
    PH_WASM_EQ = 0x46,
    PH_WASM_LT_U = 0x49,
    PH_WASM_ADD = 0x6a,
    PH_WASM_SUB = 0x6b,
    PH_WASM_MUL = 0x6c,
} ph_wasm_opcode;

/* The immediate of a block with no result. */
enum { PH_WASM_NO_RESULT = 0x40 };

/* A read past the end gives zeros and sets `has_failed`, so a caller may check once at the end. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    bool has_failed;
} ph_wasm_reader;

typedef struct {
    uint8_t opcode;
    /* An index, a memory access's offset, or the low 32 bits of a constant. */
    uint32_t immediate;
} ph_wasm_instruction;

uint32_t ph_wasm_read_u32(ph_wasm_reader *reader);
ph_wasm_instruction ph_wasm_read_instruction(ph_wasm_reader *reader);

typedef struct {
    uint32_t offset; /* Of its body in the module. Imports have none. */
    uint32_t size;
    uint32_t table_index; /* Its first place in the table, or PH_WASM_NOT_IN_TABLE. */
    uint8_t parameters;
    uint8_t results;
} ph_wasm_function;

typedef struct {
    uint32_t address;
    uint32_t offset;
    uint32_t size;
} ph_wasm_segment;

/* It borrows the module's bytes. */
typedef struct {
    const uint8_t *bytes;
    ph_wasm_reader sections[12]; /* By their ids. */

    /* ph_wasm_index sets the rest. */
    uint32_t import_count;
    uint32_t function_count; /* Imports come first. */
    ph_buffer functions;
    uint32_t table_size;
    ph_buffer table; /* Function indices. */
    uint32_t segment_count;
    ph_buffer segments;
    uint64_t memory_bytes;
    uint64_t code_bytes;
} ph_wasm;

/* Finds the sections of a module of under 4 GiB, and returns whether each is whole. */
bool ph_wasm_open(ph_wasm *wasm, const uint8_t *bytes, size_t size);

/* These return whether there is a function of that name. They need only ph_wasm_open. */
bool ph_wasm_find_export(uint32_t *function, const ph_wasm *wasm, const char *name);
bool ph_wasm_find_import(uint32_t *function, const ph_wasm *wasm, const char *name);

/* Lists the functions, the table and the data. It gives PH_BAD_INPUT, with no message, if one of
 * those is malformed or uses a feature that circom does not. */
ph_status ph_wasm_index(ph_wasm *wasm, ph_error *error);
void ph_wasm_close(ph_wasm *wasm);

/* Reads the instructions of a function, whose index is in range. `locals` may be null. It counts
 * the parameters too. */
ph_wasm_reader ph_wasm_body(uint64_t *locals, const ph_wasm *wasm, uint32_t function);

/* The initial bytes at an address, or null unless one segment has them all. */
const uint8_t *ph_wasm_data(const ph_wasm *wasm, uint64_t address, uint64_t size);

static inline const ph_wasm_function *ph_wasm_function_at(const ph_wasm *wasm, uint32_t function)
{
    return (const ph_wasm_function *)wasm->functions.data + function;
}

#endif

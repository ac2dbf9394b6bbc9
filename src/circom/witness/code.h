/* A module's functions, translated from WebAssembly's stack code into register code.
 *
 * Every operand is a register plus a constant, which absorbs most of circom's address arithmetic.
 * Register 0 is always zero. The function's parameters and locals follow it, and then temporaries.
 */
#ifndef PH_CIRCOM_WITNESS_CODE_H
#define PH_CIRCOM_WITNESS_CODE_H

#include "circom/witness/element.h"
#include "circom/witness/module.h"

/* In the comments, x, y and z are the operands' values, [x] is the element at x, and `to` is the
 * register of x. Codes below PH_OPERATOR_COUNT are operators: [x] = [y] OPERATOR [z]. */
typedef enum {
    PH_OP_COPY = PH_OPERATOR_COUNT, /* [x] = [y] */
    /* [x] = whether the arrays at y and z are equal. The next instruction's y is their length. */
    PH_OP_ARRAYS_EQUAL,
    PH_OP_INDEX, /* to = [y] as an integer */

    PH_OP_MOVE,         /* to = y */
    PH_OP_MULTIPLY_ADD, /* to = y * the constant of x + z */
    PH_OP_MULTIPLY,     /* to = y * z */
    PH_OP_IS_EQUAL,     /* to = y == z */
    PH_OP_IS_BELOW,     /* to = y < z */
    PH_OP_LOAD,         /* to = the 32 bits at y + the constant of z */
    PH_OP_STORE,        /* The 32 bits at x + the constant of z = y */
    PH_OP_RESERVE,      /* to = the stack pointer, which then grows by y */

    /* The constant of x is the target. The first two test y, and the next two test [y]. For those,
     * the constant of z is where the two ways join if they are an `if`, and otherwise zero. */
    PH_OP_JUMP_IF_ZERO,
    PH_OP_JUMP_UNLESS_ZERO,
    PH_OP_JUMP_IF_FALSE,
    PH_OP_JUMP_IF_TRUE,
    PH_OP_JUMP,
    PH_OP_CALL,     /* to = the function whose index is the constant of x, of y and z */
    PH_OP_DISPATCH, /* to = the template at z in the table, of y */
    PH_OP_RETURN,   /* Gives y. */

    PH_OP_FAIL,      /* In template x, at line y */
    PH_OP_LOG_VALUE, /* Of [x] */
    PH_OP_LOG_TEXT,  /* At x */
    PH_OP_LOG_END,
} ph_opcode;

typedef struct {
    uint16_t code;
    uint16_t registers[3];
    uint32_t constants[3];
} ph_instruction;

typedef struct {
    const ph_instruction *start; /* Null until it is translated. Jumps count from here. */
    uint32_t length;
    uint32_t registers; /* No instruction uses one beyond these. */
} ph_code;

/* The most that ph_translate allocates. */
uint64_t ph_translating_bytes(void);

/* Translates one of the circuit's own functions, or `init`, into `room`. The code ends in a return,
 * and its jumps and callees are in range. Code that circom would not write gives PH_BAD_KEY. */
ph_status ph_translate(ph_code *code, ph_instruction *room, size_t capacity,
                       const ph_module *module, uint32_t function, ph_error *error);

#endif

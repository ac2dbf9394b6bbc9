#include "circom/witness/code.h"

enum { MOST_REGISTERS = UINT16_MAX, MOST_LOCALS = 1024, DEEPEST = 1 << 14 };

/* A value on WebAssembly's stack, for which no code need exist yet: register * scale + constant. A
 * temporary register belongs to one operand, and is free once that has been used. */
typedef struct {
    uint32_t reg;
    uint32_t scale;
    uint32_t constant;
} operand;

typedef struct {
    uint8_t opcode; /* A block, loop, if or else. */
    uint32_t start; /* A loop's first instruction, or an if's test. */
    /* The latest jump to the end, plus one. Until the end is known, each holds the one before. */
    uint32_t exits;
    uint32_t height;
    uint32_t result; /* A register, or zero. */
} block;

typedef struct {
    const ph_module *module;
    ph_wasm_reader reader;
    ph_instruction *code;
    uint32_t length;
    size_t capacity;

    ph_buffer stack;
    uint32_t height;
    uint32_t saved_height; /* No operand below this uses a local. */
    ph_buffer blocks;
    uint32_t depth;

    uint32_t first_temporary;
    uint32_t registers;
    ph_buffer free_registers;
    uint32_t free_count;

    bool has_result;
    /* After a failure the functions below still return usable values, so it is checked once. */
    ph_status status;
    ph_error *error;
} translator;

static const operand NOTHING = {0, 1, 0};

/* A list grows to under twice its limit, and is copied as it does. */
uint64_t ph_translating_bytes(void)
{
    return ph_buffers_footprint(3 * DEEPEST * (sizeof(operand) + sizeof(block) + sizeof(uint32_t)),
                                1);
}

static void refuse(translator *t)
{
    if (t->status == PH_OK)
        t->status = ph_refuse_damaged_module(t->module, t->error);
}

/* Returns whether a list of `count` items has room for one more. */
static bool make_room(translator *t, ph_buffer *list, size_t count, size_t item_size)
{
    if (count == DEEPEST)
        refuse(t);
    if (t->status == PH_OK && (count + 1) * item_size > list->size)
        t->status = ph_buffer_reserve(list, (count + 16) * item_size, t->error);
    return t->status == PH_OK;
}

static operand constant_of(uint32_t value)
{
    return (operand){0, 1, value};
}

static operand in_register(uint32_t reg)
{
    return (operand){reg, 1, 0};
}

static uint32_t take_register(translator *t)
{
    if (t->free_count > 0)
        return ((uint32_t *)t->free_registers.data)[--t->free_count];
    if (t->registers < MOST_REGISTERS)
        return t->registers++;
    refuse(t);
    return 0;
}

static void release(translator *t, operand value)
{
    if (value.reg >= t->first_temporary &&
        make_room(t, &t->free_registers, t->free_count, sizeof(uint32_t)))
        ((uint32_t *)t->free_registers.data)[t->free_count++] = value.reg;
}

/* The operands' scales are 1. It releases y and z. */
static void emit(translator *t, unsigned code, operand x, operand y, operand z)
{
    if (t->length == t->capacity)
        refuse(t);
    if (t->status == PH_OK)
        t->code[t->length++] = (ph_instruction){(uint16_t)code,
                                                {(uint16_t)x.reg, (uint16_t)y.reg, (uint16_t)z.reg},
                                                {x.constant, y.constant, z.constant}};
    release(t, y);
    release(t, z);
}

/* Emits an instruction whose x is an address, which it releases too. */
static void emit_at(translator *t, unsigned code, operand x, operand y, operand z)
{
    emit(t, code, x, y, z);
    release(t, x);
}

/* Emits an instruction that sets a new temporary, and gives that. */
static operand compute(translator *t, ph_opcode code, uint32_t constant, operand y, operand z)
{
    const uint32_t reg = take_register(t);
    emit(t, code, (operand){reg, 1, constant}, y, z);
    return in_register(reg);
}

static void assign(translator *t, uint32_t reg, operand value)
{
    if (value.scale == 1)
        emit(t, PH_OP_MOVE, in_register(reg), value, NOTHING);
    else
        emit(t, PH_OP_MULTIPLY_ADD, (operand){reg, 1, value.scale}, in_register(value.reg),
             constant_of(value.constant));
}

static operand in_temporary(translator *t, operand value)
{
    const uint32_t reg = take_register(t);
    assign(t, reg, value);
    return in_register(reg);
}

static operand unscaled(translator *t, operand value)
{
    return value.scale == 1 ? value : in_temporary(t, value);
}

static block *innermost(const translator *t)
{
    return (block *)t->blocks.data + t->depth - 1;
}

static void push(translator *t, operand value)
{
    if (make_room(t, &t->stack, t->height, sizeof value))
        ((operand *)t->stack.data)[t->height++] = value;
}

static operand pop_scaled(translator *t)
{
    if (t->height == innermost(t)->height) {
        refuse(t);
        return NOTHING;
    }
    t->height--;
    t->saved_height = (uint32_t)ph_min(t->saved_height, t->height);
    return ((operand *)t->stack.data)[t->height];
}

static operand pop(translator *t)
{
    return unscaled(t, pop_scaled(t));
}

/* Copies the stack's operands out of the locals, before code that may change those. */
static void save_operands(translator *t)
{
    for (; t->saved_height < t->height; t->saved_height++) {
        operand *value = (operand *)t->stack.data + t->saved_height;
        if (value->reg != 0 && value->reg < t->first_temporary)
            *value = in_temporary(t, *value);
    }
}

static operand scaled(operand value, uint32_t factor)
{
    return (operand){value.reg, value.reg ? value.scale * factor : 1, value.constant * factor};
}

static operand sum(translator *t, operand a, operand b)
{
    const uint32_t constant = a.constant + b.constant;
    operand result = a.reg ? a : b;
    if (a.reg && b.reg) {
        const operand multiplied = b.scale == 1 ? a : b, other = b.scale == 1 ? b : a;
        result = compute(t, PH_OP_MULTIPLY_ADD, multiplied.scale, in_register(multiplied.reg),
                         unscaled(t, (operand){other.reg, other.scale, 0}));
    }
    result.constant = constant;
    return result;
}

static operand product(translator *t, operand a, operand b)
{
    if (!a.reg || !b.reg)
        return a.reg ? scaled(a, b.constant) : scaled(b, a.constant);
    a = unscaled(t, a);
    return compute(t, PH_OP_MULTIPLY, 0, a, unscaled(t, b));
}

static void translate_arithmetic(translator *t, uint8_t opcode)
{
    const operand b = pop_scaled(t), a = pop_scaled(t);
    if (opcode == PH_WASM_MUL)
        push(t, product(t, a, b));
    else
        push(t, sum(t, a, opcode == PH_WASM_ADD ? b : scaled(b, UINT32_MAX)));
}

/* Skips the next instruction if it has this opcode, which has no immediate. */
static bool skip_if(translator *t, uint8_t opcode)
{
    const bool matches = t->reader.at != t->reader.end && *t->reader.at == opcode;
    if (matches)
        t->reader.at++;
    return matches;
}

static void open_block(translator *t, uint8_t opcode, uint32_t type)
{
    save_operands(t);
    const uint32_t result = type == PH_WASM_NO_RESULT ? 0 : take_register(t);
    if (make_room(t, &t->blocks, t->depth, sizeof(block)))
        ((block *)t->blocks.data)[t->depth++] =
            (block){.opcode = opcode, .start = t->length, .height = t->height, .result = result};
}

static void jump_to(translator *t, block *target, ph_opcode code, operand condition)
{
    const bool is_loop = target->opcode == PH_WASM_LOOP;
    emit(t, code, constant_of(is_loop ? target->start : target->exits), condition, NOTHING);
    if (!is_loop)
        target->exits = t->length;
}

/* circom never branches with a value, or out of the function. */
static void branch(translator *t, uint32_t levels, ph_opcode code, operand condition)
{
    if (levels >= t->depth - 1 || (innermost(t) - levels)->result)
        refuse(t);
    else
        jump_to(t, innermost(t) - levels, code, condition);
}

/* A test is part of the `if` or `br_if` that follows it. `jump_if_zero` is the first of a pair of
 * codes, whose second tests for the opposite. Returns false if neither follows. */
static bool translate_test(translator *t, ph_opcode jump_if_zero, operand value, bool is_negated)
{
    if (skip_if(t, PH_WASM_IF)) {
        open_block(t, PH_WASM_IF, ph_wasm_read_u32(&t->reader));
        emit(t, jump_if_zero + is_negated, NOTHING, value, NOTHING);
    } else if (skip_if(t, PH_WASM_BR_IF)) {
        branch(t, ph_wasm_read_u32(&t->reader), jump_if_zero + !is_negated, value);
    } else {
        return false;
    }
    return true;
}

static void leave_result(translator *t)
{
    const block *own = innermost(t);
    if (own->result)
        assign(t, own->result, pop_scaled(t));
    if (t->height != own->height)
        refuse(t);
}

/* `is_reachable` says whether the code before it can run on into it. */
static void translate_else(translator *t, bool is_reachable)
{
    block *own = innermost(t);
    if (own->opcode != PH_WASM_IF)
        refuse(t);
    if (is_reachable) {
        leave_result(t);
        jump_to(t, own, PH_OP_JUMP, NOTHING);
    }
    if (t->status == PH_OK)
        t->code[own->start].constants[0] = t->length;
    own->opcode = PH_WASM_ELSE;
}

static void translate_return(translator *t)
{
    emit(t, PH_OP_RETURN, NOTHING, t->has_result ? pop(t) : NOTHING, NOTHING);
}

static void translate_end(translator *t, bool is_reachable)
{
    if (t->depth == 1 && is_reachable)
        translate_return(t);
    else if (t->depth == 1)
        emit(t, PH_OP_RETURN, NOTHING, NOTHING, NOTHING);
    else if (is_reachable)
        leave_result(t);
    const block own = *innermost(t);
    t->depth--;
    if (t->status != PH_OK)
        return;
    for (uint32_t exit = own.exits; exit > 0;) {
        uint32_t *target = &t->code[exit - 1].constants[0];
        exit = *target;
        *target = t->length;
    }
    if (own.opcode == PH_WASM_IF)
        t->code[own.start].constants[0] = t->length;
    if (own.opcode == PH_WASM_IF || own.opcode == PH_WASM_ELSE)
        t->code[own.start].constants[2] = own.result ? 0 : t->length;
    if (own.result)
        push(t, in_register(own.result));
}

/* Skips what follows a jump or a return, up to the end of its block. */
static void skip_unreachable(translator *t)
{
    while (t->height > innermost(t)->height)
        release(t, pop_scaled(t));
    for (uint32_t nested = 0; !t->reader.has_failed;) {
        const uint8_t opcode = ph_wasm_read_instruction(&t->reader).opcode;
        if (nested == 0 && (opcode == PH_WASM_ELSE || opcode == PH_WASM_END)) {
            (opcode == PH_WASM_ELSE ? translate_else : translate_end)(t, false);
            return;
        }
        nested += opcode >= PH_WASM_BLOCK && opcode <= PH_WASM_IF;
        nested -= opcode == PH_WASM_END;
    }
}

/* The positions of the field functions that a circuit calls. */
enum { COPY = 33, IS_TRUE = 35, TO_INTEGER = 43, EQUAL = 48 };

static const struct {
    uint8_t position;
    uint8_t op;
} OPERATORS[] = {
    {44, PH_ADD},        {54, PH_MUL},         {45, PH_SUB},     {52, PH_LESS},
    {EQUAL, PH_EQUAL},   {49, PH_UNEQUAL},     {50, PH_GREATER}, {51, PH_AT_LEAST},
    {53, PH_AT_MOST},    {55, PH_QUOTIENT},    {58, PH_DIV},     {56, PH_REMAINDER},
    {68, PH_SHIFT_LEFT}, {69, PH_SHIFT_RIGHT}, {59, PH_POW},     {71, PH_BIT_AND},
    {73, PH_BIT_OR},     {75, PH_BIT_XOR},     {78, PH_AND},     {79, PH_OR},
    {41, PH_NEGATE},     {77, PH_BIT_NOT},     {80, PH_NOT},
};

static void translate_operator(translator *t, ph_operator op)
{
    const operand b = pop(t), a = op >= PH_NEGATE ? b : pop(t), result = pop(t);
    emit_at(t, op, result, a, op >= PH_NEGATE ? NOTHING : b);
    if (op >= PH_NEGATE && t->status == PH_OK) {
        t->code[t->length - 1].registers[2] = (uint16_t)b.reg;
        t->code[t->length - 1].constants[2] = b.constant;
    }
}

static void translate_field_call(translator *t, uint32_t position)
{
    if (position == COPY) {
        const operand source = pop(t);
        emit_at(t, PH_OP_COPY, pop(t), source, NOTHING);
    } else if (position == TO_INTEGER) {
        push(t, compute(t, PH_OP_INDEX, 0, pop(t), NOTHING));
    } else if (position == IS_TRUE) {
        const operand address = pop(t);
        if (!translate_test(t, PH_OP_JUMP_IF_FALSE, address, skip_if(t, PH_WASM_EQZ)))
            refuse(t);
    } else {
        size_t i = 0;
        while (i < PH_LENGTH(OPERATORS) && OPERATORS[i].position != position)
            i++;
        if (i < PH_LENGTH(OPERATORS))
            translate_operator(t, OPERATORS[i].op);
        else
            refuse(t);
    }
}

/* The other imports only print what the instructions before them prepared. */
static void translate_runtime_call(translator *t, uint32_t function)
{
    const ph_runtime *runtime = &t->module->runtime;
    if (function == runtime->reserve) {
        push(t, compute(t, PH_OP_RESERVE, 0, pop(t), NOTHING));
    } else if (function == runtime->name_error) {
        const operand line = pop(t);
        emit_at(t, PH_OP_FAIL, pop(t), line, NOTHING);
    } else if (function == runtime->raise) {
        release(t, pop_scaled(t));
        emit(t, PH_OP_FAIL, constant_of(UINT32_MAX), NOTHING, NOTHING);
    } else if (function == runtime->log_value) {
        emit_at(t, PH_OP_LOG_VALUE, pop(t), NOTHING, NOTHING);
        if (runtime->end_log == PH_NO_FUNCTION)
            emit(t, PH_OP_LOG_END, NOTHING, NOTHING, NOTHING);
    } else if (function == runtime->log_text) {
        emit_at(t, PH_OP_LOG_TEXT, pop(t), NOTHING, NOTHING);
        if (!skip_if(t, PH_WASM_CALL) || ph_wasm_read_u32(&t->reader) != runtime->end_log)
            refuse(t);
    } else if (function == runtime->end_log) {
        emit(t, PH_OP_LOG_END, NOTHING, NOTHING, NOTHING);
    } else if (function < t->module->wasm.import_count) {
        for (unsigned i = ph_wasm_function_at(&t->module->wasm, function)->parameters; i > 0; i--)
            release(t, pop_scaled(t));
    } else {
        refuse(t);
    }
}

static void finish_call(translator *t, operand result, uint32_t like)
{
    if (ph_wasm_function_at(&t->module->wasm, like)->results)
        push(t, result);
    else
        release(t, result);
}

static void translate_call(translator *t, uint32_t function)
{
    const ph_wasm *wasm = &t->module->wasm;
    if (function - wasm->import_count < PH_FIELD_FUNCTIONS) {
        translate_field_call(t, function - wasm->import_count);
    } else if (function >= wasm->function_count) {
        refuse(t);
    } else if (function < t->module->first_own) {
        translate_runtime_call(t, function);
    } else {
        const operand second =
            ph_wasm_function_at(wasm, function)->parameters > 1 ? pop(t) : NOTHING;
        finish_call(t, compute(t, PH_OP_CALL, function, pop(t), second), function);
    }
}

/* Every template has the main template's type. */
static void translate_dispatch(translator *t)
{
    const operand index = pop(t);
    finish_call(t, compute(t, PH_OP_DISPATCH, 0, pop(t), index), t->module->main);
}

/* The message buffer is never read, so stores to it are left out. */
static void translate_store(translator *t, uint32_t offset)
{
    const operand value = pop(t), address = pop(t);
    if (address.reg == 0 && address.constant - t->module->message < 4 + PH_MESSAGE_BYTES)
        release(t, value);
    else
        emit_at(t, PH_OP_STORE, address, value, constant_of(offset));
}

static uint32_t register_of(translator *t, uint32_t local)
{
    if (local >= t->first_temporary - 1)
        refuse(t);
    return t->status == PH_OK ? local + 1 : 0;
}

static void translate_set(translator *t, uint32_t local)
{
    const operand value = pop_scaled(t);
    save_operands(t);
    assign(t, register_of(t, local), value);
}

/* circom compares arrays in a loop that stops at the first difference. That branch on signals would
 * prevent a tape, so the loop becomes one instruction. It starts after a `block`. */
static bool translate_array_comparison(translator *t)
{
    static const uint8_t PATTERN[] = {
        PH_WASM_LOOP,      PH_WASM_LOCAL_GET, PH_WASM_LOCAL_GET, PH_WASM_LOCAL_GET,
        PH_WASM_CALL,      PH_WASM_LOCAL_GET, PH_WASM_CALL,      PH_WASM_EQZ,
        PH_WASM_BR_IF,     PH_WASM_LOCAL_GET, PH_WASM_CONST,     PH_WASM_SUB,
        PH_WASM_LOCAL_TEE, PH_WASM_EQZ,       PH_WASM_BR_IF,     PH_WASM_LOCAL_GET,
        PH_WASM_CONST,     PH_WASM_ADD,       PH_WASM_LOCAL_SET, PH_WASM_LOCAL_GET,
        PH_WASM_CONST,     PH_WASM_ADD,       PH_WASM_LOCAL_SET, PH_WASM_BR,
        PH_WASM_END,       PH_WASM_END};
    enum { RESULT = 1, LEFT, RIGHT, OPERATOR, COUNT = 9 };
    uint32_t found[PH_LENGTH(PATTERN)];
    ph_wasm_reader ahead = t->reader;
    for (size_t i = 0; i < PH_LENGTH(PATTERN); i++) {
        const ph_wasm_instruction next = ph_wasm_read_instruction(&ahead);
        if (next.opcode != PATTERN[i])
            return false;
        found[i] = next.immediate;
    }
    if (found[OPERATOR] != t->module->wasm.import_count + EQUAL)
        return false;
    t->reader = ahead;
    emit(t, PH_OP_ARRAYS_EQUAL, in_register(register_of(t, found[RESULT])),
         in_register(register_of(t, found[LEFT])), in_register(register_of(t, found[RIGHT])));
    const operand count = in_register(register_of(t, found[COUNT]));
    emit(t, PH_OP_MOVE, count, count, NOTHING);
    return true;
}

static void translate_comparison(translator *t, uint8_t opcode)
{
    const operand last = pop(t);
    if (opcode != PH_WASM_EQZ)
        push(t,
             compute(t, opcode == PH_WASM_EQ ? PH_OP_IS_EQUAL : PH_OP_IS_BELOW, 0, pop(t), last));
    else if (!translate_test(t, PH_OP_JUMP_IF_ZERO, last, true))
        push(t, compute(t, PH_OP_IS_EQUAL, 0, last, NOTHING));
}

static void translate_control(translator *t, ph_wasm_instruction next)
{
    switch (next.opcode) {
    case PH_WASM_CALL:
        translate_call(t, next.immediate);
        break;
    case PH_WASM_CALL_INDIRECT:
        translate_dispatch(t);
        break;
    case PH_WASM_BLOCK:
    case PH_WASM_LOOP:
        if (next.opcode == PH_WASM_LOOP || !translate_array_comparison(t))
            open_block(t, next.opcode, next.immediate);
        break;
    case PH_WASM_ELSE:
        translate_else(t, true);
        break;
    case PH_WASM_END:
        translate_end(t, true);
        break;
    case PH_WASM_BR:
        branch(t, next.immediate, PH_OP_JUMP, NOTHING);
        skip_unreachable(t);
        break;
    case PH_WASM_RETURN:
        translate_return(t);
        skip_unreachable(t);
        break;
    default:
        refuse(t);
    }
}

static void translate_instruction(translator *t)
{
    const uint8_t peeked = t->reader.at != t->reader.end ? *t->reader.at : 0;
    if (peeked == PH_WASM_IF || peeked == PH_WASM_BR_IF) {
        translate_test(t, PH_OP_JUMP_IF_ZERO, pop(t), false);
        return;
    }
    const ph_wasm_instruction next = ph_wasm_read_instruction(&t->reader);
    switch (next.opcode) {
    case PH_WASM_CONST:
        push(t, constant_of(next.immediate));
        break;
    case PH_WASM_LOCAL_GET:
        push(t, in_register(register_of(t, next.immediate)));
        break;
    case PH_WASM_LOCAL_SET:
    case PH_WASM_LOCAL_TEE:
        translate_set(t, next.immediate);
        if (next.opcode == PH_WASM_LOCAL_TEE)
            push(t, in_register(register_of(t, next.immediate)));
        break;
    case PH_WASM_ADD:
    case PH_WASM_SUB:
    case PH_WASM_MUL:
        translate_arithmetic(t, next.opcode);
        break;
    case PH_WASM_EQ:
    case PH_WASM_LT_U:
    case PH_WASM_EQZ:
        translate_comparison(t, next.opcode);
        break;
    case PH_WASM_LOAD:
        push(t, compute(t, PH_OP_LOAD, 0, pop(t), constant_of(next.immediate)));
        break;
    case PH_WASM_STORE:
        translate_store(t, next.immediate);
        break;
    case PH_WASM_DROP:
        release(t, pop_scaled(t));
        break;
    default:
        translate_control(t, next);
    }
}

ph_status ph_translate(ph_code *code, ph_instruction *room, size_t capacity,
                       const ph_module *module, uint32_t function, ph_error *error)
{
    uint64_t locals;
    translator t = {.module = module,
                    .reader = ph_wasm_body(&locals, &module->wasm, function),
                    .code = room,
                    .capacity = capacity,
                    .has_result = ph_wasm_function_at(&module->wasm, function)->results,
                    .error = error};
    if (locals > MOST_LOCALS)
        return ph_refuse_damaged_module(module, error);
    /* A call always passes two arguments. */
    t.registers = t.first_temporary = 1 + (uint32_t)ph_max(locals, 2);
    open_block(&t, PH_WASM_BLOCK, PH_WASM_NO_RESULT);
    while (t.status == PH_OK && t.depth > 0)
        translate_instruction(&t);
    ph_buffer_free(&t.stack);
    ph_buffer_free(&t.blocks);
    ph_buffer_free(&t.free_registers);
    if (t.status == PH_OK)
        *code = (ph_code){room, t.length, t.registers};
    return t.status;
}

#include "groth16/circuit.h"

typedef struct {
    uint8_t records[3][BIT_COUNT][PH_TERM_BYTES];
    size_t counts[3];
} constraint;

enum { A, B, C };

/* The wire that holds x after this many steps. */
static uint32_t wire_after(uint32_t steps)
{
    return steps == 0            ? WIRE_PACKED
           : steps == STEP_COUNT ? WIRE_RESULT
                                 : WIRE_FIRST_STEP + steps - 1;
}

circuit circuit_with_random_witness(const subject *s)
{
    circuit c = {.field = s->curve->fr, .witness[WIRE_ONE] = {{1}}};
    big x = BIG(0);
    for (size_t i = 0; i < BIT_COUNT; i++) {
        const big bit = BIG(random_below(2));
        c.witness[WIRE_FIRST_BIT + i] = big_to_scalar(bit);
        x = big_add(x, big_shift_up(bit, i));
    }
    for (uint32_t step = 0; step <= STEP_COUNT; step++) {
        c.witness[wire_after(step)] = big_to_scalar(x);
        x = mod_mul(x, big_add(x, BIG(step)), s->reference.r);
    }
    return c;
}

static void append(constraint *to, size_t side, uint32_t wire, big coefficient)
{
    uint8_t *record = to->records[side][to->counts[side]++];
    memcpy(record, &wire, sizeof wire);
    big_to_words(record + sizeof wire, PH_SCALAR_WORDS, coefficient);
}

static void write_constraint(constraint *out, uint32_t row)
{
    if (row < STEP_COUNT) {
        append(out, A, wire_after(row), BIG(1));
        append(out, B, wire_after(row), BIG(1));
        append(out, B, WIRE_ONE, BIG(row));
        append(out, C, wire_after(row + 1), BIG(1));
    } else if (row == STEP_COUNT) {
        append(out, A, WIRE_PACKED, BIG(1));
        append(out, B, WIRE_ONE, BIG(1));
        for (uint32_t i = 0; i < BIT_COUNT; i++)
            append(out, C, WIRE_FIRST_BIT + i, big_power_of_two(i));
    } else {
        for (size_t side = A; side <= C; side++)
            append(out, side, WIRE_FIRST_BIT + 2 * (row - STEP_COUNT - 1), BIG(1));
    }
}

static ph_status visit(const void *data, ph_constraint_visitor *visitor, void *context, ph_job *job)
{
    (void)data;
    for (uint32_t row = 0; row < CONSTRAINT_COUNT; row++) {
        constraint written = {0};
        write_constraint(&written, row);
        ph_terms sides[3];
        for (size_t side = A; side <= C; side++)
            sides[side] = (ph_terms){(const uint8_t *)written.records[side], PH_TERM_BYTES,
                                     written.counts[side]};
        PH_TRY(visitor(context, row, sides, &job->error));
    }
    return PH_OK;
}

ph_constraint_source circuit_constraints(void)
{
    return (ph_constraint_source){WIRE_COUNT, PUBLIC_COUNT, CONSTRAINT_COUNT, visit, NULL, {0}};
}

typedef struct {
    const circuit *c;
    ph_mont_scalar sides[3][1 << LOG_DOMAIN];
} filler;

static ph_status fill_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)error;
    filler *f = context;
    const ph_scalar_field *field = f->c->field;
    for (size_t side = 0; side < 3; side++) {
        ph_mont_scalar *sum = &f->sides[side][row];
        for (size_t i = 0; i < sides[side].count; i++) {
            const ph_scalar coefficient = ph_term_coefficient(&sides[side], i);
            ph_mont_scalar term;
            ph_mont_scalar value;
            field->to_montgomery(&term, &coefficient);
            field->to_montgomery(&value, &f->c->witness[ph_term_wire(&sides[side], i)]);
            field->mont_mul(&term, &term, &value);
            field->mont_add(sum, sum, &term);
        }
    }
    return PH_OK;
}

static ph_status fill(const void *data, const ph_rows *rows, ph_job *job)
{
    filler f = {.c = data};
    for (size_t wire = 0; wire <= PUBLIC_COUNT; wire++)
        f.c->field->to_montgomery(&f.sides[A][CONSTRAINT_COUNT + wire], &f.c->witness[wire]);
    PH_TRY(visit(NULL, fill_row, &f, job));
    for (size_t side = 0; side < 3; side++) {
        if (rows->side[side])
            memcpy(rows->side[side], &f.sides[side][rows->first],
                   rows->count * sizeof(ph_mont_scalar));
    }
    return PH_OK;
}

ph_row_source circuit_rows(const circuit *c, bool has_c)
{
    return (ph_row_source){.fill = fill, .data = c, .has_c = has_c, .can_seek = has_c};
}

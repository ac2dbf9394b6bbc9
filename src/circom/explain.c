#include "circom/explain.h"

#include "circom/witness/symbols.h"
#include "field/numeral.h"

#include <inttypes.h>

enum { MOST_TERMS = 12, LONGEST_NAME = 200 };

typedef struct {
    uint32_t wire;
    ph_scalar coefficient;
    char name[LONGEST_NAME + 1]; /* Empty if it is unknown. */
} term;

typedef struct {
    const ph_r1cs *r1cs;
    uint64_t row;
    term terms[3][MOST_TERMS];
    size_t counts[3]; /* They may be over MOST_TERMS. */
} constraint;

/* It stops the visit at the row, with PH_INVALID. */
static ph_status keep_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)error;
    constraint *c = context;
    if (row < c->row)
        return PH_OK;
    for (size_t side = 0; side < 3; side++) {
        c->counts[side] = sides[side].count;
        for (size_t i = 0; i < ph_min(sides[side].count, MOST_TERMS); i++)
            c->terms[side][i] = (term){.wire = ph_term_wire(&sides[side], i),
                                       .coefficient = ph_term_coefficient(&sides[side], i)};
    }
    return PH_INVALID;
}

/* The circuit's labels give each wire's signal too, which shows whether the .sym belongs to it. */
static ph_status take_name(term *own, const ph_r1cs *r1cs, const ph_signal_name *symbol,
                           ph_error *error)
{
    const ph_section *labels = &r1cs->labels;
    uint64_t label = symbol->signal;
    if (labels->size > own->wire * sizeof label)
        PH_TRY(ph_input_read(labels->input, &label, labels->offset + own->wire * sizeof label,
                             sizeof label, error));
    if (label != symbol->signal)
        return ph_fail(error, PH_BAD_INPUT, "it is of another circuit than %s",
                       r1cs->constraints.input->name);
    snprintf(own->name, sizeof own->name, "%s", symbol->name);
    ph_make_printable(own->name);
    return PH_OK;
}

static ph_status note_symbol(void *user, const ph_signal_name *symbol, ph_error *error)
{
    constraint *c = user;
    for (size_t side = 0; side < 3; side++) {
        for (size_t i = 0; i < ph_min(c->counts[side], MOST_TERMS); i++) {
            if (c->terms[side][i].wire == symbol->wire && !c->terms[side][i].name[0])
                PH_TRY(take_name(&c->terms[side][i], c->r1cs, symbol, error));
        }
    }
    return PH_OK;
}

/* A value above r/2 is shown as a negative one. */
static ph_numeral magnitude_of(bool *is_negative, const ph_r1cs *r1cs, const ph_scalar *value)
{
    ph_scalar negated;
    ph_curves_portable[r1cs->curve].fr->sub(&negated, &(ph_scalar){{0}}, value);
    *is_negative = ph_words_less_var(negated.word, value->word, PH_SCALAR_WORDS);
    return ph_numeral_print((*is_negative ? &negated : value)->word, PH_SCALAR_WORDS);
}

static void print_name(FILE *out, const term *own, bool has_names)
{
    if (has_names && own->name[0])
        fputs(own->name, out);
    else
        fprintf(out, "wire[%" PRIu32 "]", own->wire);
}

static void print_side(FILE *out, const constraint *c, size_t side, bool has_names)
{
    const size_t count = c->counts[side];
    fputs(count == 0 ? "0" : count > 1 && side < 2 ? "(" : "", out);
    for (size_t i = 0; i < ph_min(count, MOST_TERMS); i++) {
        const term *own = &c->terms[side][i];
        bool is_negative;
        const ph_numeral magnitude = magnitude_of(&is_negative, c->r1cs, &own->coefficient);
        fputs(i > 0 ? (is_negative ? " - " : " + ") : is_negative ? "-" : "", out);
        if (own->wire == 0 || strcmp(magnitude.text, "1") != 0)
            fprintf(out, "%s%s", magnitude.text, own->wire == 0 ? "" : "*");
        if (own->wire > 0)
            print_name(out, own, has_names);
    }
    if (count > MOST_TERMS)
        fprintf(out, " + %s more", PH_COUNT(count - MOST_TERMS));
    fputs(count > 1 && side < 2 ? ")" : "", out);
}

static bool is_first_use(const constraint *c, size_t own_side, size_t place)
{
    for (size_t side = 0; side <= own_side; side++) {
        for (size_t i = 0; i < (side < own_side ? ph_min(c->counts[side], MOST_TERMS) : place);
             i++) {
            if (c->terms[side][i].wire == c->terms[own_side][place].wire)
                return false;
        }
    }
    return true;
}

static void print_values(FILE *out, const constraint *c, const ph_scalar *witness, bool has_names)
{
    for (size_t side = 0; side < 3; side++) {
        for (size_t i = 0; i < ph_min(c->counts[side], MOST_TERMS); i++) {
            const term *own = &c->terms[side][i];
            if (own->wire == 0 || !is_first_use(c, side, i))
                continue;
            fputs("  ", out);
            print_name(out, own, has_names);
            fprintf(out, " = %s\n",
                    ph_numeral_print(witness[own->wire].word, PH_SCALAR_WORDS).text);
        }
    }
}

ph_status ph_explain_constraint(FILE *out, const ph_r1cs *r1cs, uint64_t row,
                                const ph_input *symbols, const ph_scalar *witness, ph_job *job)
{
    constraint c = {.r1cs = r1cs, .row = row};
    const ph_constraint_source source = ph_r1cs_constraints(r1cs);
    const ph_status status = source.visit(source.data, keep_row, &c, job);
    if (status != PH_INVALID)
        return status;
    ph_error cause;
    const bool has_names = symbols && ph_symbols_visit(symbols, note_symbol, &c, &cause) == PH_OK;
    if (symbols && !has_names)
        fprintf(out, "%s\n", cause.message);
    fprintf(out, "constraint %" PRIu64 ": ", row);
    if (c.counts[0] > 0 && c.counts[1] > 0) {
        print_side(out, &c, 0, has_names);
        fputs(" * ", out);
        print_side(out, &c, 1, has_names);
    } else {
        fputs("0", out);
    }
    fputs(" = ", out);
    print_side(out, &c, 2, has_names);
    fputs("\n", out);
    if (witness)
        print_values(out, &c, witness, has_names);
    return PH_OK;
}

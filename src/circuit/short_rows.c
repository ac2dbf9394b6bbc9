#include "circuit/short_rows.h"

#include "base/text.h"

/* Zero marks a missing part: wire 0 appears only as the constant, and constants count from 1. */
typedef struct {
    uint32_t constant;
    uint32_t added;
    uint32_t subtracted;
} short_side;

enum { CONSTANT_ONE = 1 };

static const ph_scalar ZERO;
static const ph_scalar ONE = {{1}};

static uint64_t most_constants(uint64_t rows)
{
    return CONSTANT_ONE + 1 + 3 * rows;
}

uint64_t ph_short_rows_bytes(uint64_t count)
{
    return ph_buffer_footprint(3 * count * sizeof(short_side)) +
           ph_buffer_footprint(most_constants(count) * sizeof(ph_scalar));
}

static uint32_t keep_constant(ph_short_rows *rows, const ph_scalar *value)
{
    if (ph_scalar_equal(value, &ONE))
        return CONSTANT_ONE;
    ((ph_scalar *)rows->constants.data)[rows->constant_count] = *value;
    return rows->constant_count++;
}

/* Returns whether the side is short. */
static bool shorten(short_side *side, ph_short_rows *rows, const ph_terms *terms)
{
    ph_scalar minus_one;
    rows->field->sub(&minus_one, &ZERO, &ONE);
    for (size_t i = 0; i < terms->count; i++) {
        const uint32_t wire = ph_term_wire(terms, i);
        const ph_scalar coefficient = ph_term_coefficient(terms, i);
        if (wire == 0 && !side->constant)
            side->constant = keep_constant(rows, &coefficient);
        else if (wire != 0 && !side->added && ph_scalar_equal(&coefficient, &ONE))
            side->added = wire;
        else if (wire != 0 && !side->subtracted && ph_scalar_equal(&coefficient, &minus_one))
            side->subtracted = wire;
        else
            return false;
    }
    return true;
}

static ph_status record_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    ph_short_rows *rows = context;
    short_side *a = (short_side *)rows->sides.data + row;
    short_side *b = a + rows->count;
    short_side *c = b + rows->count;
    if (shorten(b, rows, &sides[1]) && shorten(c, rows, &sides[2])) {
        if (b->constant == CONSTANT_ONE && !b->added && !b->subtracted) {
            *a = *c;
            return PH_OK;
        }
        if (shorten(a, rows, &sides[0]))
            return PH_OK;
    }
    return ph_fail(error, PH_BAD_ARGUMENT, "row %s is too long for a repeated circuit",
                   PH_COUNT(row));
}

static ph_status record(ph_short_rows *rows, const ph_constraint_source *source, ph_job *job)
{
    PH_TRY(ph_buffer_create(&rows->sides, 3 * rows->count, sizeof(short_side), &job->error));
    PH_TRY(ph_buffer_create(&rows->constants, most_constants(rows->count), sizeof(ph_scalar),
                            &job->error));
    ((ph_scalar *)rows->constants.data)[CONSTANT_ONE] = ONE;
    rows->constant_count = CONSTANT_ONE + 1;
    return source->visit(source->data, record_row, rows, job);
}

ph_status ph_short_rows_record(ph_short_rows *rows, const ph_constraint_source *source,
                               const ph_scalar_field *field, ph_job *job)
{
    *rows = (ph_short_rows){.field = field, .count = source->constraint_count};
    const ph_status status = record(rows, source, job);
    if (status != PH_OK)
        ph_short_rows_free(rows);
    return status;
}

void ph_short_rows_free(ph_short_rows *rows)
{
    ph_buffer_free(&rows->sides);
    ph_buffer_free(&rows->constants);
    *rows = (ph_short_rows){0};
}

void ph_short_rows_evaluate(ph_scalar *values, const ph_short_rows *rows, size_t side,
                            const ph_scalar *wires, uint64_t first, size_t count)
{
    const short_side *sides = (const short_side *)rows->sides.data + side * rows->count + first;
    const ph_scalar *constants = rows->constants.data;
    for (size_t i = 0; i < count; i++) {
        const short_side *s = &sides[i];
        if (s->added && s->constant)
            rows->field->add(&values[i], &wires[s->added], &constants[s->constant]);
        else
            values[i] = s->added ? wires[s->added] : constants[s->constant];
        if (s->subtracted)
            rows->field->sub(&values[i], &values[i], &wires[s->subtracted]);
    }
}

#include "circuit/assignment.h"

#include <assert.h>

enum { ROWS_PER_TASK = 1 << 13 };

uint64_t ph_assignment_wire_bytes(const ph_circuit_size *size)
{
    return ph_buffer_footprint((ph_wire_count(size) / 64 + 2) * sizeof(uint64_t)) +
           ph_buffer_footprint(size->wide_wires * sizeof(uint64_t)) +
           ph_buffer_footprint(size->wide_wires * sizeof(ph_scalar));
}

uint64_t ph_assignment_bytes(const ph_circuit_size *size)
{
    if (size->copies)
        return ph_dense_bytes(size);
    return ph_assignment_wire_bytes(size) +
           ph_buffer_footprint((size->rows / PH_GROUP_ROWS + 2) * sizeof(ph_row_group)) +
           ph_buffer_footprint(size->wide_rows * sizeof(ph_wide_row));
}

static ph_status allocate(ph_assignment *assignment, const ph_circuit_size *size, ph_error *error)
{
    const uint64_t wires = ph_wire_count(size);
    PH_TRY(ph_buffer_create(&assignment->bits, wires / 64 + 2, sizeof(uint64_t), error));
    PH_TRY(ph_buffer_create(&assignment->wide_indices, size->wide_wires, sizeof(uint64_t), error));
    PH_TRY(ph_buffer_create(&assignment->wide_values, size->wide_wires, sizeof(ph_scalar), error));
    PH_TRY(ph_buffer_create(&assignment->groups, size->rows / PH_GROUP_ROWS + 2,
                            sizeof(ph_row_group), error));
    assignment->witness =
        (ph_bit_values){assignment->bits.data, wires, assignment->wide_indices.data,
                        assignment->wide_values.data, size->wide_wires};
    return ph_buffer_create(&assignment->wide_rows, size->wide_rows, sizeof(ph_wide_row), error);
}

ph_status ph_assignment_create(ph_assignment *assignment, const ph_scalar_field *field,
                               const ph_circuit_size *size, ph_error *error)
{
    assert(!size->copies);
    *assignment = (ph_assignment){.field = field, .size = *size};
    const ph_status status = allocate(assignment, size, error);
    if (status != PH_OK)
        ph_assignment_free(assignment);
    return status;
}

void ph_assignment_drop_rows(ph_assignment *assignment)
{
    ph_buffer_free(&assignment->groups);
    ph_buffer_free(&assignment->wide_rows);
}

void ph_assignment_free(ph_assignment *assignment)
{
    ph_buffer_free(&assignment->bits);
    ph_buffer_free(&assignment->wide_indices);
    ph_buffer_free(&assignment->wide_values);
    ph_assignment_drop_rows(assignment);
    ph_dense_free(&assignment->dense);
    *assignment = (ph_assignment){0};
}

static size_t wide_rows_before(const ph_assignment *assignment, uint64_t row)
{
    const ph_wide_row *wide = assignment->wide_rows.data;
    size_t low = 0;
    for (size_t span = ph_power_of_two(ph_bit_length(assignment->size.wide_rows)); span > 0;
         span /= 2) {
        if (low + span <= assignment->size.wide_rows && wide[low + span - 1].row < row)
            low += span;
    }
    return low;
}

static void read_stored_rows(const ph_assignment *assignment, ph_mont_scalar *const sides[3],
                             uint64_t first, size_t count)
{
    const ph_scalar_field *field = assignment->field;
    ph_mont_scalar small[4] = {{{0}}, field->one};
    field->mont_add(&small[2], &small[1], &small[1]);
    field->mont_sub(&small[3], &small[0], &small[1]);

    const ph_row_group *groups = assignment->groups.data;
    for (size_t side = 0; side < 3; side++) {
        for (uint64_t row = first; sides[side] && row < first + count; row++) {
            const ph_row_group *group = &groups[row / PH_GROUP_ROWS];
            const unsigned low = group->side[side].low >> row % PH_GROUP_ROWS & 1;
            const unsigned high = group->side[side].high >> row % PH_GROUP_ROWS & 1;
            sides[side][row - first] = small[low + 2 * high];
        }
    }
    const ph_wide_row *wide = assignment->wide_rows.data;
    const size_t end = wide_rows_before(assignment, first + count);
    for (size_t i = wide_rows_before(assignment, first); i < end; i++) {
        for (size_t side = 0; side < 3; side++) {
            if (sides[side])
                sides[side][wide[i].row - first] = wide[i].side[side];
        }
    }
}

void ph_assignment_read_rows(const ph_assignment *assignment, ph_mont_scalar *const sides[3],
                             uint64_t first, size_t count)
{
    assert(first + count <= assignment->size.rows);
    if (assignment->size.copies)
        ph_dense_read_rows(&assignment->dense, sides, first, count);
    else
        read_stored_rows(assignment, sides, first, count);
}

typedef struct {
    const ph_assignment *assignment;
    const ph_rows *rows;
    uint64_t count; /* Of those that are the circuit's own. */
} expansion;

static ph_status expand_block(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const expansion *e = context;
    const uint64_t start = index * ROWS_PER_TASK;
    ph_mont_scalar *sides[3];
    for (size_t i = 0; i < 3; i++)
        sides[i] = e->rows->side[i] ? e->rows->side[i] + start : NULL;
    ph_assignment_read_rows(e->assignment, sides, e->rows->first + start,
                            ph_min(ROWS_PER_TASK, e->count - start));
    return PH_OK;
}

static ph_status expand(const void *data, const ph_rows *rows, ph_job *job)
{
    const ph_assignment *assignment = data;
    const ph_circuit_size *size = &assignment->size;
    const ph_scalar_source witness = ph_assignment_witness(assignment);
    for (uint64_t i = 0; rows->side[0] && i < size->inputs; i++) {
        const uint64_t place = size->rows + i - rows->first;
        if (place < rows->count) {
            ph_scalar input;
            ph_scalars_read(&witness, &input, i, 1);
            assignment->field->to_montgomery(&rows->side[0][place], &input);
        }
    }
    const uint64_t count = ph_min(rows->count, size->rows - ph_min(size->rows, rows->first));
    const uint64_t tasks = ph_divide_up(count, ROWS_PER_TASK);
    ph_job_expect(job, tasks);
    return ph_job_run(job, tasks, expand_block, &(expansion){assignment, rows, count});
}

ph_row_source ph_assignment_rows(const ph_assignment *assignment)
{
    const ph_circuit_size *size = &assignment->size;
    ph_row_source rows = {.fill = expand, .data = assignment, .has_c = true, .can_seek = true};
    if (!size->copies)
        rows.compact =
            (ph_compact_rows){assignment->groups.data, size->rows, assignment->wide_rows.data,
                              size->wide_rows, size->rows + size->inputs};
    return rows;
}

ph_scalar_source ph_assignment_witness(const ph_assignment *assignment)
{
    return assignment->size.copies ? ph_dense_witness(&assignment->dense)
                                   : ph_scalars_from_bits(&assignment->witness);
}

#include "circuit/dense.h"

enum { BLOCK_ROWS = 512 };

uint64_t ph_dense_bytes(const ph_circuit_size *size)
{
    const ph_circuit_size one = ph_size_of_one_copy(size);
    return ph_buffer_footprint(size->copies * ph_wire_count(&one) * sizeof(ph_scalar)) +
           ph_short_rows_bytes(one.rows) + 2 * ph_buffer_footprint(PH_POSEIDON_TABLE_BYTES);
}

void ph_dense_free(ph_dense_values *values)
{
    ph_buffer_free(&values->wires);
    ph_short_rows_free(&values->rows);
    *values = (ph_dense_values){0};
}

/* Wires that are consecutive both in the whole circuit and in memory. */
typedef struct {
    const ph_scalar *first;
    uint64_t count;
} wire_run;

/* The whole circuit has the constant, then each copy's inputs, then each copy's private wires. */
static wire_run run_from(const ph_dense_values *values, uint64_t wire)
{
    assert(wire < ph_wire_count(&values->size));
    if (wire == 0)
        return (wire_run){values->wires.data, 1};
    const bool is_input = wire < values->size.inputs;
    const uint64_t place = wire - (is_input ? 1 : values->size.inputs);
    const uint64_t length = is_input ? values->one.inputs - 1 : values->one.private_wires;
    const uint64_t start = is_input ? 1 : values->one.inputs;
    return (wire_run){ph_dense_copy(values, place / length) + start + place % length,
                      length - place % length};
}

const ph_scalar *ph_dense_wire(const ph_dense_values *values, uint64_t wire)
{
    return run_from(values, wire).first;
}

static void read_wires(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    for (size_t done = 0; done < count;) {
        const wire_run run = run_from(data, first + done);
        const size_t length = ph_min(run.count, count - done);
        memcpy(out + done, run.first, length * sizeof *out);
        done += length;
    }
}

/* ph_dense_bytes counts the copies that are not stored, which leaves an MSM its room for the tail.
 */
ph_scalar_source ph_dense_witness(const ph_dense_values *values)
{
    return (ph_scalar_source){
        .read = read_wires,
        .data = values,
        .count = ph_wire_count(&values->size),
        .tail = {values->one.private_wires, values->size.copies - values->distinct + 1}};
}

void ph_dense_read_rows(const ph_dense_values *values, ph_mont_scalar *const sides[3],
                        uint64_t first, size_t count)
{
    ph_scalar plain[BLOCK_ROWS];
    for (size_t done = 0; done < count;) {
        const ph_scalar *wires = ph_dense_copy(values, (first + done) / values->one.rows);
        const uint64_t row = (first + done) % values->one.rows;
        const size_t length = ph_min(ph_min(BLOCK_ROWS, count - done), values->one.rows - row);
        for (size_t side = 0; side < 3; side++) {
            if (!sides[side])
                continue;
            ph_short_rows_evaluate(plain, &values->rows, side, wires, row, length);
            values->kernel->to_montgomery(sides[side] + done, plain, length);
        }
        done += length;
    }
    explicit_bzero(plain, sizeof plain);
}

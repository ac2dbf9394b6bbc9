#include "circuit/repeated.h"

static ph_circuit one_copy_of(const ph_circuit *circuit)
{
    ph_circuit one = *circuit;
    one.repetition = (ph_repetition){0};
    one.size = ph_size_of_one_copy(&circuit->size);
    return one;
}

/* While the buffers are empty, terms are only counted. */
static ph_status record_row(void *context, uint64_t row, const ph_terms sides[3], ph_error *error)
{
    (void)error;
    ph_recorded_copy *r = context;
    for (size_t side = 0; side < 3; side++) {
        const ph_terms *terms = &sides[side];
        assert(terms->stride == PH_TERM_BYTES);
        if (r->terms.data && terms->count > 0) {
            ((uint32_t *)r->lengths.data)[3 * row + side] = (uint32_t)terms->count;
            memcpy((uint8_t *)r->terms.data + r->term_count * PH_TERM_BYTES, terms->records,
                   terms->count * PH_TERM_BYTES);
        }
        r->term_count += terms->count;
    }
    return PH_OK;
}

static ph_status record_terms(ph_recorded_copy *r, const ph_circuit *one, ph_job *job)
{
    const ph_constraint_source source = ph_circuit_constraints(one);
    PH_TRY(source.visit(source.data, record_row, r, job));
    PH_TRY(ph_buffer_create(&r->lengths, 3 * one->size.rows, sizeof(uint32_t), &job->error));
    PH_TRY(ph_buffer_create(&r->terms, r->term_count, PH_TERM_BYTES, &job->error));
    r->term_count = 0;
    return source.visit(source.data, record_row, r, job);
}

ph_status ph_repeated_record(ph_recorded_copy *recorded, const ph_circuit *circuit, ph_job *job)
{
    const ph_circuit one = one_copy_of(circuit);
    *recorded = (ph_recorded_copy){0};
    ph_job recorder = ph_job_within(job);
    const ph_status status = ph_job_return(job, &recorder, record_terms(recorded, &one, &recorder));
    if (status != PH_OK)
        ph_recorded_copy_free(recorded);
    return status;
}

void ph_recorded_copy_free(ph_recorded_copy *recorded)
{
    ph_buffer_free(&recorded->terms);
    ph_buffer_free(&recorded->lengths);
    recorded->term_count = 0;
}

/* Copies terms, and gives each wire its number in the whole circuit. */
static void place_terms(uint8_t *placed, const uint8_t *records, size_t count,
                        const ph_circuit_size *size, const ph_circuit_size *one, uint64_t copy)
{
    const uint64_t public_offset = copy * (one->inputs - 1);
    const uint64_t private_offset = size->inputs - one->inputs + copy * one->private_wires;
    for (size_t at = 0; at < count * PH_TERM_BYTES; at += PH_TERM_BYTES) {
        uint32_t wire = ph_load_u32(records + at);
        if (wire != PH_WIRE_ONE)
            wire += (uint32_t)(wire < one->inputs ? public_offset : private_offset);
        memcpy(placed + at, records + at, PH_TERM_BYTES);
        memcpy(placed + at, &wire, sizeof wire);
    }
}

ph_status ph_repeated_visit_copy(const ph_recorded_copy *recorded, const ph_circuit *circuit,
                                 uint64_t copy, ph_constraint_visitor *visitor, void *context,
                                 ph_error *error)
{
    const ph_circuit_size one = ph_size_of_one_copy(&circuit->size);
    const uint8_t *records = recorded->terms.data;
    const uint32_t *lengths = recorded->lengths.data;
    ph_buffer placed = {0};
    ph_status status = PH_OK;
    for (uint64_t row = 0; row < one.rows && status == PH_OK; row++, lengths += 3) {
        const size_t count = (size_t)lengths[0] + lengths[1] + lengths[2];
        status = ph_buffer_reserve(&placed, count * PH_TERM_BYTES, error);
        if (status != PH_OK)
            break;
        place_terms(placed.data, records, count, &circuit->size, &one, copy);
        records += count * PH_TERM_BYTES;
        ph_terms sides[3];
        for (size_t side = 0, first = 0; side < 3; first += lengths[side++])
            sides[side] = (ph_terms){(uint8_t *)placed.data + first * PH_TERM_BYTES, PH_TERM_BYTES,
                                     lengths[side]};
        status = visitor(context, copy * one.rows + row, sides, error);
    }
    ph_buffer_free(&placed);
    return status;
}

ph_status ph_repeated_visit(const ph_circuit *circuit, ph_constraint_visitor *visitor,
                            void *context, ph_job *job)
{
    ph_recorded_copy recorded;
    PH_TRY(ph_repeated_record(&recorded, circuit, job));
    ph_job_expect(job, circuit->size.copies);
    ph_status status = PH_OK;
    for (uint64_t copy = 0; copy < circuit->size.copies && status == PH_OK; copy++) {
        status = ph_repeated_visit_copy(&recorded, circuit, copy, visitor, context, &job->error);
        if (status == PH_OK)
            status = ph_job_advance(job, 1);
    }
    ph_recorded_copy_free(&recorded);
    return status;
}

/* Appends `count` bits of `source` from `first`, `times` over, and returns the new end. */
static uint64_t repeat_bits(uint64_t *mask, uint64_t end, const ph_buffer *source, uint64_t first,
                            uint64_t count, uint64_t times)
{
    enum { STEP = 63 };
    const size_t words = source->size / sizeof(uint64_t);
    for (uint64_t i = 0; i < times; i++, end += count) {
        for (uint64_t done = 0; done < count; done += STEP) {
            const unsigned width = (unsigned)ph_min(STEP, count - done);
            ph_append_bits(mask, end + done,
                           ph_words_bits(source->data, words, first + done, width));
        }
    }
    return end;
}

ph_status ph_repeated_mark_wires(uint64_t *const masks[2], const ph_circuit *circuit, ph_job *job)
{
    const ph_circuit one = one_copy_of(circuit);
    const uint64_t copies = circuit->size.copies;
    ph_circuit_density density;
    PH_TRY(ph_circuit_mark_wires(&density, &one, job));
    for (size_t side = PH_A; side <= PH_B; side++) {
        const ph_buffer *own = &density.masks[side];
        uint64_t end = repeat_bits(masks[side], 0, own, PH_WIRE_ONE, 1, 1);
        end = repeat_bits(masks[side], end, own, 1, one.size.inputs - 1, copies);
        repeat_bits(masks[side], end, own, one.size.inputs, one.size.private_wires, copies);
    }
    ph_circuit_density_free(&density);
    return PH_OK;
}

typedef struct {
    const ph_circuit *circuit;
    const ph_dense_values *values;
    ph_batch_hasher hasher;
} filling;

static ph_status fill_batch(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    const filling *f = context;
    const ph_circuit_size *one = &f->values->one;
    const uint64_t first = index * PH_BATCH_COPIES;
    ph_copy_batch batch = {.first = first,
                           .count = ph_min(PH_BATCH_COPIES, f->values->distinct - first),
                           .next_input = 1,
                           .next_private = (uint32_t)one->inputs,
                           .hasher = &f->hasher};
    for (size_t k = 0; k < batch.count; k++) {
        batch.copies[k] = ph_dense_copy(f->values, first + k);
        batch.copies[k][PH_WIRE_ONE] = (ph_scalar){{1}};
    }
    PH_TRY(f->circuit->repetition.fill(&batch, f->circuit->data, error));
    assert(batch.next_input == one->inputs && batch.next_private == ph_wire_count(one));
    return PH_OK;
}

static ph_status fill_wires(ph_dense_values *values, const ph_circuit *circuit, ph_job *job)
{
    PH_TRY(ph_buffer_create(&values->wires, values->distinct * ph_wire_count(&values->one),
                            sizeof(ph_scalar), &job->error));
    filling f = {.circuit = circuit, .values = values};
    PH_TRY(ph_batch_hasher_create(&f.hasher, values->kernel, &job->error));
    const uint64_t batches = ph_divide_up(values->distinct, PH_BATCH_COPIES);
    ph_job_expect(job, batches);
    const ph_status status = ph_job_run(job, batches, fill_batch, &f);
    ph_batch_hasher_free(&f.hasher);
    return status;
}

ph_status ph_repeated_evaluate(ph_assignment *assignment, const ph_circuit *circuit, ph_job *job)
{
    const ph_repetition *repetition = &circuit->repetition;
    assert(repetition->distinct >= 1 && repetition->distinct <= circuit->size.copies);
    const ph_circuit one = one_copy_of(circuit);
    *assignment = (ph_assignment){.field = circuit->field,
                                  .size = circuit->size,
                                  .dense = {.size = circuit->size,
                                            .one = one.size,
                                            .distinct = repetition->distinct,
                                            .kernel = ph_poseidon_kernel_for(circuit->isa)}};
    const ph_constraint_source source = ph_circuit_constraints(&one);
    ph_status status = ph_short_rows_record(&assignment->dense.rows, &source, circuit->field, job);
    if (status == PH_OK)
        status = fill_wires(&assignment->dense, circuit, job);
    if (status != PH_OK)
        ph_assignment_free(assignment);
    return status;
}

#include "gpu/wire_records.h"

#include "gpu/upload.h"

enum { WORD_BITS = 64, RECORDS_PER_TASK = 4096 };

uint64_t ph_points_before(const ph_shared_input *input, uint64_t wire)
{
    const ph_density *density = input->density;
    if (!density)
        return wire - ph_min(wire, input->first_wire);
    if (wire == density->length)
        return density->kept;
    const uint64_t below =
        density->mask[wire / WORD_BITS] & (ph_power_of_two(wire % WORD_BITS) - 1);
    return ((const uint64_t *)density->ranks.data)[wire / WORD_BITS] +
           (uint64_t)__builtin_popcountll(below);
}

static bool has_point(const ph_shared_input *input, uint64_t wire)
{
    return input->density ? ph_words_bit(input->density->mask, wire) : wire >= input->first_wire;
}

/* The bits of the record that starts at wire `start`. */
static uint32_t record_bits(const uint64_t *words, uint64_t start)
{
    return (uint32_t)(words[start / WORD_BITS] >> start % WORD_BITS);
}

/* A mask of that record's wires that come before `wire`. */
static uint32_t wires_before(uint64_t wire, uint64_t start)
{
    return (
        uint32_t)(ph_power_of_two((unsigned)ph_min(wire - ph_min(wire, start), PH_RECORD_WIRES)) -
                  1);
}

/* `next_wide` is the number of the first wide wire from `start` on, and moves past the record. */
static void write_record(uint32_t *record, size_t *next_wide, const ph_wire_range *range,
                         uint64_t start)
{
    const ph_shared_input *input = range->input;
    const ph_bit_values *witnesses = input->witnesses;
    const uint32_t with_points = input->density ? record_bits(input->density->mask, start)
                                                : ~wires_before(input->first_wire, start);
    uint32_t mask =
        with_points & wires_before(range->end, start) & ~wires_before(range->first, start);
    record[PH_RECORD_MASK] = mask;
    record[PH_RECORD_RANK] =
        (uint32_t)(ph_points_before(input, ph_max(start, range->first)) - range->first_point);
    for (; *next_wide < witnesses->wide_count &&
           witnesses->wide_indices[*next_wide] < start + PH_RECORD_WIRES;
         ++*next_wide)
        mask &= ~(UINT32_C(1) << (witnesses->wide_indices[*next_wide] - start));
    for (size_t k = 0; k < input->witness_count; k++)
        record[PH_RECORD_BITS + k] = record_bits(witnesses[k].bits, start) & mask;
}

typedef struct {
    const ph_wire_range *range;
    uint64_t first; /* Counted among the records of all wires. */
    size_t count;
    uint32_t *out;
} writing;

static ph_status write_some(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const writing *w = context;
    const ph_shared_input *input = w->range->input;
    const size_t first = index * RECORDS_PER_TASK;
    size_t next_wide = ph_wide_before(input->witnesses, (w->first + first) * PH_RECORD_WIRES);
    for (size_t i = first; i < ph_min(first + RECORDS_PER_TASK, w->count); i++)
        write_record(w->out + i * (PH_RECORD_BITS + input->witness_count), &next_wide, w->range,
                     (w->first + i) * PH_RECORD_WIRES);
    return PH_OK;
}

static ph_status write_records(const void *data, void *items, uint64_t first, size_t count,
                               ph_job *job)
{
    const ph_wire_range *range = data;
    return ph_job_run(job, ph_divide_up(count, RECORDS_PER_TASK), write_some,
                      &(writing){range, range->first / PH_RECORD_WIRES + first, count, items});
}

void ph_upload_records(ph_pipeline *pipeline, ph_device_buffer memory, const ph_wire_range *range)
{
    ph_pipeline_upload(pipeline, &(ph_device_transfer){memory, ph_record_count(range),
                                                       ph_record_bytes(range->input), write_records,
                                                       range, 0});
}

static ph_status write_indices(const void *data, void *items, uint64_t first, size_t count,
                               ph_job *job)
{
    (void)job;
    const ph_wire_range *range = data;
    const ph_shared_input *input = range->input;
    const uint64_t *wires =
        input->witnesses->wide_indices + ph_wide_before(input->witnesses, range->first) + first;
    uint32_t *indices = items;
    for (size_t i = 0; i < count; i++)
        indices[i] = has_point(input, wires[i])
                         ? (uint32_t)(ph_points_before(input, wires[i]) - range->first_point)
                         : 0;
    return PH_OK;
}

void ph_upload_wide_indices(ph_pipeline *pipeline, ph_device_buffer memory,
                            const ph_wire_range *range)
{
    const ph_bit_values *witness = range->input->witnesses;
    const size_t count =
        ph_wide_before(witness, range->end) - ph_wide_before(witness, range->first);
    ph_pipeline_upload(
        pipeline, &(ph_device_transfer){memory, count, sizeof(uint32_t), write_indices, range, 0});
}

typedef struct {
    const ph_shared_input *input;
    const ph_bit_values *witness;
} wide_values;

static void read_wide_values(const void *data, ph_scalar *out, uint64_t first, size_t count)
{
    const wide_values *wide = data;
    for (size_t i = 0; i < count; i++)
        out[i] = has_point(wide->input, wide->witness->wide_indices[first + i])
                     ? wide->witness->wide_values[first + i]
                     : (ph_scalar){{0}};
}

void ph_upload_wide_values(ph_pipeline *pipeline, ph_device_buffer memory,
                           const ph_shared_input *input, size_t witness, size_t first, size_t count)
{
    const wide_values wide = {input, &input->witnesses[witness]};
    ph_upload_scalars(
        pipeline, memory,
        (ph_scalar_source){
            .read = read_wide_values, .data = &wide, .offset = first, .count = count});
}

#include "gpu/ntt.h"

#include "gpu/upload.h"
#include "kernel/quotient.h"

enum { COPIED_PER_TASK = 8192 };

/* Each table of powers has two levels, as kernels/ntt.cl describes. A tile's twiddle factors are
 * read from the high level, so that has at least as many entries as a tile has rows. */
static unsigned log_low_of(unsigned log_size)
{
    return (unsigned)ph_min(log_size / 2, log_size - ph_min(log_size, PH_MOST_LOG_TILE_ROWS));
}

static uint64_t table_length(unsigned log_size)
{
    return ph_power_of_two(log_low_of(log_size)) + ph_power_of_two(log_size - log_low_of(log_size));
}

uint64_t ph_device_ntt_table_bytes(unsigned log_size)
{
    return PH_POWER_TABLES * table_length(log_size) * sizeof(ph_mont_scalar);
}

typedef struct {
    const ph_scalar_field *field;
    unsigned log_size;
    ph_scaling of[PH_POWER_TABLES];
} tables;

/* A table's constant factor is multiplied into its low level. */
static void read_tables(const void *data, ph_mont_scalar *out, uint64_t first, size_t count)
{
    const tables *t = data;
    const uint64_t low_count = ph_power_of_two(log_low_of(t->log_size));
    ph_mont_scalar ratio = t->field->one;
    for (size_t i = 0; i < count; i++) {
        const ph_scaling *table = &t->of[(first + i) / table_length(t->log_size)];
        const uint64_t place = (first + i) % table_length(t->log_size);
        const bool is_low = place < low_count;
        if (i > 0 && place != 0 && place != low_count) {
            t->field->mont_mul(&out[i], &out[i - 1], &ratio);
            continue;
        }
        ratio = ph_mont_pow(t->field, &table->ratio, is_low ? 1 : low_count);
        out[i] = ph_mont_pow(t->field, &ratio, is_low ? place : place - low_count);
        t->field->mont_mul(&out[i], &out[i], is_low ? &table->first : &t->field->one);
    }
}

ph_device_ntt ph_device_ntt_create(ph_pipeline *pipeline, const ph_scalar_field *field,
                                   const ph_qap *qap)
{
    const ph_mont_scalar size = ph_mont_from_u64(field, ph_qap_size(qap));
    const tables t = {
        field,
        qap->log_size,
        {[PH_POWERS_OF_INVERSE_ROOT] = {field->one, ph_mont_inverse_var(field, &qap->root)},
         [PH_POWERS_OF_ROOT] = {field->one, qap->root},
         [PH_POWERS_OF_SHIFT] = {ph_mont_inverse_var(field, &size), qap->shift},
         [PH_POWERS_OF_INVERSE_SHIFT] = ph_final_scaling(field, qap)}};
    const ph_device_ntt ntt = {
        .pipeline = pipeline,
        .log_size = qap->log_size,
        .log_low = log_low_of(qap->log_size),
        .tables = ph_pipeline_allocate(pipeline, ph_device_ntt_table_bytes(qap->log_size))};
    const ph_mont_source source = {
        .read = read_tables, .data = &t, .count = PH_POWER_TABLES * table_length(qap->log_size)};
    ph_upload_mont(pipeline, ntt.tables, source);
    return ntt;
}

/* One pass over 2^log_count elements: whole matrices, or some columns of one. */
typedef struct {
    unsigned steps;
    unsigned log_rows;
    unsigned log_stride;
    unsigned log_count;
    uint64_t origin;
    ph_mont_scalar *on_host;
} chunk;

static unsigned log_chunk_stride(const chunk *c)
{
    return (unsigned)ph_min(c->log_stride, c->log_count - c->log_rows);
}

static void transform(const ph_device_ntt *ntt, ph_device_buffer values, const chunk *c)
{
    const unsigned log_tile = (unsigned)ph_min(PH_LOG_TILE, c->log_count);
    ph_pipeline_launch(
        ntt->pipeline,
        &(ph_launch){PH_TRANSFORM,
                     PH_GROUP_THREADS * ph_power_of_two(c->log_count - log_tile),
                     {values, ntt->tables},
                     {c->steps, ntt->log_size, ntt->log_low, c->log_rows, log_tile - c->log_rows,
                      c->log_stride, log_chunk_stride(c), c->origin}});
}

typedef struct {
    const chunk *c;
    ph_mont_scalar *packed;
    bool is_packing;
} copying;

static ph_status copy_some(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker, (void)error;
    const copying *copy = context;
    const chunk *c = copy->c;
    const unsigned log_run = log_chunk_stride(c);
    const uint64_t end = ph_min((index + 1) * COPIED_PER_TASK, ph_power_of_two(c->log_count));
    const uint64_t length =
        ph_min(COPIED_PER_TASK, ph_power_of_two(log_run == c->log_stride ? c->log_count : log_run));
    for (uint64_t i = index * COPIED_PER_TASK; i < end; i += length) {
        ph_mont_scalar *spread =
            c->on_host + c->origin + (i >> log_run << c->log_stride) + i % ph_power_of_two(log_run);
        ph_mont_scalar *packed = copy->packed + i;
        memcpy(copy->is_packing ? packed : spread, copy->is_packing ? spread : packed,
               length * sizeof(ph_mont_scalar));
    }
    return PH_OK;
}

static ph_status pack(const void *data, void *items, uint64_t first, size_t count, ph_job *job)
{
    (void)first;
    return ph_job_run(job, ph_divide_up(count, COPIED_PER_TASK), copy_some,
                      &(copying){data, items, true});
}

static ph_status unpack(const void *data, void *items, uint64_t first, size_t count, ph_job *job)
{
    (void)first;
    return ph_job_run(job, ph_divide_up(count, COPIED_PER_TASK), copy_some,
                      &(copying){data, items, false});
}

static uint64_t origin_of(const chunk *c, uint64_t index)
{
    const unsigned log_per_matrix = c->log_stride - log_chunk_stride(c);
    return (index >> log_per_matrix << (c->log_count + log_per_matrix)) +
           (index % ph_power_of_two(log_per_matrix) << log_chunk_stride(c));
}

/* Each chunk fills one pinned buffer. The host packs the next chunk while this one is on the
 * device. */
static void stream_pass(ph_device_ntt *ntt, chunk pass)
{
    ph_pipeline *pipeline = ntt->pipeline;
    const uint64_t count = ph_min(pipeline->device->limits.pinned_bytes / sizeof(ph_mont_scalar),
                                  ph_power_of_two(ntt->log_size));
    pass.log_count = ph_bit_length(count / 2);
    const uint64_t total = ph_power_of_two(ntt->log_size - pass.log_count);
    chunk chunks[2] = {pass, pass};
    ph_download pending = {0};
    for (uint64_t i = 0; i < total && pipeline->status == PH_OK; i++) {
        ph_device_buffer *memory = &ntt->chunks[i % 2];
        chunk *c = &chunks[i % 2];
        if (memory->size == 0)
            *memory = ph_pipeline_allocate(pipeline, count * sizeof(ph_mont_scalar));
        c->origin = origin_of(c, i);
        ph_pipeline_upload(
            pipeline, &(ph_device_transfer){*memory, count, sizeof(ph_mont_scalar), pack, c, 0});
        transform(ntt, *memory, c);
        const ph_download previous = pending;
        pending = ph_pipeline_download(
            pipeline, &(ph_device_transfer){*memory, count, sizeof(ph_mont_scalar), unpack, c, 0});
        if (i > 0)
            ph_pipeline_receive(pipeline, &previous);
    }
    ph_pipeline_receive(pipeline, &pending);
}

static unsigned pass_count(const ph_device_ntt *ntt)
{
    return (unsigned)ph_max(1, ph_divide_up(ntt->log_size, PH_MOST_LOG_TILE_ROWS));
}

/* Passes are numbered from stride 1 up. */
static void run_pass(ph_device_ntt *ntt, ph_ntt_operand values, unsigned index, unsigned steps)
{
    const unsigned log_stride = index * ntt->log_size / pass_count(ntt);
    const unsigned log_rows = (index + 1) * ntt->log_size / pass_count(ntt) - log_stride;
    const chunk whole = {steps, log_rows, log_stride, ntt->log_size, 0, values.on_host};
    if (values.on_host)
        stream_pass(ntt, whole);
    else
        transform(ntt, values.on_device, &whole);
}

void ph_device_ntt_shift(ph_device_ntt *ntt, ph_ntt_operand values)
{
    for (unsigned i = pass_count(ntt) - 1; i > 0; i--)
        run_pass(ntt, values, i, PH_PASS_SPLITS);
    run_pass(ntt, values, 0, PH_PASS_SPLITS | PH_PASS_TURNS | PH_PASS_MERGES);
    for (unsigned i = 1; i < pass_count(ntt); i++)
        run_pass(ntt, values, i, PH_PASS_MERGES);
}

void ph_device_ntt_invert(ph_device_ntt *ntt, ph_ntt_operand values)
{
    for (unsigned i = pass_count(ntt); i-- > 0;)
        run_pass(ntt, values, i, PH_PASS_SPLITS);
}

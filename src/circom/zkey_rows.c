/* Threads take blocks of records. Records may come in any order, so rows are guarded by locks, one
 * for each stripe of rows. Real keys are sorted by row, so a thread rarely changes its lock.
 *
 * Rows are short and a witness's zeros are unpredictable, so no branch depends on either. The terms
 * that count are listed first, then multiplied as a vector, and then added to their rows. */
#include "circom/zkey_rows.h"

#include "kernel/cpu.h"

#include <pthread.h>

enum { RECORDS_PER_TASK = 1024, RECORDS_PER_LIST = 128, ROWS_PER_STRIPE = 128, LOCK_COUNT = 251 };

typedef struct {
    _Alignas(PH_CACHE_LINE) ph_mont_scalar terms[RECORDS_PER_LIST];
    ph_mont_scalar values[RECORDS_PER_LIST];
    const uint8_t *listed[RECORDS_PER_LIST];
    uint8_t records[RECORDS_PER_TASK * PH_ZKEY_RECORD_BYTES];
} workspace;

typedef struct {
    const ph_zkey *zkey;
    const ph_scalar_field *field;
    const ph_ntt_kernel *kernel;
    const ph_scalar *witness;
    const ph_rows *rows;
    workspace *workspaces;
    pthread_mutex_t locks[LOCK_COUNT];
} evaluation;

static ph_terms term_of(const uint8_t *record)
{
    return (ph_terms){record + PH_ZKEY_TERM_OFFSET, PH_ZKEY_RECORD_BYTES, 1};
}

static uint32_t matrix_of(const uint8_t *record)
{
    return ph_load_u32(record);
}

static uint32_t row_of(const uint8_t *record)
{
    return ph_load_u32(record + sizeof(uint32_t));
}

/* The part of a record that is out of range, or null. */
static const char *find_fault(const evaluation *e, const uint8_t *record)
{
    const ph_terms term = term_of(record);
    const ph_scalar coefficient = ph_term_coefficient(&term, 0);
    if (matrix_of(record) > 1)
        return "matrix";
    if (row_of(record) >= e->zkey->file.shape.domain_size)
        return "row";
    if (ph_term_wire(&term, 0) >= e->zkey->file.shape.wire_count)
        return "wire";
    return ph_scalar_is_reduced_var(e->field, &coefficient) ? NULL : "value";
}

/* Lists the records whose row is wanted and whose wire is not zero, and returns how many. */
static size_t list_records(const evaluation *e, workspace *space, const uint8_t *record,
                           size_t count)
{
    const ph_rows rows = *e->rows;
    size_t listed = 0;
    for (size_t i = 0; i < count; i++, record += PH_ZKEY_RECORD_BYTES) {
        const ph_terms term = term_of(record);
        space->listed[listed] = record;
        if (rows.side[matrix_of(record)] && row_of(record) - rows.first < rows.count)
            listed += !ph_scalar_is_zero(&e->witness[ph_term_wire(&term, 0)]);
    }
    return listed;
}

/* A .zkey's coefficients are multiplied by R^2, so their Montgomery products with plain values are
 * in Montgomery form. */
static void find_terms(const evaluation *e, workspace *space, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const ph_terms term = term_of(space->listed[i]);
        const ph_scalar coefficient = ph_term_coefficient(&term, 0);
        memcpy(&space->terms[i], &coefficient, sizeof coefficient);
        memcpy(&space->values[i], &e->witness[ph_term_wire(&term, 0)], sizeof(ph_scalar));
    }
    e->kernel->multiply(space->terms, space->terms, space->values, count);
}

static void add_terms(evaluation *e, const workspace *space, size_t count)
{
    for (size_t i = 0; i < count;) {
        const uint32_t stripe = row_of(space->listed[i]) / ROWS_PER_STRIPE;
        pthread_mutex_lock(&e->locks[stripe % LOCK_COUNT]);
        for (; i < count && row_of(space->listed[i]) / ROWS_PER_STRIPE == stripe; i++) {
            const uint8_t *record = space->listed[i];
            ph_mont_scalar *sum =
                &e->rows->side[matrix_of(record)][row_of(record) - e->rows->first];
            e->field->mont_add(sum, sum, &space->terms[i]);
        }
        pthread_mutex_unlock(&e->locks[stripe % LOCK_COUNT]);
    }
}

static ph_status evaluate_block(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    evaluation *e = context;
    const ph_section *section = &e->zkey->file.coefficients;
    const uint64_t first = index * RECORDS_PER_TASK;
    const size_t count = ph_min(RECORDS_PER_TASK, e->zkey->file.shape.coefficient_count - first);
    workspace *space = &e->workspaces[worker];
    uint8_t *records = space->records;
    PH_TRY(ph_input_read(section->input, records, section->offset + first * PH_ZKEY_RECORD_BYTES,
                         count * PH_ZKEY_RECORD_BYTES, error));
    for (size_t i = 0; i < count; i++) {
        const char *fault = find_fault(e, records + i * PH_ZKEY_RECORD_BYTES);
        if (fault)
            return ph_fail_section(error, section, "has a %s out of range in record %s", fault,
                                   PH_COUNT(first + i));
    }
    for (size_t i = 0; i < count; i += RECORDS_PER_LIST) {
        const size_t listed = list_records(e, space, records + i * PH_ZKEY_RECORD_BYTES,
                                           ph_min(RECORDS_PER_LIST, count - i));
        find_terms(e, space, listed);
        add_terms(e, space, listed);
    }
    return PH_OK;
}

static ph_status fill(const void *data, const ph_rows *rows, ph_job *job)
{
    const ph_zkey_assignment *assignment = data;
    const ph_zkey *zkey = assignment->zkey;
    const ph_backend *backend = zkey->key.verifying.backend;
    ph_buffer memory;
    PH_TRY(ph_buffer_create(&memory, ph_job_threads(job), sizeof(workspace), &job->error));
    evaluation e = {.zkey = zkey,
                    .field = backend->curve->fr,
                    .kernel = ph_cpu_beside(backend)->ntt,
                    .witness = assignment->witness,
                    .rows = rows,
                    .workspaces = memory.data};
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_init(&e.locks[i], NULL);
    const uint64_t tasks = ph_divide_up(zkey->file.shape.coefficient_count, RECORDS_PER_TASK);
    ph_job_expect(job, tasks);
    const ph_status status = ph_job_run(job, tasks, evaluate_block, &e);
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_destroy(&e.locks[i]);
    ph_buffer_free(&memory);
    return status;
}

ph_row_source ph_zkey_rows(const ph_zkey_assignment *assignment)
{
    return (ph_row_source){.fill = fill, .data = assignment};
}

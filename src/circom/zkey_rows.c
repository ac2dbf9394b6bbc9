/* Threads take blocks of records. Records may come in any order, so rows are guarded by locks, one
 * for each stripe of rows. Real keys are sorted by row, so a thread rarely changes its lock. */
#include "circom/zkey_rows.h"

#include <pthread.h>

enum { RECORDS_PER_TASK = 1024, ROWS_PER_STRIPE = 128, LOCK_COUNT = 251 };

typedef struct {
    const ph_zkey *zkey;
    const ph_scalar_field *field;
    const ph_scalar *witness;
    const ph_rows *rows;
    uint8_t *worker_records;
    pthread_mutex_t locks[LOCK_COUNT];
} evaluation;

static ph_terms terms_at(const uint8_t *records, size_t count)
{
    return (ph_terms){records + PH_ZKEY_TERM_OFFSET, PH_ZKEY_RECORD_BYTES, count};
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
    const ph_terms term = terms_at(record, 1);
    const ph_scalar coefficient = ph_term_coefficient(&term, 0);
    if (matrix_of(record) > 1)
        return "matrix";
    if (row_of(record) >= e->zkey->file.shape.domain_size)
        return "row";
    if (ph_term_wire(&term, 0) >= e->zkey->file.shape.wire_count)
        return "wire";
    return ph_scalar_is_reduced_var(e->field, &coefficient) ? NULL : "value";
}

/* How many records, from the first on, have its matrix and row. */
static size_t run_length(const uint8_t *records, size_t count)
{
    size_t length = 1;
    while (length < count &&
           memcmp(records, records + length * PH_ZKEY_RECORD_BYTES, PH_ZKEY_TERM_OFFSET) == 0)
        length++;
    return length;
}

static pthread_mutex_t *lock_for(evaluation *e, const uint8_t *record)
{
    return &e->locks[row_of(record) / ROWS_PER_STRIPE % LOCK_COUNT];
}

static void add_run(const evaluation *e, const uint8_t *records, const ph_terms *terms)
{
    ph_mont_scalar *side = e->rows->side[matrix_of(records)];
    const uint64_t place = row_of(records) - e->rows->first;
    if (!side || place >= e->rows->count)
        return;
    ph_mont_scalar sum;
    e->field->dot_var(&sum, terms, e->witness);
    e->field->mont_add(&side[place], &side[place], &sum);
}

static void add_records(evaluation *e, const uint8_t *records, size_t count)
{
    while (count > 0) {
        pthread_mutex_t *lock = lock_for(e, records);
        pthread_mutex_lock(lock);
        do {
            const ph_terms terms = terms_at(records, run_length(records, count));
            add_run(e, records, &terms);
            records += terms.count * PH_ZKEY_RECORD_BYTES;
            count -= terms.count;
        } while (count > 0 && lock_for(e, records) == lock);
        pthread_mutex_unlock(lock);
    }
}

static ph_status evaluate_block(void *context, uint64_t index, unsigned worker, ph_error *error)
{
    evaluation *e = context;
    const ph_section *section = &e->zkey->file.coefficients;
    const uint64_t first = index * RECORDS_PER_TASK;
    const size_t count = ph_min(RECORDS_PER_TASK, e->zkey->file.shape.coefficient_count - first);
    uint8_t *records = e->worker_records + (size_t)worker * RECORDS_PER_TASK * PH_ZKEY_RECORD_BYTES;
    PH_TRY(ph_input_read(section->input, records, section->offset + first * PH_ZKEY_RECORD_BYTES,
                         count * PH_ZKEY_RECORD_BYTES, error));
    for (size_t i = 0; i < count; i++) {
        const char *fault = find_fault(e, records + i * PH_ZKEY_RECORD_BYTES);
        if (fault)
            return ph_fail_section(error, section, "has a %s out of range in record %s", fault,
                                   PH_COUNT(first + i));
    }
    add_records(e, records, count);
    return PH_OK;
}

static ph_status fill(const void *data, const ph_rows *rows, ph_job *job)
{
    const ph_zkey_assignment *assignment = data;
    const ph_zkey *zkey = assignment->zkey;
    ph_buffer records;
    PH_TRY(ph_buffer_create(&records, ph_job_threads(job),
                            (size_t)RECORDS_PER_TASK * PH_ZKEY_RECORD_BYTES, &job->error));
    evaluation e = {.zkey = zkey,
                    .field = zkey->key.verifying.backend->curve->fr,
                    .witness = assignment->witness,
                    .rows = rows,
                    .worker_records = records.data};
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_init(&e.locks[i], NULL);
    const uint64_t tasks = ph_divide_up(zkey->file.shape.coefficient_count, RECORDS_PER_TASK);
    ph_job_expect(job, tasks);
    const ph_status status = ph_job_run(job, tasks, evaluate_block, &e);
    for (size_t i = 0; i < LOCK_COUNT; i++)
        pthread_mutex_destroy(&e.locks[i]);
    ph_buffer_free(&records);
    return status;
}

ph_row_source ph_zkey_rows(const ph_zkey_assignment *assignment)
{
    return (ph_row_source){.fill = fill, .data = assignment};
}

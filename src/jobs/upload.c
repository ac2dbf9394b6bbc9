#include "jobs/upload.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/text.h"
#include "jobs/internal.h"

#include <string.h>
#include <unistd.h>

enum { DIGEST_BYTES = PH_DIGEST_LENGTH / 2, LONGEST_IDEMPOTENCY_KEY = 255 };

static ph_status check_size(const ph_upload *upload, uint64_t size, ph_error *error)
{
    const uint64_t most = upload->jobs->settings.max_input;
    if (size > most)
        return ph_fail(error, PH_TOO_LARGE,
                       "the input is over %s bytes, which is this service's --max-body",
                       PH_COUNT(most));
    return PH_OK;
}

/* The first half of the hash is stored. The second keys the digest, and is not stored. */
static ph_status hash_request_key(uint8_t halves[2][DIGEST_BYTES], char text[PH_DIGEST_LENGTH + 1],
                                  const ph_job_request *request, ph_error *error)
{
    const size_t length = strlen(request->idempotency_key);
    if (length == 0 || length > LONGEST_IDEMPOTENCY_KEY)
        return ph_fail(error, PH_BAD_ARGUMENT, "an idempotency key has 1 to %d characters",
                       LONGEST_IDEMPOTENCY_KEY);
    char origin[PH_ORIGIN_LENGTH + 1] = "";
    snprintf(origin, sizeof origin, "%s", request->origin ? request->origin : "");
    crypto_generichash((uint8_t *)halves, sizeof(uint8_t[2][DIGEST_BYTES]),
                       (const uint8_t *)request->idempotency_key, length, (const uint8_t *)origin,
                       *origin ? sizeof origin : 0);
    sodium_bin2hex(text, PH_DIGEST_LENGTH + 1, halves[0], DIGEST_BYTES);
    return PH_OK;
}

static bool is_under_current_key(const ph_jobs *jobs, const ph_job_record *record)
{
    ph_key *key = NULL;
    ph_error ignored;
    const bool is_current =
        ph_keyring_find(jobs->host->keys, &key, record->circuit, &ignored) == PH_OK &&
        strcmp(ph_key_describe(key)->fingerprint, record->fingerprint) == 0;
    ph_key_release(key);
    return is_current;
}

static bool deserves_new_attempt(const ph_jobs *jobs, const ph_job_record *record)
{
    if (record->state == PH_JOB_DONE)
        return !is_under_current_key(jobs, record);
    return record->state == PH_JOB_CANCELLED ||
           (record->state == PH_JOB_FAILED && record->fault != PH_INPUT_FAULT);
}

static ph_status forget_request(ph_store *store, void *id, ph_error *error)
{
    return ph_store_forget_request(store, id, error);
}

ph_status ph_find_repeated_job(ph_job_record *record, ph_jobs *jobs, const ph_job_request *request,
                               ph_error *error)
{
    uint8_t halves[2][DIGEST_BYTES];
    char request_key[PH_DIGEST_LENGTH + 1];
    PH_TRY(hash_request_key(halves, request_key, request, error));
    PH_TRY(ph_jobs_find_request(jobs, record, request_key, error));
    PH_TRY(ph_jobs_join(jobs, record, request->linger, error));
    if (!record->id[0] || !deserves_new_attempt(jobs, record))
        return PH_OK;
    pthread_mutex_lock(&jobs->lock);
    const ph_status status = ph_jobs_write(jobs, forget_request, record->id, 0, error);
    pthread_mutex_unlock(&jobs->lock);
    *record = (ph_job_record){0};
    return status;
}

static ph_status start_digest(ph_upload *upload, const ph_job_request *request, ph_error *error)
{
    ph_job_record *record = &upload->record;
    uint8_t halves[2][DIGEST_BYTES];
    PH_TRY(hash_request_key(halves, record->request_key, request, error));
    crypto_generichash_init(&upload->digest, halves[1], DIGEST_BYTES, DIGEST_BYTES);
    crypto_generichash_update(&upload->digest, (const uint8_t *)record->circuit,
                              strlen(record->circuit) + 1);
    return PH_OK;
}

static void finish_digest(ph_upload *upload)
{
    uint8_t digest[DIGEST_BYTES];
    crypto_generichash_final(&upload->digest, digest, sizeof digest);
    sodium_bin2hex(upload->record.request_digest, sizeof upload->record.request_digest, digest,
                   sizeof digest);
}

/* A concurrent duplicate of this request may have taken the last place in the queue, so a refusal
 * stands only if there is still no earlier job. */
static ph_status refuse_unless_repeat(ph_upload *upload, ph_job_record *earlier, ph_status refusal,
                                      ph_error *error)
{
    if (refusal == PH_OK)
        return PH_OK;
    PH_TRY(ph_jobs_find_request(upload->jobs, earlier, upload->record.request_key, error));
    return earlier->id[0] ? PH_OK : refusal;
}

/* Only the input tells which scheme it is for, so it is enough that one of them has room. */
static ph_status check_room_in_family(const ph_upload *upload, ph_error *error)
{
    for (const ph_scheme *const *scheme = upload->jobs->host->schemes; *scheme; scheme++) {
        if ((*scheme)->family && strcmp((*scheme)->family, upload->family->family) == 0 &&
            ph_jobs_check_room(upload->jobs, *scheme, error) == PH_OK)
            return PH_OK;
    }
    return ph_jobs_check_room(upload->jobs, upload->family, error);
}

static ph_status check_can_accept(ph_upload *upload, const ph_job_request *request, ph_error *error)
{
    const ph_job_record *record = &upload->record;
    ph_job_record earlier;
    PH_TRY(ph_jobs_find_request(upload->jobs, &earlier, record->request_key, error));
    if (earlier.id[0]) { /* A repeat needs neither a place in the queue nor the circuit's key. */
        upload->need.margin = ph_jobs_margin(upload->jobs, earlier.scheme);
        return PH_OK;
    }
    ph_key *key = NULL;
    const ph_host *host = upload->jobs->host;
    const ph_status found = ph_keyring_find(host->keys, &key, record->circuit, error);
    if (found == PH_NOT_FOUND)
        upload->family = ph_scheme_of_family(host->schemes, record->circuit);
    if (!upload->family)
        PH_TRY(found);
    const ph_status room =
        upload->family ? check_room_in_family(upload, error)
                       : ph_jobs_check_room(upload->jobs, ph_key_describe(key)->scheme, error);
    if (upload->family)
        upload->need = ph_jobs_disk_need(
            upload->jobs,
            request->has_no_deadline ? PH_LEAVE_FOR_DEADLINES : PH_LEAVE_HALF_FOR_DEADLINES, 0);
    else
        upload->need = ph_jobs_disk_need(upload->jobs,
                                         ph_jobs_margin(upload->jobs, ph_key_describe(key)->scheme),
                                         ph_key_describe(key)->properties.result_bytes);
    ph_key_release(key);
    return refuse_unless_repeat(upload, &earlier, room, error);
}

static ph_disk_need need_with(const ph_upload *upload, uint64_t input_bytes)
{
    ph_disk_need need = upload->need;
    need.alone += input_bytes;
    return need;
}

static ph_status allocate(ph_upload *upload, uint64_t size, ph_error *error)
{
    PH_TRY(ph_disk_allocate(&upload->jobs->disk, upload->file, upload->allocated, size,
                            need_with(upload, size), error));
    upload->allocated = size;
    return PH_OK;
}

static ph_status cut_file(const ph_upload *upload, uint64_t size, ph_error *error)
{
    return ftruncate(upload->file, (off_t)size) == 0 ? PH_OK
                                                     : ph_fail_to_store(error, errno, "the input");
}

static ph_status stop_storing(ph_upload *upload, ph_status refusal, ph_error *error)
{
    upload->refusal = refusal;
    upload->refusal_cause = *error;
    upload->jobs->uploads--;
    return cut_file(upload, 0, error);
}

static ph_status open_file(ph_upload *upload, uint64_t announced_size, ph_error *error)
{
    PH_TRY(ph_state_create_input(upload->jobs->state, &upload->file, upload->record.id, error));
    upload->is_open = true;
    upload->jobs->uploads++;
    const ph_status status = allocate(upload, announced_size, error);
    if (status != PH_NO_SPACE)
        return status;
    ph_job_record earlier;
    PH_TRY(refuse_unless_repeat(upload, &earlier, status, error));
    return stop_storing(upload, status, error);
}

ph_status ph_upload_begin(ph_upload *upload, ph_jobs *jobs, const ph_job_request *request,
                          ph_error *error)
{
    *upload = (ph_upload){.jobs = jobs, .record.priority = request->priority};
    ph_job_record *record = &upload->record;
    ph_new_id(record->id);
    snprintf(record->circuit, sizeof record->circuit, "%s", request->circuit);
    snprintf(record->origin, sizeof record->origin, "%s", request->origin ? request->origin : "");
    record->linger = request->linger;
    if (request->idempotency_key)
        PH_TRY(start_digest(upload, request, error));
    PH_TRY(check_size(upload, request->announced_size, error));
    PH_TRY(check_can_accept(upload, request, error));
    const ph_status status = open_file(upload, request->announced_size, error);
    if (status != PH_OK)
        ph_upload_close(upload);
    return status;
}

/* An input of unknown size gets its space in steps. `upload->size` includes these bytes. */
static ph_status store(ph_upload *upload, const void *bytes, size_t size, ph_error *error)
{
    enum { STEP_BYTES = 128 << 10 };
    if (upload->size > upload->allocated)
        PH_TRY(allocate(upload, upload->size + STEP_BYTES, error));
    const int code = ph_write_all(upload->file, bytes, size);
    return code == 0 ? PH_OK : ph_fail_to_store(error, code, "the input");
}

static ph_status append(ph_upload *upload, const void *bytes, size_t size, ph_error *error)
{
    upload->size += size;
    PH_TRY(check_size(upload, upload->size, error));
    if (upload->record.request_key[0])
        crypto_generichash_update(&upload->digest, bytes, size);
    if (upload->refusal != PH_OK)
        return PH_OK;
    const ph_status status = store(upload, bytes, size, error);
    return status == PH_NO_SPACE ? stop_storing(upload, status, error) : status;
}

ph_status ph_upload_append(ph_upload *upload, const void *bytes, size_t size, ph_error *error)
{
    const ph_status status = append(upload, bytes, size, error);
    if (status != PH_OK)
        ph_upload_close(upload);
    return status;
}

/* Replaces the upload's file with the form that the scheme's synthesis reads. That is at most twice
 * as large, as when `1,` becomes `"1",`, and the original stays open meanwhile. */
static ph_status rewrite(ph_upload *upload, const ph_statement *original, ph_error *error)
{
    int rewritten = -1;
    PH_TRY(ph_state_create_input(upload->jobs->state, &rewritten, upload->record.id, error));
    close(upload->file);
    upload->file = rewritten;
    upload->allocated = 0;
    upload->need.alone += upload->size;
    PH_TRY(allocate(upload, 2 * upload->size, error));
    PH_TRY(original->scheme->rewrite(rewritten, original, error));
    return cut_file(upload, (uint64_t)lseek(rewritten, 0, SEEK_CUR), error);
}

static ph_status parse(ph_statement **statement, ph_upload *upload, const ph_key *key,
                       ph_error *error)
{
    const ph_host *host = upload->jobs->host;
    const char *circuit = upload->record.circuit;
    PH_TRY(ph_host_parse(statement, host, circuit, key, upload->file, error));
    if (!(*statement)->needs_rewrite)
        return PH_OK;
    const ph_status status = rewrite(upload, *statement, error);
    ph_statement_release(*statement);
    *statement = NULL;
    PH_TRY(status);
    return ph_host_parse(statement, host, circuit, key, upload->file, error);
}

/* Refuses a job whose steps in this process could never fit its memory limit. */
static ph_status check_fit(const ph_jobs *jobs, const ph_key *key, const ph_statement *statement,
                           ph_error *error)
{
    const ph_statement_summary summary = ph_statement_summarize(statement);
    ph_task_plan plan;
    PH_TRY(ph_plan_tasks(&plan, ph_key_describe(key)->opened, statement, error));
    PH_TRY(jobs->runner->is_remote ? ph_engine_check_verify_fit(key, &summary, error)
                                   : ph_engine_check_fit(key, &summary, plan.task_size, error));
    if (statement->scheme->has_costly_combine)
        PH_TRY(ph_engine_check_combine_fit(key, &summary, plan.partitions, error));
    return PH_OK;
}

/* A farm orders its work by priority alone, so a deadline must show there. */
static ph_priority least_priority(const ph_scheme *scheme)
{
    if (scheme->deadline == PH_NO_DEADLINE)
        return PH_LOW;
    return scheme->deadline == PH_DEADLINE_IN_SECONDS ? PH_URGENT : PH_HIGH;
}

static ph_status check_and_accept(ph_upload *upload, ph_job_record *earlier, ph_key *key,
                                  ph_statement *statement, ph_error *error)
{
    ph_job_record *record = &upload->record;
    const ph_status room = ph_jobs_check_room(upload->jobs, statement->scheme, error);
    if (room != PH_OK)
        return refuse_unless_repeat(upload, earlier, room, error);
    record->priority = (ph_priority)ph_max(record->priority, least_priority(statement->scheme));
    PH_TRY(check_fit(upload->jobs, key, statement, error));
    PH_TRY(ph_engine_check(key, statement, error));
    PH_TRY(ph_record_plan(record, key, statement, error));
    PH_TRY(ph_state_sync_input(upload->jobs->state, upload->file, error));
    record->accepted_at = ph_wall_seconds();
    PH_TRY(ph_jobs_accept(upload->jobs, earlier, record, key, statement, error));
    upload->is_accepted = !earlier->id[0];
    return PH_OK;
}

static ph_status pick_key(ph_key_choice *choice, const ph_upload *upload, ph_statement *statement,
                          ph_error *error)
{
    ph_status status = PH_OK;
    do {
        status = ph_engine_pick_key(choice, upload->jobs->host->engine, statement, error);
    } while (status == PH_NO_SPACE && upload->await_memory && upload->await_memory(upload->user));
    return status;
}

/* Replaces the family's name in the record with that of the key that the input needs. The statement
 * is not kept, because it may hold the whole input in memory. */
static ph_status pick_circuit(ph_upload *upload, ph_error *error)
{
    ph_input file;
    ph_statement *statement = NULL;
    ph_key_choice choice;
    PH_TRY(ph_input_share(&file, "the input", upload->file, error));
    ph_status status =
        ph_statement_parse(&statement, upload->family, &file, (ph_statement_context){0}, error);
    ph_input_close(&file);
    if (status == PH_OK)
        status = pick_key(&choice, upload, statement, error);
    if (status == PH_OK)
        snprintf(upload->record.circuit, sizeof upload->record.circuit, "%s", choice.name);
    ph_statement_release(statement);
    return status;
}

static ph_status make_job(ph_upload *upload, ph_job_record *earlier, ph_error *error)
{
    ph_key *key = NULL;
    ph_statement *statement = NULL;
    if (upload->size == 0)
        return ph_fail(error, PH_BAD_INPUT, "the input is empty");
    if (upload->refusal != PH_OK) {
        PH_TRY(ph_disk_check_size(upload->file, need_with(upload, upload->size), error));
        *error = upload->refusal_cause;
        return upload->refusal;
    }
    if (upload->allocated > upload->size)
        PH_TRY(cut_file(upload, upload->size, error));
    if (upload->family)
        PH_TRY(pick_circuit(upload, error));
    PH_TRY(ph_keyring_find(upload->jobs->host->keys, &key, upload->record.circuit, error));
    ph_status status = parse(&statement, upload, key, error);
    if (status == PH_OK)
        status = check_and_accept(upload, earlier, key, statement, error);
    ph_statement_release(statement);
    ph_key_release(key);
    return status;
}

ph_status ph_upload_finish(ph_upload *upload, ph_error *error)
{
    ph_job_record *record = &upload->record;
    if (record->request_key[0])
        finish_digest(upload);
    ph_job_record earlier;
    ph_status status = ph_jobs_find_request(upload->jobs, &earlier, record->request_key, error);
    if (status == PH_OK && !earlier.id[0])
        status = make_job(upload, &earlier, error);
    ph_upload_close(upload);
    if (status != PH_OK || upload->is_accepted)
        return status;
    const bool is_same_circuit = upload->family || strcmp(earlier.circuit, record->circuit) == 0;
    if (strcmp(earlier.request_digest, record->request_digest) != 0)
        return ph_fail(error, PH_CONFLICT,
                       "this idempotency key was used with another %s. Use a new one for each job.",
                       is_same_circuit ? "input" : "circuit");
    const double linger = record->linger;
    *record = earlier;
    return ph_jobs_join(upload->jobs, record, linger, error);
}

void ph_upload_close(ph_upload *upload)
{
    sodium_memzero(&upload->digest, sizeof upload->digest);
    if (!upload->is_open)
        return;
    close(upload->file);
    upload->is_open = false;
    if (!upload->is_accepted)
        ph_state_remove_input(upload->jobs->state, upload->record.id);
    upload->jobs->uploads -= upload->refusal == PH_OK;
}

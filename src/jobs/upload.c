#include "jobs/upload.h"

#include "base/text.h"
#include "engine/intake.h"

#include <string.h>
#include <unistd.h>

enum { DIGEST_BYTES = PH_DIGEST_LENGTH / 2, LONGEST_IDEMPOTENCY_KEY = 255 };

ph_problem ph_find_circuit(ph_key **key, const ph_host *host, const char *name, ph_error *error)
{
    switch (ph_keyring_find(host->keys, key, name, error)) {
    case PH_OK:
        return PH_NO_PROBLEM;
    case PH_BAD_ARGUMENT:
        return PH_NO_SUCH_CIRCUIT;
    case PH_NO_MEMORY:
        return PH_OVER_BUDGET;
    default:
        return PH_KEY_PROBLEM;
    }
}

static ph_problem check_size(const ph_upload *upload, uint64_t size, ph_error *error)
{
    const uint64_t most = upload->host->settings->front.max_body;
    if (size > most)
        return ph_refuse(error, PH_BODY_TOO_LARGE,
                         "the body is over %s bytes, which is this service's --max-body",
                         PH_COUNT(most));
    return PH_NO_PROBLEM;
}

static ph_problem start_digest(ph_upload *upload, const char *idempotency_key, ph_error *error)
{
    const size_t length = strlen(idempotency_key);
    if (length == 0 || length > LONGEST_IDEMPOTENCY_KEY)
        return ph_refuse(error, PH_BAD_REQUEST, "an Idempotency-Key has 1 to %d characters",
                         LONGEST_IDEMPOTENCY_KEY);
    ph_job_record *record = &upload->record;
    uint8_t halves[2][DIGEST_BYTES]; /* The first is stored, and the second is not. */
    crypto_generichash(halves[0], sizeof halves, (const uint8_t *)idempotency_key, length, NULL, 0);
    sodium_bin2hex(record->request_key, sizeof record->request_key, halves[0], DIGEST_BYTES);
    crypto_generichash_init(&upload->digest, halves[1], DIGEST_BYTES, DIGEST_BYTES);
    crypto_generichash_update(&upload->digest, (const uint8_t *)record->circuit,
                              strlen(record->circuit) + 1);
    return PH_NO_PROBLEM;
}

static void finish_digest(ph_upload *upload)
{
    uint8_t digest[DIGEST_BYTES];
    crypto_generichash_final(&upload->digest, digest, sizeof digest);
    sodium_bin2hex(upload->record.request_digest, sizeof upload->record.request_digest, digest,
                   sizeof digest);
}

/* Room is looked at first, since what fills the queue meanwhile may be this request's twin. */
static ph_problem check_prospects(const ph_upload *upload, ph_error *error)
{
    const ph_job_record *record = &upload->record;
    ph_error why_no_room;
    const ph_problem no_room = ph_jobs_check_room(upload->jobs, &why_no_room);
    ph_job_record earlier;
    PH_PASS(ph_jobs_find_request(upload->jobs, &earlier, record->request_key, error));
    if (earlier.id[0]) /* A repeat needs neither a place in the queue nor the key. */
        return PH_NO_PROBLEM;
    ph_key *key = NULL;
    PH_PASS(ph_find_circuit(&key, upload->host, record->circuit, error));
    ph_key_release(key);
    if (no_room)
        *error = why_no_room;
    return no_room;
}

ph_problem ph_upload_begin(ph_upload *upload, const char *circuit, ph_priority priority,
                           const char *idempotency_key, uint64_t announced_size, ph_error *error)
{
    ph_job_record *record = &upload->record;
    ph_new_id(record->id);
    snprintf(record->circuit, sizeof record->circuit, "%s", circuit);
    record->priority = priority;
    if (idempotency_key)
        PH_PASS(start_digest(upload, idempotency_key, error));
    PH_PASS(check_size(upload, announced_size, error));
    PH_PASS(check_prospects(upload, error));
    PH_PASS(ph_own_fault(ph_state_create_input(upload->state, &upload->file, record->id, error)));
    upload->has_file = true;
    return PH_NO_PROBLEM;
}

ph_problem ph_upload_append(ph_upload *upload, const void *bytes, size_t size, ph_error *error)
{
    upload->size += size;
    PH_PASS(check_size(upload, upload->size, error));
    if (upload->record.request_key[0])
        crypto_generichash_update(&upload->digest, bytes, size);
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(upload->file, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return ph_own_fault(ph_fail_system(error, errno, "store", "the input"));
        done += written > 0 ? (size_t)written : 0;
    }
    return PH_NO_PROBLEM;
}

static ph_problem blame_body(ph_status status)
{
    switch (status) {
    case PH_OK:
        return PH_NO_PROBLEM;
    case PH_INVALID:
        return PH_UNSATISFIED;
    case PH_BAD_INPUT:
    case PH_BAD_ARGUMENT:
        return PH_BAD_BODY;
    default:
        return PH_INTERNAL;
    }
}

/* Learns what the body is. For signals, the file becomes the copy that the generator will read. */
static ph_status classify(ph_upload *upload, ph_input *body, const ph_key *key, ph_error *error)
{
    ph_job_record *record = &upload->record;
    char *generator = ph_keyring_generator(upload->host->keys, record->circuit);
    const bool has_generator = generator != NULL;
    free(generator);
    PH_TRY(ph_input_share(body, "the input", upload->file, error));
    PH_TRY(ph_classify_input(&record->kind, key, body, has_generator, error));
    if (record->kind != PH_SIGNALS_INPUT)
        return PH_OK;
    int quoted = -1;
    PH_TRY(ph_state_create_input(upload->state, &quoted, record->id, error));
    close(upload->file);
    upload->file = quoted;
    return ph_quote_signals(quoted, body, error);
}

static ph_problem check_statement(const ph_upload *upload, ph_statement *statement,
                                  const ph_key *key, ph_error *error)
{
    const ph_job_record *record = &upload->record;
    PH_PASS(blame_body(ph_host_statement(statement, upload->host, record->circuit, record->kind,
                                         upload->file, error)));
    /* A farm's workers have budgets of their own. */
    if (!upload->host->settings->nats.url && ph_engine_can_fit(key, statement, error) != PH_OK)
        return PH_OVER_BUDGET;
    return blame_body(ph_engine_check(key, statement, error));
}

static ph_problem check_body(ph_upload *upload, const ph_key *key, ph_error *error)
{
    if (upload->size == 0)
        return ph_refuse(error, PH_BAD_BODY,
                         "the body is empty. Send the input as the body, as "
                         "`curl --data-binary @FILE` does.");
    ph_input body = {0};
    const ph_status status = classify(upload, &body, key, error);
    ph_input_close(&body);
    PH_PASS(blame_body(status));
    ph_statement statement;
    const ph_problem problem = check_statement(upload, &statement, key, error);
    ph_statement_close(&statement);
    return problem;
}

static ph_problem make_job(ph_upload *upload, ph_job_record *earlier, ph_key **key, ph_error *error)
{
    ph_job_record *record = &upload->record;
    PH_PASS(ph_find_circuit(key, upload->host, record->circuit, error));
    PH_PASS(check_body(upload, *key, error));
    PH_PASS(ph_own_fault(ph_state_sync_input(upload->state, upload->file, error)));
    ph_record_use_key(record, *key);
    record->accepted_at = ph_wall_seconds();
    PH_PASS(ph_jobs_accept(upload->jobs, earlier, record, *key, upload->file, error));
    upload->is_accepted = !earlier->id[0];
    return PH_NO_PROBLEM;
}

ph_problem ph_upload_finish(ph_upload *upload, ph_error *error)
{
    ph_job_record *record = &upload->record;
    if (record->request_key[0])
        finish_digest(upload);
    ph_job_record earlier;
    ph_key *key = NULL;
    ph_problem problem = ph_jobs_find_request(upload->jobs, &earlier, record->request_key, error);
    if (!problem && !earlier.id[0])
        problem = make_job(upload, &earlier, &key, error);
    ph_key_release(key);
    ph_upload_close(upload);
    if (problem || upload->is_accepted)
        return problem;
    if (strcmp(earlier.request_digest, record->request_digest) != 0)
        return ph_refuse(
            error, PH_IDEMPOTENCY_CONFLICT,
            "this Idempotency-Key was used with another %s. Use a new one for each job.",
            strcmp(earlier.circuit, record->circuit) == 0 ? "body" : "circuit");
    *record = earlier;
    return PH_NO_PROBLEM;
}

void ph_upload_close(ph_upload *upload)
{
    sodium_memzero(&upload->digest, sizeof upload->digest);
    if (!upload->has_file)
        return;
    close(upload->file);
    upload->has_file = false;
    if (!upload->is_accepted)
        ph_state_remove_input(upload->state, upload->record.id);
}

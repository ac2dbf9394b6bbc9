#include "filecoin/published.h"

#include "filecoin/common/params.h"
#include "filecoin/kinds.h"
#include "filecoin/published_table.h"

#include <assert.h>
#include <sodium.h>
#include <stdlib.h>
#include <strings.h>

/* A step is long enough for a disk that serves several files, and a read fits the cache. */
enum { STEP_BYTES = 32 << 20, READ_BYTES = 256 << 10 };

#define VARIABLE "FIL_PROOFS_VERIFY_PRODUCTION_PARAMS"

typedef struct {
    crypto_generichash_blake2b_state state;
    ph_hashed_file *file;
    uint64_t done;
    uint8_t block[READ_BYTES];
} file_hasher;

static ph_status hash_step(void *hashers, uint64_t index, unsigned worker, ph_error *error)
{
    (void)worker;
    file_hasher *hasher = (file_hasher *)hashers + index;
    const uint64_t end = ph_min(hasher->done + STEP_BYTES, hasher->file->size);
    while (hasher->done < end) {
        const size_t size = ph_min(READ_BYTES, end - hasher->done);
        PH_TRY(ph_input_read(hasher->file->file, hasher->block, hasher->done, size, error));
        crypto_generichash_blake2b_update(&hasher->state, hasher->block, size);
        hasher->done += size;
    }
    return PH_OK;
}

static void finish_digest(file_hasher *hasher)
{
    uint8_t hash[crypto_generichash_blake2b_BYTES_MAX];
    ph_hashed_file *file = hasher->file;
    crypto_generichash_blake2b_final(&hasher->state, hash, sizeof hash);
    sodium_bin2hex(file->digest, sizeof file->digest, hash, sizeof file->digest / 2);
}

/* Each round takes every unfinished file one step further. Those stay at the front of the array. */
static ph_status run_hashers(file_hasher *hashers, size_t count, ph_job *job)
{
    while (count > 0) {
        PH_TRY(ph_job_run(job, count, hash_step, hashers));
        for (size_t i = count; i-- > 0;) {
            if (hashers[i].done == hashers[i].file->size) {
                finish_digest(&hashers[i]);
                memmove(&hashers[i], &hashers[--count], offsetof(file_hasher, block));
            }
        }
    }
    return PH_OK;
}

static ph_status create_hashers(ph_buffer *buffer, ph_hashed_file *files, size_t count,
                                ph_error *error)
{
    if (sodium_init() < 0) /* It selects the fastest BLAKE2b for this processor. */
        return ph_fail(error, PH_IO_ERROR, "cannot initialise libsodium");
    PH_TRY(ph_buffer_create(buffer, count, sizeof(file_hasher), error));
    file_hasher *hashers = buffer->data;
    for (size_t i = 0; i < count; i++) {
        hashers[i].file = &files[i];
        crypto_generichash_blake2b_init(&hashers[i].state, NULL, 0,
                                        crypto_generichash_blake2b_BYTES_MAX);
    }
    return PH_OK;
}

ph_status ph_hash_files(ph_hashed_file *files, size_t count, ph_job *job)
{
    ph_buffer hashers;
    PH_TRY(create_hashers(&hashers, files, count, &job->error));
    uint64_t steps = 0;
    for (size_t i = 0; i < count; i++)
        steps += ph_max(1, ph_divide_up(files[i].size, STEP_BYTES));
    ph_job_expect(job, steps);
    const ph_status status = run_hashers(hashers.data, count, job);
    ph_buffer_free(&hashers);
    return status;
}

/* One step covers any verifying key that ph_params_measure accepts. */
static ph_status hash_verifying_key(ph_hashed_file *vk, ph_error *error)
{
    ph_buffer hasher;
    PH_TRY(ph_params_measure(&vk->size, vk->file, error));
    assert(vk->size <= STEP_BYTES);
    PH_TRY(create_hashers(&hasher, vk, 1, error));
    const ph_status status = hash_step(hasher.data, 0, 0, error);
    finish_digest(hasher.data);
    ph_buffer_free(&hasher);
    return status;
}

ph_status ph_key_origin_read(ph_key_origin *origin, const ph_input *file, ph_error *error)
{
    ph_hashed_file vk = {.file = file};
    *origin = (ph_key_origin){0};
    PH_TRY(hash_verifying_key(&vk, error));
    origin->has_params = file->size > vk.size;
    for (const ph_filecoin_kind *const *kind = ph_filecoin_kinds; *kind; kind++) {
        for (const ph_sector *sector = ph_sectors; sector < ph_sectors + PH_SECTOR_COUNT;
             sector++) {
            const ph_published_key *key = ph_published_key_of((*kind)->name, sector->name);
            if (key && strcmp(key->vk_digest, vk.digest) == 0) {
                origin->kind = *kind;
                origin->sector = sector;
            }
        }
    }
    return PH_OK;
}

/* These are the words that rust-fil-proofs takes, in any case. */
ph_status ph_requires_published(bool *is_required, ph_error *error)
{
    static const char *const WORDS[] = {"0", "1", "false", "true", "off", "on", "no", "yes", ""};
    const char *value = getenv(VARIABLE);
    for (size_t i = 0; i < PH_LENGTH(WORDS); i++) {
        *is_required = i % 2 == 1;
        if (strcasecmp(value ? value : "", WORDS[i]) == 0)
            return PH_OK;
    }
    return ph_fail(error, PH_BAD_ARGUMENT, VARIABLE " is \"%.40s\", but must be 1 or 0", value);
}

static ph_status expect_published(const ph_input *file, const ph_filecoin_kind *kind,
                                  const ph_sector *sector, ph_key_extent extent, ph_job *job)
{
    ph_key_origin origin;
    PH_TRY(ph_key_origin_read(&origin, file, &job->error));
    if (!origin.kind || origin.kind != kind || origin.sector != sector)
        return ph_fail(&job->error, PH_BAD_KEY,
                       "%s is not the published %s key for %s sectors, which " VARIABLE
                       " requires. It is for development, or is damaged.",
                       file->name, kind->title, sector->name);
    if (extent == PH_VERIFYING_KEY)
        return PH_OK;
    ph_hashed_file whole = {.file = file, .size = file->size};
    const char *phase = job->phase;
    ph_job_phase(job, "hash key");
    PH_TRY(ph_hash_files(&whole, 1, job));
    ph_job_phase(job, phase);
    if (strcmp(whole.digest, ph_published_key_of(kind->name, sector->name)->params_digest) == 0)
        return PH_OK;
    return ph_fail(&job->error, PH_BAD_KEY,
                   "%s is damaged: it starts like the published %s key for %s sectors, but has "
                   "another digest. Download it again.",
                   file->name, kind->title, sector->name);
}

ph_status ph_enforce_published(const ph_input *file, const ph_filecoin_kind *kind,
                               const ph_sector *sector, ph_key_extent extent, ph_job *job)
{
    bool is_required = false;
    ph_status status = ph_requires_published(&is_required, &job->error);
    if (status == PH_OK && is_required)
        status = expect_published(file, kind, sector, extent, job);
    /* Even a mistyped variable is not the input's fault: another machine may succeed. */
    return ph_fault_of(status) == PH_INPUT_FAULT ? PH_BAD_KEY : status;
}

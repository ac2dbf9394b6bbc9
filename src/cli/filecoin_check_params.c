#include "base/text.h"
#include "cli/filecoin.h"
#include "filecoin/kinds.h"
#include "filecoin/published.h"
#include "filecoin/published_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef enum { MISSING, PUBLISHED, DEVELOPMENT, DAMAGED } verdict;

/* A file that the folder may have. */
typedef struct {
    const ph_filecoin_kind *kind;
    const ph_sector *sector;
    bool is_params;
    ph_input input;
    verdict verdict;
    const ph_hashed_file *hashed;
} key_file;

/* The files are in the order of kinds, then .params before .vk, and then of sizes. */
typedef struct {
    key_file *files;
    size_t count;
    ph_hashed_file *hashed;
    size_t hashed_count;
} key_folder;

static const char *extension_of(const key_file *file)
{
    return file->is_params ? "params" : "vk";
}

/* Leaves the input closed if there is no such file. A pipe would block, so it is refused. */
static ph_status open_file(key_file *file, const char *folder, ph_error *error)
{
    char *path = NULL;
    PH_TRY(
        ph_filecoin_key_path(&path, file->kind, file->sector, folder, extension_of(file), error));
    struct stat about;
    ph_status status = PH_OK;
    if (stat(path, &about) != 0)
        status = errno == ENOENT ? PH_OK : ph_fail_system(error, errno, "read", path);
    else if (!S_ISREG(about.st_mode))
        status = ph_fail(error, PH_IO_ERROR, "%s is not a regular file", path);
    else
        status = ph_input_open(&file->input, path, error);
    free(path);
    return status;
}

/* Most verdicts follow from the verifying key. A file that starts right is hashed in full later. */
static ph_status judge_start(key_folder *folder, key_file *file, ph_error *error)
{
    ph_key_origin origin;
    const ph_status status = ph_key_origin_read(&origin, &file->input, error);
    file->verdict = DAMAGED;
    if (status != PH_OK)
        return status == PH_BAD_INPUT ? PH_OK : status;
    if (!origin.kind && origin.has_params == file->is_params)
        file->verdict = DEVELOPMENT;
    if (origin.kind == file->kind && origin.sector == file->sector) {
        file->hashed = &folder->hashed[folder->hashed_count];
        folder->hashed[folder->hashed_count++] =
            (ph_hashed_file){.file = &file->input, .size = file->input.size};
    }
    return PH_OK;
}

static ph_status judge_files(key_folder *folder, const char *path, ph_job *job)
{
    for (size_t i = 0; i < folder->count; i++) {
        key_file *file = &folder->files[i];
        *file = (key_file){.kind = ph_filecoin_kinds[i / PH_SECTOR_COUNT / 2],
                           .sector = &ph_sectors[i % PH_SECTOR_COUNT],
                           .is_params = i / PH_SECTOR_COUNT % 2 == 0};
        PH_TRY(open_file(file, path, &job->error));
        if (file->input.name)
            PH_TRY(judge_start(folder, file, &job->error));
    }
    ph_job_phase(job, "hash");
    PH_TRY(ph_hash_files(folder->hashed, folder->hashed_count, job));
    for (key_file *file = folder->files; file < folder->files + folder->count; file++) {
        const ph_published_key *key = ph_published_key_of(file->kind->name, file->sector->name);
        if (file->hashed && strcmp(file->hashed->digest,
                                   file->is_params ? key->params_digest : key->vk_digest) == 0)
            file->verdict = PUBLISHED;
    }
    return PH_OK;
}

/* `files` are those of one kind and extension, at every size. */
static void print_missing(const key_file *files)
{
    size_t count = 0;
    for (const key_file *file = files; file < files + PH_SECTOR_COUNT; file++) {
        if (file->verdict != MISSING)
            continue;
        if (count++ == 0)
            printf("missing: %s .%s for ", file->kind->title, extension_of(file));
        printf("%s%s", count > 1 ? ", " : "", file->sector->name);
    }
    if (count > 0)
        putchar('\n');
}

static ph_status report(const key_folder *folder, const char *path, ph_error *error)
{
    static const char *const WORDS[] = {[PUBLISHED] = "published",
                                        [DEVELOPMENT] = "for development, or damaged",
                                        [DAMAGED] = "damaged"};
    size_t found = 0;
    size_t wrong = 0;
    for (const key_file *file = folder->files; file < folder->files + folder->count; file++) {
        if (file->verdict == MISSING)
            continue;
        printf("%s: %s %s, %s\n", WORDS[file->verdict], file->sector->name, file->kind->title,
               strrchr(file->input.name, '/') + 1);
        found++;
        wrong += file->verdict != PUBLISHED;
    }
    for (size_t i = 0; i < folder->count; i += PH_SECTOR_COUNT)
        print_missing(&folder->files[i]);
    fflush(stdout);
    if (found == 0)
        return ph_fail(error, PH_INVALID, "%s has none of Filecoin's parameters", path);
    if (wrong > 0)
        return ph_fail(error, PH_INVALID,
                       "%s has %zu file%s that the network does not use, out of %zu", path, wrong,
                       PH_PLURAL(wrong), found);
    return PH_OK;
}

static ph_status check_params(cli_filecoin *f)
{
    ph_error *error = &f->job->error;
    const char *path = f->run->files[0];
    struct stat about;
    if (stat(path, &about) != 0)
        return ph_fail_system(error, errno, "read", path);
    if (!S_ISDIR(about.st_mode))
        return ph_fail(error, PH_BAD_ARGUMENT, "%s is not a folder", path);
    key_folder folder = {0};
    for (const ph_filecoin_kind *const *kind = ph_filecoin_kinds; *kind; kind++)
        folder.count += (size_t)2 * PH_SECTOR_COUNT;
    folder.files = calloc(folder.count + 1, sizeof *folder.files);
    folder.hashed = calloc(folder.count + 1, sizeof *folder.hashed);
    ph_status status =
        folder.files && folder.hashed ? judge_files(&folder, path, f->job) : ph_fail_memory(error);
    cli_observer_erase(f->run->observer);
    if (status == PH_OK)
        status = report(&folder, path, error);
    for (size_t i = 0; folder.files && i < folder.count; i++)
        ph_input_close(&folder.files[i].input);
    free(folder.files);
    free(folder.hashed);
    return status;
}

const cli_command cli_filecoin_check_params = {
    .name = "filecoin check-params",
    .files = "DIR",
    .summary = "Compare a folder's parameters with the published ones.",
    .details = "It hashes the files that have Filecoin's names, and lists those that are missing. "
               "The exit\n"
               "status is 1 if a file is for development or damaged, or if there is none.",
    .example = "/var/tmp/filecoin-proof-parameters",
    .word_count = 1,
    .run = cli_run_filecoin,
    .run_filecoin = check_params,
};

/* A file is a header, the constants and the steps. One with no steps says that the circuit can have
 * no tape, which saves trying again. */
#include "circom/witness/cache.h"

#include "base/output.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sodium.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The version changes whenever a step or an element comes to mean something else. */
static const char MAGIC[8] = "phtape\0\1", EXTENSION[] = ".1.tape";

typedef struct {
    char magic[sizeof MAGIC];
    ph_module_hash module;
    uint64_t slot_count;
    uint64_t constant_bytes;
    uint64_t step_bytes;
    uint8_t checksum[32]; /* BLAKE2b, of all the rest of the file. */
} header;

static void find_checksum(uint8_t checksum[32], const header *start, const ph_witness_tape *tape)
{
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, sizeof start->checksum);
    crypto_generichash_update(&state, (const uint8_t *)start, offsetof(header, checksum));
    crypto_generichash_update(&state, tape->constants.data, tape->constants.size);
    crypto_generichash_update(&state, tape->steps.data, tape->steps.size);
    crypto_generichash_final(&state, checksum, sizeof start->checksum);
}

static bool read_part(ph_buffer *part, const ph_input *file, uint64_t offset, uint64_t size)
{
    ph_error ignored;
    return size == 0 || (ph_buffer_create(part, size, 1, &ignored) == PH_OK &&
                         ph_input_read(file, part->data, offset, size, &ignored) == PH_OK);
}

bool ph_tape_read(ph_witness_tape *tape, const ph_input *file, const ph_module *module,
                  const ph_module_hash *hash, uint64_t most_bytes)
{
    *tape = (ph_witness_tape){0};
    header start;
    ph_error ignored;
    if (file->size > ph_min(most_bytes, PH_LARGEST_TAPE_CACHE) || file->size < sizeof start ||
        ph_input_read(file, &start, 0, sizeof start, &ignored) != PH_OK ||
        memcmp(start.magic, MAGIC, sizeof MAGIC) != 0 ||
        memcmp(&start.module, hash, sizeof *hash) != 0 || start.slot_count > PH_MOST_SLOTS ||
        start.constant_bytes > file->size - sizeof start ||
        start.step_bytes != file->size - sizeof start - start.constant_bytes)
        return false;
    tape->slot_count = (uint32_t)start.slot_count;
    uint8_t checksum[sizeof start.checksum];
    bool is_valid = read_part(&tape->constants, file, sizeof start, start.constant_bytes) &&
                    read_part(&tape->steps, file, file->size - start.step_bytes, start.step_bytes);
    if (is_valid) {
        find_checksum(checksum, &start, tape);
        is_valid = memcmp(checksum, start.checksum, sizeof checksum) == 0 &&
                   ph_tape_validate(tape, module);
    }
    if (!is_valid)
        ph_tape_free(tape);
    return is_valid;
}

/* Only a regular file is opened, because a pipe would block. Loading a tape updates its
 * modification time, so that `trim` deletes the least recently used one first. */
static bool load(ph_witness_tape *tape, const char *path, const ph_module *module,
                 const ph_module_hash *hash, uint64_t most_bytes)
{
    struct stat about;
    ph_input file;
    ph_error ignored;
    if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) ||
        ph_input_open(&file, path, &ignored) != PH_OK)
        return false;
    const bool is_loaded = ph_tape_read(tape, &file, module, hash, most_bytes);
    ph_input_close(&file);
    if (is_loaded)
        utimensat(AT_FDCWD, path, NULL, 0);
    return is_loaded;
}

static ph_status store(ph_output *output, const ph_witness_tape *tape, const ph_module_hash *hash,
                       ph_error *error)
{
    header start = {.module = *hash,
                    .slot_count = tape->slot_count,
                    .constant_bytes = tape->constants.size,
                    .step_bytes = tape->steps.size};
    memcpy(start.magic, MAGIC, sizeof MAGIC);
    find_checksum(start.checksum, &start, tape);
    PH_TRY(ph_output_write(output, &start, sizeof start, error));
    PH_TRY(ph_output_write(output, tape->constants.data, tape->constants.size, error));
    PH_TRY(ph_output_write(output, tape->steps.data, tape->steps.size, error));
    return ph_output_commit(output, 1, error);
}

typedef struct {
    char name[NAME_MAX + 1];
    struct timespec used_at;
} oldest_tape;

static bool is_earlier(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

/* Gives the size on the disk of all the tapes, of any version. */
static uint64_t survey(oldest_tape *oldest, DIR *folder)
{
    uint64_t bytes = 0;
    rewinddir(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *dot = strrchr(entry->d_name, '.');
        struct stat about;
        if (!dot || strcmp(dot, ".tape") != 0 ||
            fstatat(dirfd(folder), entry->d_name, &about, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(about.st_mode))
            continue;
        if (bytes == 0 || is_earlier(about.st_mtim, oldest->used_at)) {
            snprintf(oldest->name, sizeof oldest->name, "%s", entry->d_name);
            oldest->used_at = about.st_mtim;
        }
        bytes += ph_round_up((uint64_t)about.st_size + 1, 4096);
    }
    return bytes;
}

static void trim(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    oldest_tape oldest;
    while (survey(&oldest, folder) > PH_LARGEST_TAPE_CACHE &&
           unlinkat(dirfd(folder), oldest.name, 0) == 0)
        continue;
    closedir(folder);
}

static void create_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* The old file goes first, so that nothing is ever written through a link or into a pipe. */
static bool open_for_storing(ph_output *output, char *path)
{
    ph_error ignored;
    create_folders(path);
    return (unlink(path) == 0 || errno == ENOENT) &&
           ph_output_open(output, path, true, &ignored) == PH_OK;
}

static bool is_larger_than(const char *path, uint64_t bytes)
{
    struct stat about;
    return stat(path, &about) == 0 && (uint64_t)about.st_size > bytes &&
           (uint64_t)about.st_size <= PH_LARGEST_TAPE_CACHE;
}

ph_status ph_find_cached_tape(ph_witness_tape *tape, const char *folder, const ph_module *module,
                              ph_run_settings settings, uint64_t most_bytes, ph_job *job)
{
    *tape = (ph_witness_tape){0};
    const ph_module_hash hash = ph_hash_module(module);
    char path[PATH_MAX];
    ph_output output;
    if (snprintf(path, sizeof path, "%s/%.64s%s", folder, hash.text, EXTENSION) >= PATH_MAX ||
        load(tape, path, module, &hash, most_bytes) || is_larger_than(path, most_bytes) ||
        !open_for_storing(&output, path))
        return PH_OK;
    ph_job_phase(job, "record tape");
    const ph_status status = ph_tape_record(tape, module, settings, most_bytes, job);
    if ((status == PH_OK || status == PH_INVALID) &&
        store(&output, tape, &hash, &job->error) == PH_OK)
        trim(folder);
    ph_output_close(&output);
    return status == PH_CANCELLED ? status : PH_OK;
}

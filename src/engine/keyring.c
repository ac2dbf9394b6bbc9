#include "engine/keyring.h"

#include "base/json.h"
#include "engine/state.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct entry {
    char name[NAME_MAX + 1];
    struct stat identity; /* Of the file that `key` was opened from. */
    struct stat companion_identity;
    ph_key *key; /* Null while a thread is opening it. */
    struct entry *next;
} entry;

struct ph_keyring {
    ph_engine *engine;
    const ph_scheme *const *schemes;
    char *folder; /* A path, and not a descriptor, so that the whole folder can be replaced. */
    pthread_mutex_t lock;
    pthread_cond_t opened;
    entry *entries;
};

typedef struct {
    bool exists;
    int failure; /* An errno value, if the machine could not tell whether a file exists. */
    char path[PATH_MAX];
    struct stat identity;
    char companion_path[PATH_MAX];
    struct stat companion_identity; /* All zero if there is none. */
} key_file;

ph_status ph_keyring_create(ph_keyring **out, ph_engine *engine, const ph_scheme *const *schemes,
                            const char *folder, ph_error *error)
{
    *out = NULL;
    DIR *listing = opendir(folder);
    if (!listing)
        return ph_fail_system(error, errno, "open the key folder", folder);
    closedir(listing);
    ph_keyring *ring = malloc(sizeof *ring);
    char *copy = strdup(folder);
    if (!ring || !copy) {
        free(ring);
        free(copy);
        return ph_fail_memory(error);
    }
    *ring = (ph_keyring){.engine = engine,
                         .schemes = schemes,
                         .folder = copy,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .opened = PTHREAD_COND_INITIALIZER};
    *out = ring;
    return PH_OK;
}

/* Moves an entry to a list that is freed after the lock is released, because closing a resident key
 * can take seconds. */
static void move_entry(entry **link, entry **removed)
{
    entry *moved = *link;
    *link = moved->next;
    moved->next = *removed;
    *removed = moved;
}

static void free_entries(entry *entries)
{
    while (entries) {
        entry *next = entries->next;
        ph_key_uncache(entries->key);
        free(entries);
        entries = next;
    }
}

void ph_keyring_destroy(ph_keyring *ring)
{
    if (!ring)
        return;
    free_entries(ring->entries);
    pthread_cond_destroy(&ring->opened);
    pthread_mutex_destroy(&ring->lock);
    free(ring->folder);
    free(ring);
}

static bool is_name(const char *name)
{
    for (const char *next = name; *next; next++) {
        if (*next == '/' || (unsigned char)*next < ' ' || *next == 0x7f)
            return false;
    }
    return name[0] && name[0] != '.' && strlen(name) <= NAME_MAX;
}

/* Whether a call on a path failed because of the path or its file, and not because of the machine.
 */
static bool is_about_file(int code)
{
    return code == ENOENT || code == ENOTDIR || code == ENAMETOOLONG || code == ELOOP ||
           code == EACCES || code == EPERM;
}

static bool find_file(char path[PATH_MAX], struct stat *identity, int *failure,
                      const ph_keyring *ring, const char *name, const char *extension)
{
    errno = 0;
    const bool exists =
        extension && is_name(name) &&
        snprintf(path, PATH_MAX, "%s/%s%s", ring->folder, name, extension) < PATH_MAX &&
        stat(path, identity) == 0 && S_ISREG(identity->st_mode);
    if (!exists && errno != 0 && !is_about_file(errno))
        *failure = errno;
    if (!exists)
        *identity = (struct stat){0};
    return exists;
}

static void locate(key_file *file, const ph_keyring *ring, const char *name)
{
    file->exists = false;
    file->failure = 0;
    for (const ph_scheme *const *scheme = ring->schemes; *scheme && !file->exists; scheme++) {
        file->exists = find_file(file->path, &file->identity, &file->failure, ring, name,
                                 (*scheme)->key_extension);
        find_file(file->companion_path, &file->companion_identity, &file->failure, ring, name,
                  (*scheme)->companion_extension);
    }
}

static const char *file_name_of(const key_file *file)
{
    return strrchr(file->path, '/') + 1;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static bool is_current(const entry *known, const key_file *file)
{
    return file->exists && is_same_file(&known->identity, &file->identity) &&
           is_same_file(&known->companion_identity, &file->companion_identity);
}

static entry **link_to(ph_keyring *ring, const char *name)
{
    entry **link = &ring->entries;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

/* Messages call the input by its file's name, without the folder. */
static ph_status open_path(ph_input *input, struct stat *identity, const char *path,
                           ph_error *error)
{
    const char *name = strrchr(path, '/') + 1;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        const int code = errno;
        const ph_status status = ph_fail_system(error, code, "open", name);
        return is_about_file(code) ? PH_BAD_KEY : status;
    }
    fstat(descriptor, identity);
    const ph_status status = ph_input_share(input, name, descriptor, error);
    close(descriptor);
    return status;
}

static ph_status open_file(ph_input *input, key_file *file, ph_error *error)
{
    return open_path(input, &file->identity, file->path, error);
}

/* A file that has gone, or that this user may not read, counts as missing. */
static ph_status open_companion(ph_key *key, key_file *file, ph_error *error)
{
    if (!S_ISREG(file->companion_identity.st_mode))
        return PH_OK;
    ph_input input;
    ph_status status = open_path(&input, &file->companion_identity, file->companion_path, error);
    if (status != PH_OK)
        return status == PH_BAD_KEY ? PH_OK : status;
    status = ph_key_open_companion(key, &input, error);
    ph_input_close(&input);
    return status;
}

/* No scheme recognises a file that cannot be read, but that is not the key's fault. */
static ph_status refuse_unknown(const ph_input *file, ph_error *error)
{
    uint8_t first;
    PH_TRY(ph_input_read(file, &first, 0, ph_min(file->size, 1), error));
    return ph_refuse_unknown_key(file, error);
}

static ph_status open_key(ph_key **key, key_file *file, const ph_keyring *ring, ph_error *error)
{
    ph_input input = {0};
    PH_TRY(open_file(&input, file, error));
    const ph_scheme *scheme = ph_scheme_of_key(ring->schemes, &input);
    ph_job job = {.pool = ring->engine->settings.pool};
    ph_status status = scheme ? ph_key_open_cached(key, ring->engine, scheme, &input, &job)
                              : refuse_unknown(&input, &job.error);
    ph_input_close(&input);
    if (status == PH_OK && scheme && scheme->open_companion)
        status = open_companion(*key, file, &job.error);
    if (status != PH_OK) {
        *error = job.error;
        ph_key_uncache(*key);
        ph_key_release(*key);
        *key = NULL;
    }
    return status;
}

/* With the lock held. A large key takes seconds to open, so the lock is released meanwhile. */
static ph_status add_entry(ph_keyring *ring, ph_key **key, entry **removed, const char *name,
                           key_file *file, ph_error *error)
{
    entry *added = calloc(1, sizeof *added);
    if (!added)
        return ph_fail_memory(error);
    snprintf(added->name, sizeof added->name, "%s", name);
    *link_to(ring, name) = added;
    pthread_mutex_unlock(&ring->lock);
    const ph_status status = open_key(key, file, ring, error);
    pthread_mutex_lock(&ring->lock);
    added->key = *key;
    added->identity = file->identity;
    added->companion_identity = file->companion_identity;
    if (status != PH_OK)
        move_entry(link_to(ring, name), removed);
    pthread_cond_broadcast(&ring->opened);
    return status;
}

/* With the lock held. */
static ph_status find(ph_keyring *ring, ph_key **key, entry **removed, const char *name,
                      ph_error *error)
{
    while (*link_to(ring, name) && !(*link_to(ring, name))->key)
        pthread_cond_wait(&ring->opened, &ring->lock);
    key_file file;
    locate(&file, ring, name);
    if (file.failure)
        return ph_fail_system(error, file.failure, "look for the key of", name);
    entry **link = link_to(ring, name);
    *key = *link && is_current(*link, &file) ? ph_key_reuse((*link)->key) : NULL;
    if (*key)
        return PH_OK;
    if (*link)
        move_entry(link, removed);
    if (!file.exists)
        return ph_fail(error, PH_NOT_FOUND, "there is no circuit \"%.*s\"", NAME_MAX, name);
    return add_entry(ring, key, removed, name, &file, error);
}

static size_t most_idle_keys(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur / PH_DESCRIPTORS_PER_IDLE_KEY;
}

ph_status ph_keyring_find(ph_keyring *ring, ph_key **key, const char *name, ph_error *error)
{
    entry *removed = NULL;
    *key = NULL;
    pthread_mutex_lock(&ring->lock);
    const ph_status status = find(ring, key, &removed, name, error);
    for (entry **link = &ring->entries; *link;) {
        if ((*link)->key && (*link)->key->is_closed)
            move_entry(link, &removed);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&ring->lock);
    free_entries(removed);
    ph_limit_idle_keys(ring->engine, most_idle_keys());
    return status;
}

ph_key_stem ph_keyring_stem(const ph_keyring *ring, const char *name)
{
    ph_key_stem stem = {""};
    if (is_name(name))
        snprintf(stem.text, sizeof stem.text, "%s/%s", ring->folder, name);
    return stem;
}

/* A file that cannot be opened is judged by its name alone. */
static const ph_scheme *recognize(const ph_keyring *ring, key_file *file)
{
    ph_input input = {0};
    ph_error ignored;
    const bool has_input = open_file(&input, file, &ignored) == PH_OK ||
                           ph_input_borrow(&input, file_name_of(file), "", 0, &ignored) == PH_OK;
    const ph_scheme *scheme = has_input ? ph_scheme_of_key(ring->schemes, &input) : NULL;
    ph_input_close(&input);
    return scheme;
}

/* Null for a file that is not the key of any circuit, or whose name JSON cannot hold. */
static json_t *describe(ph_keyring *ring, const char *file_name)
{
    const char *dot = strrchr(file_name, '.');
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%.*s", dot ? (int)(dot - file_name) : 0, file_name);
    key_file file;
    locate(&file, ring, name);
    if (!file.exists || strcmp(file_name_of(&file), file_name) != 0)
        return NULL;
    pthread_mutex_lock(&ring->lock);
    const entry *known = *link_to(ring, name);
    ph_key *key = known && known->key && is_current(known, &file) ? known->key : NULL;
    const ph_scheme *scheme = key ? key->info.scheme : NULL;
    const bool is_resident = key && ph_key_is_resident(key);
    pthread_mutex_unlock(&ring->lock);
    scheme = scheme ? scheme : recognize(ring, &file);
    if (!scheme)
        return NULL;
    const bool has_generator =
        scheme->has_generator && scheme->has_generator(ph_keyring_stem(ring, name).text);
    return json_pack("{ss ss sI sb sb}", "name", name, "scheme", scheme->name, "bytes",
                     (json_int_t)file.identity.st_size, "resident", is_resident, "generator",
                     has_generator);
}

/* Without this, a deleted key would keep its disk space until a job asked for it again. */
static void close_replaced_keys(ph_keyring *ring)
{
    entry *removed = NULL;
    pthread_mutex_lock(&ring->lock);
    for (entry **link = &ring->entries; *link;) {
        key_file file;
        locate(&file, ring, (*link)->name);
        if ((*link)->key && !file.failure && !is_current(*link, &file))
            move_entry(link, &removed);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&ring->lock);
    free_entries(removed);
}

json_t *ph_keyring_list(ph_keyring *ring)
{
    close_replaced_keys(ring);
    struct dirent **files = NULL;
    const int count = scandir(ring->folder, &files, NULL, alphasort);
    json_t *list = count >= 0 ? json_array() : NULL;
    for (int i = 0; i < count; i++) {
        json_t *described = describe(ring, files[i]->d_name);
        if (described)
            list = ph_json_append(list, described);
        free(files[i]);
    }
    free(files);
    return list;
}

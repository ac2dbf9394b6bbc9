#include "engine/keyring.h"

#include "base/json.h"
#include "engine/state.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* If a name has both, the first wins. */
static const ph_scheme *const SCHEMES[] = {&ph_circom_scheme, &ph_porep_scheme};

typedef struct slot {
    char name[NAME_MAX + 1];
    struct stat identity; /* Of the file that `key` was opened from. */
    ph_key *key;          /* Null while a thread is opening it. */
    struct slot *next;
} slot;

struct ph_keyring {
    ph_engine *engine;
    char *folder; /* A path, and not a descriptor, so that the whole folder can be replaced. */
    pthread_mutex_t lock;
    pthread_cond_t opened;
    slot *slots;
};

typedef struct {
    const ph_scheme *scheme; /* Null if there is no such file. */
    char path[PATH_MAX];
    struct stat identity;
} key_file;

ph_status ph_keyring_create(ph_keyring **out, ph_engine *engine, const char *folder,
                            ph_error *error)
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
    *ring = (ph_keyring){engine, copy, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL};
    *out = ring;
    return PH_OK;
}

static void remove_slot(slot **link)
{
    slot *removed = *link;
    *link = removed->next;
    ph_key_release(removed->key);
    free(removed);
}

void ph_keyring_destroy(ph_keyring *ring)
{
    if (!ring)
        return;
    while (ring->slots)
        remove_slot(&ring->slots);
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

static bool find_regular(char path[PATH_MAX], struct stat *about, const ph_keyring *ring,
                         const char *name, const char *extension)
{
    return is_name(name) &&
           snprintf(path, PATH_MAX, "%s/%s%s", ring->folder, name, extension) < PATH_MAX &&
           stat(path, about) == 0 && S_ISREG(about->st_mode);
}

static void locate(key_file *file, const ph_keyring *ring, const char *name)
{
    file->scheme = NULL;
    for (size_t i = 0; !file->scheme && i < PH_LENGTH(SCHEMES); i++) {
        if (find_regular(file->path, &file->identity, ring, name, SCHEMES[i]->extension))
            file->scheme = SCHEMES[i];
    }
}

static bool is_current(const slot *s, const key_file *file)
{
    const struct stat *a = &s->identity;
    const struct stat *b = &file->identity;
    return file->scheme && a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
           a->st_size == b->st_size && a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
           a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static slot **link_to(ph_keyring *ring, const char *name)
{
    slot **link = &ring->slots;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

static ph_status open_key(ph_key **key, key_file *file, const ph_keyring *ring, ph_error *error)
{
    const char *shown = strrchr(file->path, '/') + 1;
    const int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return ph_fail_system(error, errno, "open", shown);
    fstat(descriptor, &file->identity);
    ph_input input = {0};
    ph_job job = {.pool = ring->engine->settings.pool};
    ph_status status = ph_input_share(&input, shown, descriptor, &job.error);
    close(descriptor);
    if (status == PH_OK)
        status = ph_key_open(key, ring->engine, file->scheme, &input, NULL, &job);
    ph_input_close(&input);
    if (status != PH_OK)
        *error = job.error;
    return status == PH_BAD_ARGUMENT ? PH_BAD_INPUT : status;
}

/* A large key takes seconds to open, so the lock is let go meanwhile. */
static ph_status add_slot(ph_keyring *ring, const char *name, key_file *file, ph_error *error)
{
    slot *added = calloc(1, sizeof *added);
    if (!added)
        return ph_fail_memory(error);
    snprintf(added->name, sizeof added->name, "%s", name);
    *link_to(ring, name) = added;
    pthread_mutex_unlock(&ring->lock);
    ph_key *key = NULL;
    const ph_status status = open_key(&key, file, ring, error);
    pthread_mutex_lock(&ring->lock);
    added->key = key;
    added->identity = file->identity;
    if (status != PH_OK)
        remove_slot(link_to(ring, name));
    pthread_cond_broadcast(&ring->opened);
    return status;
}

ph_status ph_keyring_find(ph_keyring *ring, ph_key **key, const char *name, ph_error *error)
{
    pthread_mutex_lock(&ring->lock);
    while (*link_to(ring, name) && !(*link_to(ring, name))->key)
        pthread_cond_wait(&ring->opened, &ring->lock);
    key_file file;
    locate(&file, ring, name);
    slot **link = link_to(ring, name);
    if (*link && !is_current(*link, &file))
        remove_slot(link);
    ph_status status = PH_OK;
    if (!file.scheme)
        status = ph_fail(error, PH_BAD_ARGUMENT, "there is no circuit \"%.*s\"", NAME_MAX, name);
    else if (!*link_to(ring, name))
        status = add_slot(ring, name, &file, error);
    const slot *found = *link_to(ring, name);
    *key = status == PH_OK && found ? ph_key_retain(found->key) : NULL;
    pthread_mutex_unlock(&ring->lock);
    return status;
}

char *ph_keyring_generator(const ph_keyring *ring, const char *name)
{
    char path[PATH_MAX];
    struct stat about;
    return find_regular(path, &about, ring, name, "") && access(path, X_OK) == 0 ? strdup(path)
                                                                                 : NULL;
}

/* Null for a file that is not the key of any circuit, or whose name JSON cannot hold. */
static json_t *describe(ph_keyring *ring, const char *file_name)
{
    const char *dot = strrchr(file_name, '.');
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%.*s", dot ? (int)(dot - file_name) : 0, file_name);
    key_file file;
    locate(&file, ring, name);
    if (!dot || !file.scheme || strcmp(dot, file.scheme->extension) != 0)
        return NULL;
    pthread_mutex_lock(&ring->lock);
    const slot *s = *link_to(ring, name);
    const bool is_resident = s && s->key && is_current(s, &file) && ph_key_is_resident(s->key);
    pthread_mutex_unlock(&ring->lock);
    char *generator = file.scheme == &ph_circom_scheme ? ph_keyring_generator(ring, name) : NULL;
    json_t *described = json_pack("{ss ss sI sb sb}", "name", name, "scheme", file.scheme->name,
                                  "bytes", (json_int_t)file.identity.st_size, "resident",
                                  is_resident, "generator", generator != NULL);
    free(generator);
    return described;
}

/* Otherwise a deleted key would hold its disk space until it was asked for again. */
static void drop_stale_slots(ph_keyring *ring)
{
    pthread_mutex_lock(&ring->lock);
    for (slot **link = &ring->slots; *link;) {
        key_file file;
        locate(&file, ring, (*link)->name);
        if ((*link)->key && !is_current(*link, &file))
            remove_slot(link);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&ring->lock);
}

json_t *ph_keyring_list(ph_keyring *ring)
{
    drop_stale_slots(ring);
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

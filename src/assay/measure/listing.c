#include "assay/measure/listing.h"

#include "assay/support/alloc.h"
#include "assay/support/folders.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The names as keys, true where one may be a folder. Stops once there are more than `most`. Null
 * if the path is a link or cannot be read. */
static json_t *list_folder(const char *path, size_t most)
{
    const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    DIR *folder = as_must(fdopendir(descriptor));
    json_t *names = json_object();
    for (const struct dirent *entry;
         json_object_size(names) <= most && (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            json_object_set_new_nocheck(
                names, entry->d_name,
                json_boolean(entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN));
    }
    closedir(folder);
    return names;
}

static void queue_subfolders(json_t *queue, const char *path, json_t *names,
                             const struct stat *skipped)
{
    struct stat parent;
    if (stat(path, &parent) != 0)
        return;
    for (void *entry = json_object_iter(names); entry;
         entry = json_object_iter_next(names, entry)) {
        if (!json_is_true(json_object_iter_value(entry)))
            continue;
        char *child = as_path_in(path, json_object_iter_key(entry));
        struct stat about;
        if (lstat(child, &about) == 0 && S_ISDIR(about.st_mode) && about.st_dev == parent.st_dev &&
            (about.st_dev != skipped->st_dev || about.st_ino != skipped->st_ino))
            json_array_append_new(queue, json_string_nocheck(child));
        free(child);
    }
}

as_listing as_list_tree(const char *top, const char *skipped, size_t most)
{
    as_listing listing = {.folders = json_object()};
    struct stat about_skipped = {0};
    stat(skipped, &about_skipped);
    json_t *queue = json_array();
    char *inside = as_path_in(top, "."); /* The top itself may be a link. */
    json_array_append_new(queue, json_string_nocheck(inside));
    free(inside);
    size_t total = 0;
    for (size_t i = 0; i < json_array_size(queue) && !listing.is_partial; i++) {
        const char *path = json_string_value(json_array_get(queue, i));
        json_t *names = list_folder(path, i == 0 ? SIZE_MAX : most);
        total += json_object_size(names);
        listing.is_partial = i > 0 && total > most;
        if (names && !listing.is_partial) {
            json_object_set_nocheck(listing.folders, path, names);
            queue_subfolders(queue, path, names, &about_skipped);
        }
        json_decref(names);
    }
    json_decref(queue);
    return listing;
}

unsigned as_count_new_entries(const as_listing *listing)
{
    json_t *folders = listing->folders;
    unsigned count = 0;
    for (void *old = json_object_iter(folders); old; old = json_object_iter_next(folders, old)) {
        json_t *now = list_folder(json_object_iter_key(old), SIZE_MAX);
        for (void *entry = json_object_iter(now); entry; entry = json_object_iter_next(now, entry))
            count += !json_object_get(json_object_iter_value(old), json_object_iter_key(entry));
        json_decref(now);
    }
    return count;
}

void as_listing_free(as_listing *listing)
{
    json_decref(listing->folders);
    *listing = (as_listing){0};
}

#include "base/output.h"

#include "base/descriptor.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_NAME_ATTEMPTS = 100, NEW_FILE_MODE = 0666 };
enum { WRITEBACK_BYTES = 2 << 20 };

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The path of `name` in the folder that holds `path`. Null when out of memory. */
static char *sibling(const char *path, const char *name)
{
    char *result = NULL;
    const int folder_length = name[0] == '/' ? 0 : (int)(file_name(path) - path);
    return asprintf(&result, "%.*s%s", folder_length, path, name) < 0 ? NULL : result;
}

/* Follows symbolic links, even to a file that does not exist yet. Null when out of memory. */
static char *follow_links(const char *path)
{
    char *current = strdup(path);
    for (int i = 0; current && i < MOST_LINKS && ph_named_descriptor(current) < 0; i++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(current, link, sizeof link - 1);
        if (length < 0)
            break;
        link[length] = '\0';
        char *next = sibling(current, link);
        free(current);
        current = next;
    }
    return current;
}

static ph_status fail(const ph_output *output, int code, ph_error *error)
{
    if (code == EEXIST && !output->may_replace)
        return ph_fail(error, PH_FILE_EXISTS, "%s already exists", output->name);
    return ph_fail_system(error, code, "write", output->name);
}

static ph_status adopt(ph_output *output, int descriptor, ph_error *error)
{
    output->descriptor = descriptor;
    output->has_descriptor = descriptor >= 0;
    return output->has_descriptor ? PH_OK : fail(output, errno, error);
}

/* Links the open file at `path`, or creates one there if none is open. Returns an errno value. */
static int claim_name(ph_output *output, const char *path)
{
    if (output->has_descriptor) {
        char handle[32];
        snprintf(handle, sizeof handle, "/proc/self/fd/%d", output->descriptor);
        return linkat(AT_FDCWD, handle, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
    }
    output->descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
    output->has_descriptor = output->descriptor >= 0;
    return output->has_descriptor ? 0 : errno;
}

static ph_status name_temporary(ph_output *output, ph_error *error)
{
    static atomic_uint serial;
    int code = EEXIST;
    for (int i = 0; i < MOST_NAME_ATTEMPTS && code == EEXIST; i++) {
        char name[48];
        snprintf(name, sizeof name, ".partial-%d-%u", (int)getpid(), atomic_fetch_add(&serial, 1));
        char *path = sibling(output->target, name);
        code = path ? claim_name(output, path) : ENOMEM;
        if (code == 0) {
            output->temporary = path;
            return PH_OK;
        }
        free(path);
    }
    if (code == EACCES || code == EROFS)
        return ph_fail_system(error, code, "write in the folder of", output->name);
    return fail(output, code, error);
}

static ph_status open_temporary(ph_output *output, ph_error *error)
{
    char *folder = sibling(output->target, ".");
    if (!folder)
        return ph_fail_memory(error);
    const bool can_link_later = access("/proc/self/fd", X_OK) == 0;
    const int descriptor =
        can_link_later ? open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE) : -1;
    free(folder);
    return descriptor >= 0 ? adopt(output, descriptor, error) : name_temporary(output, error);
}

static ph_status open_directly(ph_output *output, int inherited, ph_error *error)
{
    free(output->target);
    output->target = NULL;
    return adopt(output,
                 inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, 0)
                                : open(output->name, O_WRONLY | O_CLOEXEC),
                 error);
}

static ph_status open_target(ph_output *output, ph_error *error)
{
    const char *path = output->name;
    if (!output->target)
        return ph_fail_memory(error);
    const int inherited = ph_named_descriptor(output->target);
    struct stat existing;
    const bool exists = stat(path, &existing) == 0;
    if (!exists && (errno != ENOENT || !*file_name(path)))
        return fail(output, errno, error);
    if (inherited >= 0 || (exists && !S_ISREG(existing.st_mode)))
        return open_directly(output, inherited, error);
    if (exists && !output->may_replace)
        return fail(output, EEXIST, error);
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return fail(output, errno, error);
    PH_TRY(open_temporary(output, error));
    if (exists)
        fchmod(output->descriptor, existing.st_mode & 0777);
    return PH_OK;
}

ph_status ph_output_open(ph_output *output, const char *path, bool may_replace, ph_error *error)
{
    *output = (ph_output){.name = path, .target = follow_links(path), .may_replace = may_replace};
    const ph_status status = open_target(output, error);
    if (status != PH_OK)
        ph_output_close(output);
    return status;
}

ph_status ph_output_reserve(ph_output *output, uint64_t size, ph_error *error)
{
    output->writes_back = output->target != NULL;
    if (!output->target || fallocate(output->descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)size) == 0)
        return PH_OK;
    const bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return is_full ? fail(output, errno, error) : PH_OK;
}

/* This is only a hint: ph_output_sync reports any failure to write. */
static void start_writeback(ph_output *output)
{
    const uint64_t end = output->written - output->written % WRITEBACK_BYTES;
    if (!output->writes_back || end == output->written_back)
        return;
    sync_file_range(output->descriptor, (off_t)output->written_back,
                    (off_t)(end - output->written_back), SYNC_FILE_RANGE_WRITE);
    output->written_back = end;
}

ph_status ph_output_write(ph_output *output, const void *bytes, size_t size, ph_error *error)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(output->descriptor, (const uint8_t *)bytes + done, size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (!ph_should_retry(output->descriptor, POLLOUT))
            return fail(output, errno, error);
    }
    output->written += size;
    start_writeback(output);
    return PH_OK;
}

ph_status ph_output_sync(ph_output *output, ph_error *error)
{
    return !output->target || fsync(output->descriptor) == 0 ? PH_OK : fail(output, errno, error);
}

static ph_status finish_writing(ph_output *output, ph_error *error)
{
    if (output->target && !output->temporary)
        PH_TRY(name_temporary(output, error));
    output->has_descriptor = false;
    return close(output->descriptor) == 0 ? PH_OK : fail(output, errno, error);
}

static int rename_unless_taken(const char *from, const char *to)
{
    const int result = renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE);
    if (result == 0 || (errno != EINVAL && errno != ENOSYS))
        return result;
    return link(from, to) == 0 ? unlink(from) : -1; /* For file systems without the flag. */
}

static ph_status move_into_place(ph_output *output, ph_error *error)
{
    if (!output->target)
        return PH_OK;
    const int result = output->may_replace ? rename(output->temporary, output->target)
                                           : rename_unless_taken(output->temporary, output->target);
    if (result != 0)
        return fail(output, errno, error);
    free(output->temporary);
    output->temporary = NULL;
    return PH_OK;
}

ph_status ph_output_commit(ph_output *outputs, size_t count, ph_error *error)
{
    for (size_t i = 0; i < count; i++)
        PH_TRY(finish_writing(&outputs[i], error));
    for (size_t i = 0; i < count; i++)
        PH_TRY(move_into_place(&outputs[i], error));
    return PH_OK;
}

void ph_output_close(ph_output *output)
{
    if (output->has_descriptor)
        close(output->descriptor);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->target);
    *output = (ph_output){0};
}

static bool is_same_file(const char *first, const char *second, mode_t type)
{
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && (a.st_mode & S_IFMT) == type &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool is_same_entry(const char *first, const char *second)
{
    char folders[2][PATH_MAX];
    snprintf(folders[0], PATH_MAX, "%.*s.", (int)(file_name(first) - first), first);
    snprintf(folders[1], PATH_MAX, "%.*s.", (int)(file_name(second) - second), second);
    return strcmp(file_name(first), file_name(second)) == 0 &&
           is_same_file(folders[0], folders[1], S_IFDIR);
}

ph_status ph_output_must_spare(const char *output_path, const char *other_path, ph_error *error)
{
    char *target = follow_links(output_path);
    char *other = follow_links(other_path);
    const bool has_memory = target && other;
    const bool replaces = has_memory && ph_named_descriptor(target) < 0 &&
                          (access(target, F_OK) == 0 ? is_same_file(target, other, S_IFREG)
                                                     : is_same_entry(target, other));
    free(target);
    free(other);
    if (!replaces)
        return has_memory ? PH_OK : ph_fail_memory(error);
    return ph_fail(error, PH_BAD_ARGUMENT, "%s and %s are the same file, so one would be lost",
                   other_path, output_path);
}

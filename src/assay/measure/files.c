#include "assay/measure/files.h"

#include "assay/plan/plan.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "base/integer.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TICK_MICROSECONDS = 500, MOST_TICKS = 40 };

static bool is_uncached(int file, size_t size)
{
    void *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
    if (mapping == MAP_FAILED)
        return size == 0;
    const size_t pages = ph_divide_up(size, (size_t)sysconf(_SC_PAGESIZE));
    unsigned char *resident = as_allocate(pages, 1);
    bool is_absent = mincore(mapping, size, resident) == 0;
    for (size_t i = 0; i < pages; i++)
        is_absent = is_absent && !(resident[i] & 1);
    free(resident);
    munmap(mapping, size);
    return is_absent;
}

bool as_evict_file(const char *path)
{
    struct stat about;
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    fsync(file); /* Dirty pages cannot be dropped. */
    const bool is_evicted = fstat(file, &about) == 0 &&
                            posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED) == 0 &&
                            is_uncached(file, (size_t)about.st_size);
    close(file);
    return is_evicted;
}

/* Zero for a missing file. */
static struct timespec changed_at(const char *name, const char *folder)
{
    struct stat about;
    char *path = as_path_in(folder, name);
    const bool exists = stat(path, &about) == 0 && S_ISREG(about.st_mode);
    free(path);
    return exists ? about.st_ctim : (struct timespec){0};
}

static bool is_after(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

as_file_stamps as_stamp_files(const json_t *names, const char *folder)
{
    as_file_stamps stamps = {0};
    for (size_t i = 0; i < AS_MOST_STAMPS && as_list_text(names, i); i++) {
        stamps.changed[i] = changed_at(as_list_text(names, i), folder);
        struct timespec now;
        for (int tick = 0; tick < MOST_TICKS && clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 &&
                           !is_after(now, stamps.changed[i]);
             tick++)
            usleep(TICK_MICROSECONDS);
    }
    return stamps;
}

const char *as_find_unwritten(const as_file_stamps *before, const json_t *names, const char *folder)
{
    for (size_t i = 0; i < AS_MOST_STAMPS && as_list_text(names, i); i++) {
        if (!is_after(changed_at(as_list_text(names, i), folder), before->changed[i]))
            return as_list_text(names, i);
    }
    return NULL;
}

double as_file_bytes(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 ? (double)about.st_size : NAN;
}

double as_total_file_bytes(const json_t *names, const char *folder)
{
    double bytes = 0;
    for (size_t i = 0; as_list_text(names, i); i++) {
        char *path = as_path_in(folder, as_list_text(names, i));
        bytes += as_file_bytes(path);
        free(path);
    }
    return bytes;
}

#include "jobs/disk.h"

#include "base/integer.h"
#include "base/log.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The reserve's size is rounded up to a step, so that most jobs leave the file as it is. */
enum { BLOCK = 4096, STEP = 256 << 10 };

static const uint64_t LARGEST_COUNTED_DISK = (uint64_t)4 << 30;

typedef struct {
    uint64_t total;
    uint64_t free;
} space;

/* A file system that gives no size is taken to have no limit. */
static space space_of(int file)
{
    struct statvfs about;
    if (fstatvfs(file, &about) != 0 || about.f_blocks == 0)
        return (space){INT64_MAX, INT64_MAX};
    return (space){(uint64_t)about.f_blocks * about.f_frsize,
                   (uint64_t)about.f_bavail * about.f_frsize};
}

static bool is_full(int code)
{
    return code == ENOSPC || code == EDQUOT;
}

ph_status ph_fail_to_store(ph_error *error, int code, const char *name)
{
    const ph_status status = ph_fail_system(error, code, "store", name);
    return is_full(code) ? PH_NO_SPACE : status;
}

/* Returns an errno value. */
static int allocate(int file, uint64_t start, uint64_t end)
{
    int code = start < end ? EINTR : 0;
    while (code == EINTR)
        code = posix_fallocate(file, (off_t)start, (off_t)(end - start));
    return code == EOPNOTSUPP || code == EINVAL ? 0 : code;
}

void ph_disk_init(ph_disk *disk, int reserve)
{
    struct stat about = {0};
    const bool has_reserve = reserve >= 0 && fstat(reserve, &about) == 0;
    /* A copy of the folder may have made the file sparse, and then it holds no space. */
    if (has_reserve && about.st_blocks * S_BLKSIZE < about.st_size && ftruncate(reserve, 0) == 0)
        about.st_size = 0;
    *disk = (ph_disk){.has_reserve = has_reserve,
                      .reserve = reserve,
                      .device = about.st_dev,
                      .size = (uint64_t)about.st_size,
                      .wanted = (uint64_t)about.st_size};
    pthread_mutex_init(&disk->lock, NULL);
}

void ph_disk_destroy(ph_disk *disk)
{
    pthread_mutex_destroy(&disk->lock);
}

static uint64_t round_up(uint64_t bytes)
{
    return ph_divide_up(bytes, STEP) * STEP;
}

static bool shrink(ph_disk *disk, uint64_t size)
{
    if (ftruncate(disk->reserve, (off_t)size) != 0)
        return false;
    disk->size = size;
    return true;
}

/* A quota may allow less than the free space, so a step that fails is tried at half the size. */
static void grow(ph_disk *disk, uint64_t size)
{
    uint64_t step = space_of(disk->reserve).free;
    while (disk->size < size && step >= BLOCK) {
        step = ph_min(step, size - disk->size);
        const int code = allocate(disk->reserve, disk->size, disk->size + step);
        if (code == 0) {
            disk->size += step;
        } else if (is_full(code)) {
            shrink(disk, disk->size);
            step = step / 2 / BLOCK * BLOCK;
        } else {
            ph_error error;
            ph_error_set_system(&error, code, "reserve", "disk space for finishing jobs");
            ph_log_at(PH_LOG_WARNING, "%s. The service goes on without that.", error.message);
            shrink(disk, 0);
            disk->has_reserve = false;
            return;
        }
    }
}

/* With the lock held. Returns how much the reserve still lacks. */
static uint64_t adjust(ph_disk *disk)
{
    const uint64_t size = round_up(disk->wanted);
    if (disk->has_reserve && disk->size > size)
        shrink(disk, size);
    else if (disk->has_reserve && disk->size < size)
        grow(disk, size);
    return disk->has_reserve ? size - ph_min(size, disk->size) : 0;
}

uint64_t ph_disk_adjust(ph_disk *disk)
{
    pthread_mutex_lock(&disk->lock);
    adjust(disk);
    const uint64_t size = disk->has_reserve ? disk->size : UINT64_MAX;
    pthread_mutex_unlock(&disk->lock);
    return size;
}

static uint64_t margin_bytes(space room, ph_disk_margin margin)
{
    return margin == PH_LEAVE_NOTHING ? 0 : ph_min(room.total, LARGEST_COUNTED_DISK) / margin;
}

static ph_status check_size(space room, ph_disk_need need, ph_error *error)
{
    const uint64_t needed = round_up(need.alone) + margin_bytes(room, need.margin);
    if (needed <= room.total)
        return PH_OK;
    return ph_fail(error, PH_OVER_BUDGET,
                   "this job needs at least %s of disk space, with its result and the service's "
                   "reserve, and the whole disk has %s. Put --state, or TMPDIR, on a larger disk.",
                   ph_format_bytes(needed).text, ph_format_bytes(room.total).text);
}

ph_status ph_disk_check_size(int file, ph_disk_need need, ph_error *error)
{
    return check_size(space_of(file), need, error);
}

static ph_status refuse(uint64_t lacking, ph_error *error)
{
    return ph_fail(error, PH_NO_SPACE,
                   "the disk is too full for this job, by %s. Jobs free their space as they end, "
                   "and results as they expire. Try again later.",
                   ph_format_bytes(lacking).text);
}

static ph_status check_room(int file, uint64_t bytes, ph_disk_need need, ph_error *error)
{
    const space room = space_of(file);
    const uint64_t needed = bytes + need.more_now + margin_bytes(room, need.margin);
    PH_TRY(check_size(room, need, error));
    return needed <= room.free ? PH_OK : refuse(needed - room.free, error);
}

static ph_status grow_to(ph_disk *disk, uint64_t wanted, ph_disk_need need, ph_error *error)
{
    const uint64_t before = disk->wanted, size = round_up(wanted);
    disk->wanted = wanted;
    if (!disk->has_reserve)
        return PH_OK;
    if (disk->size > size)
        shrink(disk, size);
    ph_status status = check_room(disk->reserve, size - ph_min(size, disk->size), need, error);
    const uint64_t lacking = status == PH_OK ? adjust(disk) : 0;
    if (lacking > 0)
        status = refuse(lacking, error);
    if (status != PH_OK)
        disk->wanted = before;
    return status;
}

ph_status ph_disk_grow(ph_disk *disk, uint64_t wanted, ph_disk_need need, ph_error *error)
{
    pthread_mutex_lock(&disk->lock);
    const ph_status status = grow_to(disk, wanted, need, error);
    pthread_mutex_unlock(&disk->lock);
    return status;
}

bool ph_disk_has_file(const ph_disk *disk, int file)
{
    struct stat about;
    return fstat(file, &about) == 0 && about.st_dev == disk->device;
}

ph_status ph_disk_allocate(ph_disk *disk, int file, uint64_t start, uint64_t end, ph_disk_need need,
                           ph_error *error)
{
    const bool shares_disk = ph_disk_has_file(disk, file);
    pthread_mutex_lock(&disk->lock);
    const ph_status status =
        check_room(file, end - start + (shares_disk ? adjust(disk) : 0), need, error);
    const int code = status == PH_OK ? allocate(file, start, end) : 0;
    pthread_mutex_unlock(&disk->lock);
    return code == 0 ? status : ph_fail_to_store(error, code, "the input");
}

void ph_disk_begin_spending(ph_disk *disk)
{
    pthread_mutex_lock(&disk->lock);
}

bool ph_disk_spend(ph_disk *disk, uint64_t bytes)
{
    return disk->size > 0 && shrink(disk, disk->size - ph_min(disk->size, round_up(bytes)));
}

void ph_disk_end_spending(ph_disk *disk)
{
    adjust(disk);
    pthread_mutex_unlock(&disk->lock);
}

#include "base/input.h"

#include "base/descriptor.h"
#include "base/integer.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PIPE_READ_SIZE ((size_t)64 << 10)
#define LARGEST_STREAM ((uint64_t)1 << 30)

static ph_status set_name(ph_input *input, const char *name, ph_error *error)
{
    *input = (ph_input){.name = strdup(name)};
    return input->name ? PH_OK : ph_fail_memory(error);
}

static ph_status drain(ph_input *input, ph_error *error)
{
    while (input->size < LARGEST_STREAM) {
        const size_t wanted = ph_min(PIPE_READ_SIZE, LARGEST_STREAM - input->size);
        PH_TRY(ph_buffer_reserve(&input->drained, input->size + wanted, error));
        uint8_t *bytes = input->drained.data;
        const ssize_t count = read(input->descriptor, bytes + input->size, wanted);
        if (count == 0) {
            input->bytes = bytes;
            return PH_OK;
        }
        if (count > 0)
            input->size += (size_t)count;
        else if (!ph_should_retry(input->descriptor, POLLIN))
            return ph_fail_system(error, errno, "read", input->name);
    }
    return ph_fail(error, PH_BAD_INPUT,
                   "%s is a pipe or device, and those must give less than %s. Save it to a file.",
                   input->name, ph_format_bytes(LARGEST_STREAM).text);
}

/* Takes over `descriptor`. If that is negative, errno gives the reason. */
static ph_status adopt(ph_input *input, int descriptor, ph_error *error)
{
    input->descriptor = descriptor;
    input->has_descriptor = descriptor >= 0;
    struct stat about;
    if (!input->has_descriptor || fstat(descriptor, &about) != 0)
        return ph_fail_system(error, errno, "open", input->name);
    if (!S_ISREG(about.st_mode))
        return drain(input, error);
    input->size = (uint64_t)about.st_size;
    return PH_OK;
}

static ph_status open_or_share(ph_input *input, const char *path, int inherited, ph_error *error)
{
    PH_TRY(set_name(input, path, error));
    const int descriptor =
        inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    const ph_status status = adopt(input, descriptor, error);
    if (status != PH_OK)
        ph_input_close(input);
    return status;
}

ph_status ph_input_open(ph_input *input, const char *path, ph_error *error)
{
    return open_or_share(input, path, ph_named_descriptor(path), error);
}

ph_status ph_input_share(ph_input *input, const char *name, int descriptor, ph_error *error)
{
    *input = (ph_input){0};
    return descriptor >= 0 ? open_or_share(input, name, descriptor, error)
                           : ph_fail_system(error, EBADF, "open", name);
}

ph_status ph_input_borrow(ph_input *input, const char *name, const void *bytes, size_t size,
                          ph_error *error)
{
    PH_TRY(set_name(input, name, error));
    input->bytes = bytes;
    input->size = size;
    return PH_OK;
}

ph_status ph_input_read(const ph_input *input, void *out, uint64_t offset, size_t size,
                        ph_error *error)
{
    if (offset > input->size || size > input->size - offset)
        return ph_fail(error, PH_BAD_INPUT, "%s is truncated: it ends after %s byte%s", input->name,
                       PH_COUNT(input->size), PH_PLURAL(input->size));
    const uint8_t *bytes = __atomic_load_n(&input->bytes, __ATOMIC_ACQUIRE);
    if (bytes) {
        memcpy(out, bytes + offset, size);
        return PH_OK;
    }
    for (size_t done = 0; done < size;) {
        const ssize_t count =
            pread(input->descriptor, (uint8_t *)out + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return ph_fail(error, PH_IO_ERROR, "%s was truncated while in use", input->name);
        else if (errno != EINTR)
            return ph_fail_system(error, errno, "read", input->name);
    }
    return PH_OK;
}

void ph_input_use_copy(ph_input *input, const void *copy)
{
    __atomic_store_n(&input->bytes, (const uint8_t *)copy, __ATOMIC_RELEASE);
}

void ph_input_close(ph_input *input)
{
    if (input->has_descriptor)
        close(input->descriptor);
    ph_buffer_free(&input->drained);
    free(input->name);
    *input = (ph_input){0};
}

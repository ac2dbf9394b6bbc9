#include "grpc/spool.h"

#include "base/descriptor.h"
#include "base/integer.h"
#include "base/temporary.h"
#include "base/text.h"
#include "jobs/disk.h"

#include <sodium.h>
#include <unistd.h>

static const char NAME[] = "the message", STORED_NAME[] = "the message under TMPDIR";

static ph_status read_prefix(ph_spool *spool, ph_error *error)
{
    spool->size = __builtin_bswap32(ph_load_u32(spool->prefix + 1));
    if (spool->prefix[0] != 0)
        return ph_fail(error, PH_BAD_INPUT, "the message is compressed, which is not supported");
    if (spool->size > spool->limit)
        return ph_fail(error, PH_TOO_LARGE, "the message has %s bytes, and may have at most %s",
                       PH_COUNT(spool->size), PH_COUNT(spool->limit));
    if (spool->size <= sizeof spool->small)
        return PH_OK;
    PH_TRY(ph_open_temporary(&spool->file, error));
    spool->has_file = true;
    return PH_OK;
}

static ph_status write_all(int file, const uint8_t *bytes, size_t size, ph_error *error)
{
    const int code = ph_write_all(file, bytes, size);
    return code == 0 ? PH_OK : ph_fail_to_store(error, code, STORED_NAME);
}

ph_status ph_spool_append(ph_spool *spool, const uint8_t *bytes, size_t size, ph_error *error)
{
    for (; size > 0 && spool->prefix_size < sizeof spool->prefix; size--) {
        spool->prefix[spool->prefix_size++] = *bytes++;
        if (spool->prefix_size == sizeof spool->prefix)
            PH_TRY(read_prefix(spool, error));
    }
    if (size > spool->size - spool->received)
        return ph_fail(error, PH_BAD_INPUT, "a call takes one message, and more bytes follow it");
    if (spool->has_file)
        PH_TRY(write_all(spool->file, bytes, size, error));
    else
        memcpy(spool->small + spool->received, bytes, size);
    spool->received += size;
    return PH_OK;
}

ph_status ph_spool_peek(ph_input *message, const ph_spool *spool, ph_error *error)
{
    if (ftruncate(spool->file, (off_t)spool->size) != 0)
        return ph_fail_to_store(error, errno, STORED_NAME);
    return ph_input_share(message, NAME, spool->file, error);
}

ph_status ph_spool_finish(ph_input *message, const ph_spool *spool, ph_error *error)
{
    if (spool->prefix_size < sizeof spool->prefix)
        return ph_fail(error, PH_BAD_INPUT, "the call has no message");
    if (spool->received < spool->size)
        return ph_fail(error, PH_BAD_INPUT, "the message ends after %s of its %s bytes",
                       PH_COUNT(spool->received), PH_COUNT(spool->size));
    return spool->has_file ? ph_input_share(message, NAME, spool->file, error)
                           : ph_input_borrow(message, NAME, spool->small, spool->size, error);
}

void ph_spool_close(ph_spool *spool)
{
    sodium_memzero(spool->small, sizeof spool->small);
    if (spool->has_file)
        close(spool->file);
    spool->has_file = false;
}

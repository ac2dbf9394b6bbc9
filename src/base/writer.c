#include "base/writer.h"

#include <string.h>

enum { PENDING_BYTES = 256 << 10 };

static ph_status flush(ph_writer *writer, ph_error *error)
{
    const size_t size = writer->pending_size;
    writer->pending_size = 0;
    return ph_output_write(writer->output, writer->pending.data, size, error);
}

ph_status ph_write(ph_writer *writer, const void *bytes, size_t size, ph_error *error)
{
    if (size > PENDING_BYTES - writer->pending_size)
        PH_TRY(flush(writer, error));
    if (size > PENDING_BYTES || size == 0)
        return ph_output_write(writer->output, bytes, size, error);
    PH_TRY(ph_buffer_reserve(&writer->pending, PENDING_BYTES, error));
    memcpy((uint8_t *)writer->pending.data + writer->pending_size, bytes, size);
    writer->pending_size += size;
    return PH_OK;
}

ph_status ph_write_u32(ph_writer *writer, uint64_t value, ph_error *error)
{
    return ph_write(writer, &(uint32_t){(uint32_t)value}, sizeof(uint32_t), error);
}

ph_status ph_write_u64(ph_writer *writer, uint64_t value, ph_error *error)
{
    return ph_write(writer, &value, sizeof value, error);
}

ph_status ph_writer_end(ph_writer *writer, ph_status status, ph_error *error)
{
    if (status == PH_OK)
        status = flush(writer, error);
    ph_buffer_free(&writer->pending);
    return status;
}

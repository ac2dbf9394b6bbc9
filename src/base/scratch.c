#include "base/scratch.h"

#include "base/integer.h"

ph_status ph_scratch_take(ph_scratch *scratch, size_t size, ph_error *error)
{
    if (scratch->buffer.data && size <= scratch->buffer.size)
        return PH_OK;
    ph_buffer_free(&scratch->buffer);
    return ph_buffer_create(&scratch->buffer, ph_max(size, scratch->kept_bytes), 1, error);
}

void ph_scratch_release(ph_scratch *scratch)
{
    if (scratch->kept_bytes == 0)
        ph_buffer_free(&scratch->buffer);
}

void ph_scratch_free(ph_scratch *scratch)
{
    ph_buffer_free(&scratch->buffer);
    ph_buffer_free(&scratch->vector);
    scratch->kept_bytes = 0;
}

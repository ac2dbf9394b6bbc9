#include "filecoin/common/sample.h"

#include "filecoin/common/request.h"

static ph_status write_to_output(void *output, const void *bytes, size_t size, ph_error *error)
{
    return ph_output_write(output, bytes, size, error);
}

static ph_status write_parts(ph_output *output, const ph_filecoin_request *request,
                             const ph_input *all, size_t count, ph_error *error)
{
    ph_buffer ranges;
    PH_TRY(ph_buffer_create(&ranges, count, sizeof(ph_input_range), error));
    const uint64_t size = all->size / count;
    for (size_t i = 0; i < count; i++)
        ((ph_input_range *)ranges.data)[i] = (ph_input_range){all, i * size, size};
    const ph_status status = ph_request_write((ph_byte_sink){write_to_output, output}, request,
                                              ranges.data, count, true, error);
    ph_buffer_free(&ranges);
    return status;
}

ph_status ph_sample_write_request(ph_output *output, const ph_filecoin_request *request,
                                  const ph_bincode_writer *proofs, size_t count)
{
    PH_TRY(proofs->status);
    ph_input all;
    PH_TRY(ph_input_borrow(&all, "the sample", proofs->buffer.data, proofs->size, proofs->error));
    const ph_status status = write_parts(output, request, &all, count, proofs->error);
    ph_input_close(&all);
    return status;
}

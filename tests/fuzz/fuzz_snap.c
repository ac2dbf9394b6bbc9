/* A SnapDeals vanilla proof is refused, or is exactly what its decoded form writes. The input is a
 * byte for the sector size, the three commitments, and one proof, which every partition gets. */
#include "filecoin/common/bincode.h"
#include "filecoin/snap/decode.h"
#include "target.h"

static void require_written_back(const ph_snap_partition *partition, const ph_sector *sector,
                                 ph_text text)
{
    const ph_snap_shape shape = ph_snap_shape_of(sector);
    ph_error error;
    ph_bincode_writer writer = {.error = &error};
    ph_bincode_write_scalar(&writer, &partition->comm_c);
    ph_bincode_write_u64(&writer, ph_power_of_two(shape.apex_bits));
    for (size_t i = 0; i < ph_power_of_two(shape.apex_bits); i++)
        ph_bincode_write_scalar(&writer, &partition->apex_leaves[i]);
    ph_bincode_write_u64(&writer, shape.challenges);
    for (unsigned i = 0; i < shape.challenges; i++) {
        for (ph_snap_tree tree = 0; tree < PH_SNAP_TREES; tree++)
            ph_bincode_write_merkle_proof(&writer, &partition->proofs[i][tree], sector,
                                          ph_snap_tree_kind(tree));
    }
    REQUIRE(writer.size == text.size && memcmp(writer.buffer.data, text.bytes, text.size) == 0);
    ph_buffer_free(&writer.buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { HEADER_BYTES = 1 + PH_SNAP_TREES * PH_NODE_BYTES };
    if (size < HEADER_BYTES)
        return 0;
    const ph_sector *sector = &ph_sectors[data[0] % PH_SECTOR_COUNT];
    const ph_snap_shape shape = ph_snap_shape_of(sector);
    ph_text proofs[1 << PH_SNAP_MOST_PARTITION_BITS];
    for (size_t k = 0; k < PH_LENGTH(proofs); k++)
        proofs[k] = (ph_text){data + HEADER_BYTES, size - HEADER_BYTES};
    ph_filecoin_request request = {.proofs = proofs, .proof_count = ph_snap_partitions(&shape)};
    ph_request_bytes *const commitments[] = {&request.comm_r_old, &request.comm_d_new,
                                             &request.comm_r_new};
    for (size_t i = 0; i < PH_LENGTH(commitments); i++) {
        commitments[i]->is_given = true;
        memcpy(commitments[i]->bytes, data + 1 + i * PH_NODE_BYTES, PH_NODE_BYTES);
    }
    ph_error error;
    ph_snap_update update;
    if (fuzz_accepted(ph_snap_decode(&update, sector, &request, &error), &error)) {
        require_written_back(ph_snap_partition_at(&update, 0), sector, proofs[0]);
        ph_buffer_free(&update.partitions);
    }
    return 0;
}

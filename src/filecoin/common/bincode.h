/* Bincode, in which Filecoin sends the vanilla proofs of PoSt and SnapDeals. Integers are
 * little-endian, and a list is a 64-bit length and then its items. */
#ifndef PH_FILECOIN_COMMON_BINCODE_H
#define PH_FILECOIN_COMMON_BINCODE_H

#include "base/memory.h"
#include "filecoin/common/path.h"

/* Set the first three members. The first failure sticks: later reads give zeros and leave the
 * message alone, so a caller may check `status` only where it has a place to add to the message.
 *
 * Each read takes `what`, the name of the item. A message holds that and the item's offset, and
 * never a value. Nothing is allocated. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    ph_error *error;
    size_t offset;
    ph_status status; /* PH_OK or PH_BAD_INPUT. */
} ph_bincode_reader;

uint64_t ph_bincode_read_u64(ph_bincode_reader *reader, const char *what);

/* Reads the length of a list, which must be `expected`. */
void ph_bincode_read_length(ph_bincode_reader *reader, uint64_t expected, const char *what);

/* Reads a plain scalar of BLS12-381, which must be below the modulus. */
ph_scalar ph_bincode_read_scalar(ph_bincode_reader *reader, const char *what);

/* Reads a proof that has the variant and the shape of that tree of the sector. It hashes nothing,
 * so the path may not lead from the leaf to the root. */
void ph_bincode_read_merkle_proof(ph_merkle_proof *proof, ph_bincode_reader *reader,
                                  const ph_sector *sector, ph_tree_kind kind, const char *what);

/* Returns the first failure. Bytes that are left over are one. */
ph_status ph_bincode_read_end(ph_bincode_reader *reader);

/* Set `error`. The first `size` bytes of `buffer` are the output. The first failure sticks, and
 * empties the buffer. Otherwise the caller frees it. */
typedef struct {
    ph_error *error;
    ph_buffer buffer;
    size_t size;
    ph_status status;
} ph_bincode_writer;

/* Also writes the length of a list. */
void ph_bincode_write_u64(ph_bincode_writer *writer, uint64_t value);
void ph_bincode_write_scalar(ph_bincode_writer *writer, const ph_scalar *value);
void ph_bincode_write_merkle_proof(ph_bincode_writer *writer, const ph_merkle_proof *proof,
                                   const ph_sector *sector, ph_tree_kind kind);

#endif

/* A Merkle proof starts with its variant, which is the number of upper levels that its tree lists
 * apart. Variant 0 has the root, the leaf and one list of levels. The others have the list of the
 * base levels, a list of one level for each upper level, and then the root and the leaf. A level is
 * a list of siblings and the position among them. */
#include "filecoin/common/bincode.h"

#include "base/text.h"
#include "curve/curve.h"

/* A larger length is not shown, because it is probably part of a misplaced value. */
enum { LONGEST_SHOWN = 1 << 16 };

static uint32_t variant_of(const ph_sector *sector, ph_tree_kind kind)
{
    return kind == PH_POSEIDON_TREE ? sector->upper_levels : 0;
}

/* The length of the list that starts at this level, or zero if none starts there. */
static unsigned list_starting_at(ph_tree tree, uint32_t variant, unsigned level)
{
    const unsigned base_levels = ph_tree_levels(tree) - variant;
    return level == 0 ? base_levels : level >= base_levels;
}

static void name_item(ph_bincode_reader *reader, size_t offset, const char *what)
{
    ph_error_prefix(reader->error, "%s, at byte %s, ", what, PH_COUNT(offset));
    reader->status = PH_BAD_INPUT;
}

/* Blames the item of `size` bytes that was just read, unless there was an earlier failure. */
#define refuse(reader, size, what, ...)                                                            \
    ((reader)->status == PH_OK ? (ph_error_set((reader)->error, __VA_ARGS__),                      \
                                  name_item((reader), (reader)->offset - (size), (what)))          \
                               : (void)0)

static void take(void *out, ph_bincode_reader *reader, size_t size, const char *what)
{
    if (reader->size - reader->offset < size)
        refuse(reader, 0, what, "is cut short: the proof has only %s byte%s",
               PH_COUNT(reader->size), PH_PLURAL(reader->size));
    if (reader->status != PH_OK) {
        memset(out, 0, size);
        return;
    }
    memcpy(out, reader->bytes + reader->offset, size);
    reader->offset += size;
}

uint64_t ph_bincode_read_u64(ph_bincode_reader *reader, const char *what)
{
    uint64_t value;
    take(&value, reader, sizeof value, what);
    return value;
}

void ph_bincode_read_length(ph_bincode_reader *reader, uint64_t expected, const char *what)
{
    const uint64_t length = ph_bincode_read_u64(reader, what);
    if (length != expected)
        refuse(reader, sizeof length, what, "has %s item%s, and should have %s",
               length <= LONGEST_SHOWN ? PH_COUNT(length) : "too many", PH_PLURAL(length),
               PH_COUNT(expected));
}

ph_scalar ph_bincode_read_scalar(ph_bincode_reader *reader, const char *what)
{
    ph_scalar value;
    take(&value, reader, sizeof value, what);
    if (ph_scalar_is_reduced_var(ph_curves_portable[PH_BLS12_381].fr, &value))
        return value;
    refuse(reader, sizeof value, what, "is out of range: it is not below the modulus of the field");
    return (ph_scalar){{0}};
}

static void read_path(ph_path *path, ph_bincode_reader *reader, ph_tree tree, uint32_t variant)
{
    ph_scalar *sibling = path->siblings;
    path->index = 0;
    for (unsigned level = 0, position = 0; position < tree.index_bits; level++) {
        const unsigned bits = ph_level_bits(tree, position);
        const size_t arity = ph_power_of_two(bits);
        const unsigned levels = list_starting_at(tree, variant, level);
        if (levels)
            ph_bincode_read_length(reader, levels, "the list of levels");
        ph_bincode_read_length(reader, arity - 1, "the list of siblings");
        for (size_t i = 0; i + 1 < arity; i++)
            *sibling++ = ph_bincode_read_scalar(reader, "a sibling");
        const uint64_t place = ph_bincode_read_u64(reader, "a position");
        if (place >= arity)
            refuse(reader, sizeof place, "a position", "is not below %zu", arity);
        else
            path->index |= place << position;
        position += bits;
    }
}

void ph_bincode_read_merkle_proof(ph_merkle_proof *proof, ph_bincode_reader *reader,
                                  const ph_sector *sector, ph_tree_kind kind, const char *what)
{
    const bool had_failed = reader->status != PH_OK;
    const ph_tree tree = ph_sector_tree(sector, kind);
    const uint32_t variant = variant_of(sector, kind);
    uint32_t stated;
    take(&stated, reader, sizeof stated, "the variant");
    if (stated != variant)
        refuse(reader, sizeof stated, "the variant", "is not %u, as it is in a %s sector", variant,
               sector->name);
    if (variant != 0)
        read_path(&proof->path, reader, tree, variant);
    proof->root = ph_bincode_read_scalar(reader, "the root");
    proof->leaf = ph_bincode_read_scalar(reader, "the leaf");
    if (variant == 0)
        read_path(&proof->path, reader, tree, variant);
    if (reader->status != PH_OK && !had_failed)
        ph_error_prefix(reader->error, "%s: ", what);
}

ph_status ph_bincode_read_end(ph_bincode_reader *reader)
{
    if (reader->status == PH_OK && reader->offset != reader->size)
        reader->status =
            ph_fail(reader->error, PH_BAD_INPUT, "the proof has %s bytes, and should end after %s",
                    PH_COUNT(reader->size), PH_COUNT(reader->offset));
    return reader->status;
}

static void put(ph_bincode_writer *writer, const void *bytes, size_t size)
{
    if (writer->status == PH_OK)
        writer->status = ph_buffer_reserve(&writer->buffer, writer->size + size, writer->error);
    if (writer->status != PH_OK) {
        ph_buffer_free(&writer->buffer);
        writer->size = 0;
        return;
    }
    memcpy((uint8_t *)writer->buffer.data + writer->size, bytes, size);
    writer->size += size;
}

void ph_bincode_write_u64(ph_bincode_writer *writer, uint64_t value)
{
    put(writer, &value, sizeof value);
}

void ph_bincode_write_scalar(ph_bincode_writer *writer, const ph_scalar *value)
{
    put(writer, value, sizeof *value);
}

static void write_path(ph_bincode_writer *writer, const ph_path *path, ph_tree tree,
                       uint32_t variant)
{
    const ph_scalar *siblings = path->siblings;
    for (unsigned level = 0, position = 0; position < tree.index_bits; level++) {
        const unsigned bits = ph_level_bits(tree, position);
        const size_t arity = ph_power_of_two(bits);
        const unsigned levels = list_starting_at(tree, variant, level);
        if (levels)
            ph_bincode_write_u64(writer, levels);
        ph_bincode_write_u64(writer, arity - 1);
        put(writer, siblings, (arity - 1) * sizeof *siblings);
        ph_bincode_write_u64(writer, (path->index >> position) % arity);
        siblings += arity - 1;
        position += bits;
    }
}

void ph_bincode_write_merkle_proof(ph_bincode_writer *writer, const ph_merkle_proof *proof,
                                   const ph_sector *sector, ph_tree_kind kind)
{
    const ph_tree tree = ph_sector_tree(sector, kind);
    const uint32_t variant = variant_of(sector, kind);
    put(writer, &variant, sizeof variant);
    if (variant != 0)
        write_path(writer, &proof->path, tree, variant);
    ph_bincode_write_scalar(writer, &proof->root);
    ph_bincode_write_scalar(writer, &proof->leaf);
    if (variant == 0)
        write_path(writer, &proof->path, tree, variant);
}

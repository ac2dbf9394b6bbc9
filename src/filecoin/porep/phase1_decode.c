#include "filecoin/porep/phase1_decode.h"

#include "base/text.h"
#include "curve/curve.h"

#include <stdio.h>

const ph_proof_layout ph_proof_layouts[3] = {
    {"Single", {"path"}},
    {"Sub", {"base_proof", "sub_proof"}},
    {"Top", {"base_proof", "sub_proof", "top_proof"}},
};

const char *const ph_seal_version_names[PH_SEAL_VERSION_COUNT] = {"V1", "V1_1",
                                                                  "V1_1_Feat_SyntheticPoRep"};

/* The first fault sticks. After it every node is null, which each function accepts. */
typedef struct {
    const ph_json_tree *document;
    ph_phase1 *phase1;
    const ph_node *origin; /* Messages give the way from here. */
    bool has_failed;
    ph_error *error;
} decoder;

static const ph_node *name_node(decoder *d, const ph_node *node)
{
    const ph_node_path path = ph_path_between(d->document, d->origin, node);
    ph_error_prefix(d->error, "%s ", path.text[0] ? path.text : "the JSON");
    d->has_failed = true;
    return NULL;
}

#define refuse(d, node, ...) (ph_error_set((d)->error, __VA_ARGS__), name_node((d), (node)))

static const ph_node *member(decoder *d, const ph_node *object, const char *key)
{
    if (d->has_failed || !object)
        return NULL;
    const ph_node *found = NULL;
    if (ph_node_member(&found, d->document, object, key, d->error) != PH_OK)
        return refuse(d, object, "has \"%s\" twice", key);
    return found ? found : refuse(d, object, "has no \"%s\"", key);
}

/* The first of exactly `count` elements, for a count above zero. */
static const ph_node *elements(decoder *d, const ph_node *array, size_t count)
{
    if (d->has_failed || !array)
        return NULL;
    if (array->kind != PH_NODE_ARRAY)
        return refuse(d, array, "is not a list of %zu item%s", count, PH_PLURAL(count));
    if (array->count != count)
        return refuse(d, array, "has %u item%s, where a %s sector has %zu", array->count,
                      PH_PLURAL(array->count), d->phase1->sector->name, count);
    return array + 1;
}

static const ph_node *next(const decoder *d, const ph_node *node)
{
    return d->has_failed || !node ? NULL : ph_next_sibling(node);
}

static uint64_t integer_below(decoder *d, const ph_node *node, uint64_t bound)
{
    if (node && (node->kind != PH_NODE_INTEGER || node->value >= bound))
        node = refuse(d, node, "is not a whole number below %s", PH_COUNT(bound));
    return node ? node->value : 0;
}

static ph_scalar scalar(decoder *d, const ph_node *node)
{
    ph_scalar value = {{0}};
    if (node && node->kind != PH_NODE_32_BYTES)
        node = refuse(d, node, "is not a list of 32 numbers from 0 to 255");
    if (node)
        memcpy(&value, ph_node_bytes(d->document, node), sizeof value);
    if (!ph_scalar_is_reduced_var(ph_curves_portable[PH_BLS12_381].fr, &value))
        refuse(d, node, "is out of range: it is not below the modulus of the field");
    return value;
}

static void scalars(decoder *d, ph_scalar *out, const ph_node *array, size_t count)
{
    const ph_node *node = elements(d, array, count);
    for (size_t i = 0; i < count; i++, node = next(d, node))
        out[i] = scalar(d, node);
}

/* Returns the object that also has the proof's root and leaf. */
static const ph_node *read_path(decoder *d, ph_path *path, const ph_node *proof, ph_tree_kind kind)
{
    const ph_tree tree = ph_sector_tree(d->phase1->sector, kind);
    const unsigned upper_levels = kind == PH_POSEIDON_TREE ? d->phase1->sector->upper_levels : 0;
    const ph_proof_layout *layout = &ph_proof_layouts[upper_levels];
    const ph_node *body = member(d, member(d, proof, "data"), layout->variant);
    ph_scalar *siblings = path->siblings;
    unsigned position = 0;
    for (unsigned part = 0; part <= upper_levels; part++) {
        const size_t levels = part == 0 ? ph_tree_levels(tree) - upper_levels : 1;
        const ph_node *level =
            elements(d, member(d, member(d, body, layout->parts[part]), "path"), levels);
        for (size_t i = 0; i < levels; i++, level = next(d, level)) {
            const unsigned bits = ph_level_bits(tree, position);
            const size_t arity = ph_power_of_two(bits);
            path->index |= integer_below(d, member(d, level, "index"), arity) << position;
            scalars(d, siblings, member(d, level, "hashes"), arity - 1);
            siblings += arity - 1;
            position += bits;
        }
    }
    return body;
}

static const ph_node *read_column(decoder *d, ph_column *column, const ph_node *proof)
{
    scalars(d, column->labels, member(d, member(d, proof, "column"), "rows"),
            d->phase1->sector->layers);
    return read_path(d, &column->path, member(d, proof, "inclusion_proof"), PH_POSEIDON_TREE);
}

static void read_columns(decoder *d, ph_column *columns, const ph_node *array, size_t count)
{
    const ph_node *proof = elements(d, array, count);
    for (size_t i = 0; i < count; i++, proof = next(d, proof))
        read_column(d, &columns[i], proof);
}

static void read_root(decoder *d, ph_scalar *root, const ph_node *body, bool is_first)
{
    const ph_node *node = member(d, body, "root");
    const ph_scalar stated = scalar(d, node);
    if (is_first)
        *root = stated;
    else if (!d->has_failed && !ph_scalar_equal(root, &stated))
        refuse(d, node, "differs from that of partition 0, challenge 0");
}

static void read_challenge(decoder *d, ph_challenge *challenge, const ph_node *proof)
{
    ph_phase1 *phase1 = d->phase1;
    const bool is_first = challenge == phase1->challenges.data;
    const ph_node *body =
        read_path(d, &challenge->in_d, member(d, proof, "comm_d_proofs"), PH_SHA256_TREE);
    challenge->data = scalar(d, member(d, body, "leaf"));
    body = read_path(d, &challenge->in_r, member(d, proof, "comm_r_last_proof"), PH_POSEIDON_TREE);
    read_root(d, &phase1->comm_r_last, body, is_first);

    const ph_node *columns = member(d, proof, "replica_column_proofs");
    body = read_column(d, &challenge->column, member(d, columns, "c_x"));
    read_root(d, &phase1->comm_c, body, is_first);
    read_columns(d, challenge->parents, member(d, columns, "drg_parents"), PH_DRG_PARENTS);
    read_columns(d, challenge->parents + PH_DRG_PARENTS, member(d, columns, "exp_parents"),
                 PH_PARENTS - PH_DRG_PARENTS);

    const ph_node *labeling =
        elements(d, member(d, proof, "labeling_proofs"), phase1->sector->layers);
    challenge->node =
        integer_below(d, member(d, labeling, "node"), ph_power_of_two(phase1->sector->index_bits));
}

static ph_status read_partitions(decoder *d, const ph_node *array)
{
    const ph_sector *sector = d->phase1->sector;
    const ph_node *root = d->origin;
    const ph_node *partition = elements(d, array, sector->partitions);
    for (unsigned k = 0; k < sector->partitions; k++, partition = next(d, partition)) {
        const ph_node *proof = elements(d, partition, sector->challenges);
        for (unsigned i = 0; i < sector->challenges && proof; i++, proof = next(d, proof)) {
            d->origin = proof;
            read_challenge(d, ph_challenge_at(d->phase1, k, i), proof);
            d->origin = root;
            if (d->has_failed)
                ph_error_prefix(d->error, "partition %u, challenge %u: ", k, i);
        }
    }
    return d->has_failed ? PH_BAD_INPUT : PH_OK;
}

static ph_status refuse_non_interactive(ph_error *error)
{
    return ph_fail(error, PH_BAD_INPUT,
                   "this is non-interactive PoRep, whose phase 2 ends in a SnarkPack aggregate. "
                   "Only interactive and synthetic PoRep can be proved.");
}

static ph_status identify_by_name(decoder *d, const ph_node *node)
{
    const char *name = node->kind == PH_NODE_STRING ? ph_node_bytes(d->document, node) : "";
    if (strstr(name, "NonInteractive"))
        return refuse_non_interactive(d->error);
    for (size_t i = 0; i < PH_SECTOR_COUNT * PH_LENGTH(ph_seal_version_names); i++) {
        char known[64];
        d->phase1->sector = &ph_sectors[i % PH_SECTOR_COUNT];
        snprintf(known, sizeof known, "StackedDrg%s%s", d->phase1->sector->name,
                 ph_seal_version_names[i / PH_SECTOR_COUNT]);
        if (strcmp(name, known) == 0) {
            d->phase1->seal.has_version = true;
            d->phase1->seal.version = (ph_seal_version)(i / PH_SECTOR_COUNT);
            return PH_OK;
        }
    }
    return ph_fail(d->error, PH_BAD_INPUT,
                   "registered_proof is not a known type, such as StackedDrg32GiBV1_1");
}

static const ph_node *first_of(decoder *d, const ph_node *array)
{
    if (array && (array->kind != PH_NODE_ARRAY || array->count == 0))
        return refuse(d, array, "is not a list of proofs");
    return array ? array + 1 : NULL;
}

/* Without a name, the depth of tree D gives the size, and the partitions the kind. */
static ph_status identify_by_shape(decoder *d, const ph_node *partitions)
{
    const ph_node *node = first_of(d, first_of(d, partitions));
    static const char *const way[] = {"comm_d_proofs", "data", "Single", "path", "path"};
    for (size_t i = 0; i < PH_LENGTH(way); i++)
        node = member(d, node, way[i]);
    for (const ph_sector *sector = ph_sectors; node && sector < ph_sectors + PH_SECTOR_COUNT;
         sector++) {
        d->phase1->sector = sector;
        if (node->count == sector->index_bits)
            return partitions->count == (sector->partitions == 1 ? 13 : 126)
                       ? refuse_non_interactive(d->error)
                       : PH_OK;
    }
    if (node)
        refuse(d, node, "has the length of no sector size");
    return PH_BAD_INPUT;
}

/* Returns whether the document has this member once, and it is 32 bytes. */
static bool read_optional_bytes(uint8_t bytes[32], const ph_json_tree *document, const char *key)
{
    const ph_node *node = NULL;
    ph_error ignored;
    if (ph_node_member(&node, document, ph_json_tree_root(document), key, &ignored) != PH_OK ||
        !node || node->kind != PH_NODE_32_BYTES)
        return false;
    memcpy(bytes, ph_node_bytes(document, node), 32);
    return true;
}

static ph_status decode(ph_phase1 *phase1, const ph_json_tree *document, ph_error *error)
{
    const ph_node *root = ph_json_tree_root(document);
    decoder d = {.document = document, .phase1 = phase1, .origin = root, .error = error};
    const ph_node *partitions = NULL;
    const ph_node *name = NULL;
    PH_TRY(ph_node_member(&partitions, document, root, "vanilla_proofs", error));
    PH_TRY(ph_node_member(&name, document, root, "registered_proof", error));
    if (!partitions)
        return ph_fail(error, PH_BAD_INPUT,
                       "this is not the output of seal commit phase 1: it has no vanilla_proofs");
    if (partitions->kind == PH_NODE_OBJECT && partitions->count == 1)
        partitions++;
    PH_TRY(name ? identify_by_name(&d, name) : identify_by_shape(&d, partitions));
    phase1->replica_id = scalar(&d, member(&d, root, "replica_id"));
    phase1->comm_d = scalar(&d, member(&d, root, "comm_d"));
    phase1->comm_r = scalar(&d, member(&d, root, "comm_r"));
    phase1->seal.has_ticket = read_optional_bytes(phase1->seal.ticket, document, "ticket");
    phase1->seal.has_seed = read_optional_bytes(phase1->seal.seed, document, "seed");
    PH_TRY(ph_buffer_create(&phase1->challenges,
                            (uint64_t)phase1->sector->partitions * phase1->sector->challenges,
                            sizeof(ph_challenge), error));
    return read_partitions(&d, partitions);
}

ph_status ph_phase1_decode(ph_phase1 *phase1, const ph_json_tree *document, ph_error *error)
{
    *phase1 = (ph_phase1){0};
    const ph_status status = decode(phase1, document, error);
    if (status != PH_OK)
        ph_phase1_free(phase1);
    return status;
}

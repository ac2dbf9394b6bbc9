/* A 32 GiB sample holds about ten million numbers. So that memory stays flat, Jansson builds and
 * dumps one challenge at a time, and only the brackets around the challenges are written here. */
#include "filecoin/porep/phase1_write.h"

#include "base/json.h"
#include "circuit/poseidon.h"
#include "filecoin/common/request.h"
#include "filecoin/porep/phase1_decode.h"

#include <sodium.h>

/* A multiple of three, so that only the last chunk's base64 is padded. */
enum { CHUNK_BYTES = 3 << 12 };

/* The functions that build JSON return null if memory runs out, and consume the JSON that they are
 * given. Those that write do nothing after the first failure, which `status` keeps. */
typedef struct {
    const ph_phase1 *phase1;
    const ph_scalar_field *field;
    json_t *byte_values; /* The numbers from 0 to 255, which all scalars share. */
    ph_output *output;
    bool is_base64;
    uint8_t chunk[CHUNK_BYTES];
    size_t chunk_size;
    ph_status status;
    ph_error *error;
} writer;

/* Takes a scalar, or any other 32 bytes. */
static json_t *scalar_json(const writer *w, const void *value)
{
    json_t *bytes = json_array();
    for (size_t i = 0; i < sizeof(ph_scalar); i++)
        bytes = ph_json_append(
            bytes, json_incref(json_array_get(w->byte_values, ((const uint8_t *)value)[i])));
    return bytes;
}

static json_t *scalars_json(const writer *w, const ph_scalar *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = ph_json_append(list, scalar_json(w, &values[i]));
    return list;
}

static json_t *with_member(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *proof_json(const writer *w, const ph_scalar *root, const ph_scalar *leaf,
                          const ph_path *path)
{
    const ph_sector *sector = w->phase1->sector;
    const bool is_d = root == &w->phase1->comm_d;
    const ph_tree tree = ph_sector_tree(sector, is_d ? PH_SHA256_TREE : PH_POSEIDON_TREE);
    const unsigned upper_levels = is_d ? 0 : sector->upper_levels;
    json_t *proof =
        json_pack("{so so}", "root", scalar_json(w, root), "leaf", scalar_json(w, leaf));
    const ph_scalar *siblings = path->siblings;
    for (unsigned part = 0, position = 0; part <= upper_levels; part++) {
        json_t *levels = json_array();
        for (size_t i = 0; i < (part == 0 ? ph_tree_levels(tree) - upper_levels : 1); i++) {
            const unsigned bits = ph_level_bits(tree, position);
            const size_t others = ph_power_of_two(bits) - 1;
            const json_int_t index = (json_int_t)(path->index >> position & others);
            levels = ph_json_append(levels, json_pack("{sI so}", "index", index, "hashes",
                                                      scalars_json(w, siblings, others)));
            siblings += others;
            position += bits;
        }
        proof = with_member(proof, ph_proof_layouts[upper_levels].parts[part],
                            json_pack("{so}", "path", levels));
    }
    return json_pack("{s{so}}", "data", ph_proof_layouts[upper_levels].variant, proof);
}

static json_t *column_json(const writer *w, const ph_column *column)
{
    const unsigned layers = w->phase1->sector->layers;
    const ph_scalar leaf = ph_poseidon_value(w->field, column->labels, layers);
    return json_pack("{s{sI sn so} so}", "column", "index", (json_int_t)column->path.index, "_h",
                     "rows", scalars_json(w, column->labels, layers), "inclusion_proof",
                     proof_json(w, &w->phase1->comm_c, &leaf, &column->path));
}

static json_t *column_proofs_json(const writer *w, const ph_challenge *challenge)
{
    json_t *drg = json_array();
    json_t *expander = json_array();
    for (size_t i = 0; i < PH_DRG_PARENTS; i++)
        drg = ph_json_append(drg, column_json(w, &challenge->parents[i]));
    for (size_t i = PH_DRG_PARENTS; i < PH_PARENTS; i++)
        expander = ph_json_append(expander, column_json(w, &challenge->parents[i]));
    return json_pack("{so so so}", "c_x", column_json(w, &challenge->column), "drg_parents", drg,
                     "exp_parents", expander);
}

static json_t *labeling_json(const writer *w, const ph_challenge *challenge, unsigned layer)
{
    json_t *parents = json_array();
    for (size_t i = 0; i < PH_LABEL_PARENTS; i++)
        parents = ph_json_append(parents, scalar_json(w, ph_parent_label(challenge, layer, i)));
    return json_pack("{sI sI so}", "layer_index", (json_int_t)layer + 1, "node",
                     (json_int_t)challenge->node, "parents", parents);
}

static json_t *challenge_json(const writer *w, const ph_challenge *challenge)
{
    const ph_phase1 *phase1 = w->phase1;
    const unsigned last_layer = phase1->sector->layers - 1;
    ph_scalar replica;
    w->field->add(&replica, &challenge->column.labels[last_layer], &challenge->data);
    json_t *in_d = proof_json(w, &phase1->comm_d, &challenge->data, &challenge->in_d);
    json_t *in_r = proof_json(w, &phase1->comm_r_last, &replica, &challenge->in_r);
    json_t *labelings = json_array();
    for (unsigned layer = 0; layer <= last_layer; layer++)
        labelings = ph_json_append(labelings, labeling_json(w, challenge, layer));
    return json_pack("{so so so so so}", "comm_d_proofs", in_d, "comm_r_last_proof", in_r,
                     "replica_column_proofs", column_proofs_json(w, challenge), "labeling_proofs",
                     labelings, "encoding_proof", labeling_json(w, challenge, last_layer));
}

static void flush(writer *w)
{
    char encoded[sodium_base64_ENCODED_LEN(CHUNK_BYTES, sodium_base64_VARIANT_ORIGINAL)];
    if (w->status == PH_OK && w->is_base64) {
        sodium_bin2base64(encoded, sizeof encoded, w->chunk, w->chunk_size,
                          sodium_base64_VARIANT_ORIGINAL);
        w->status = ph_output_write(w->output, encoded, strlen(encoded), w->error);
    } else if (w->status == PH_OK) {
        w->status = ph_output_write(w->output, w->chunk, w->chunk_size, w->error);
    }
    w->chunk_size = 0;
}

/* Jansson's dump callback. */
static int put_bytes(const char *bytes, size_t size, void *user)
{
    writer *w = user;
    for (size_t i = 0; i < size; i++) {
        w->chunk[w->chunk_size++] = (uint8_t)bytes[i];
        if (w->chunk_size == CHUNK_BYTES)
            flush(w);
    }
    return w->status == PH_OK ? 0 : -1;
}

static void put_text(writer *w, const char *text)
{
    put_bytes(text, strlen(text), w);
}

/* Writes and consumes `value`, between two pieces of punctuation. An object loses its own braces,
 * so that more members can be written before or after it. */
static void put_json(writer *w, const char *before, json_t *value, const char *after)
{
    put_text(w, before);
    if (json_dump_callback(value, put_bytes, w, JSON_COMPACT | JSON_EMBED | JSON_ENCODE_ANY) != 0 &&
        w->status == PH_OK)
        w->status = ph_fail_memory(w->error);
    json_decref(value);
    put_text(w, after);
}

static void put_phase1(writer *w)
{
    const ph_phase1 *phase1 = w->phase1;
    const ph_sector *sector = phase1->sector;
    json_t *proof_type = json_sprintf("StackedDrg%sV1_1", sector->name);
    put_json(w, "{", json_pack("{so}", "registered_proof", proof_type), ",");
    put_json(w, "", json_string("vanilla_proofs"), ":");
    put_json(w, "{", json_sprintf("StackedDrg%sV1", sector->name), ":[");
    for (unsigned k = 0; k < sector->partitions && w->status == PH_OK; k++) {
        put_text(w, k == 0 ? "[" : ",[");
        for (unsigned i = 0; i < sector->challenges; i++)
            put_json(w, i == 0 ? "{" : ",{", challenge_json(w, ph_challenge_at(phase1, k, i)), "}");
        put_text(w, "]");
    }
    json_t *rest = json_pack(
        "{so so so so so}", "comm_r", scalar_json(w, &phase1->comm_r), "comm_d",
        scalar_json(w, &phase1->comm_d), "replica_id", scalar_json(w, &phase1->replica_id), "seed",
        scalar_json(w, phase1->seal.seed), "ticket", scalar_json(w, phase1->seal.ticket));
    put_json(w, "]},", rest, "}");
}

static void set_base64(writer *w, bool is_base64)
{
    flush(w);
    w->is_base64 = is_base64;
}

ph_status ph_phase1_write(ph_output *output, const ph_phase1 *phase1, const ph_scalar_field *field,
                          ph_error *error)
{
    writer w = {.phase1 = phase1,
                .field = field,
                .byte_values = json_array(),
                .output = output,
                .error = error};
    for (int byte = 0; byte <= UINT8_MAX; byte++)
        w.byte_values = ph_json_append(w.byte_values, json_integer(byte));
    /* The comment comes first, since ph_is_real_request reads only the start of a file. */
    json_t *header = json_pack("{ss sI sI}", "Comment", PH_MADE_UP_COMMENT, "SectorNum",
                               (json_int_t)phase1->seal.number, "SectorSize",
                               (json_int_t)ph_sector_bytes(phase1->sector));
    put_json(&w, "{", header, ",");
    put_json(&w, "", json_string("Phase1Out"), ":\"");
    set_base64(&w, true);
    put_phase1(&w);
    set_base64(&w, false);
    put_text(&w, "\"}\n");
    flush(&w);
    json_decref(w.byte_values);
    return w.status;
}

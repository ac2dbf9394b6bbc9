#include "filecoin/phase1_write.h"

#include "circuit/poseidon.h"
#include "filecoin/phase1_decode.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    FILE *out;
    const ph_phase1 *phase1;
    const ph_scalar_field *field;
} writer;

static const char *comma(size_t index)
{
    return index > 0 ? "," : "";
}

static void put_scalar(const writer *w, const char *before, const ph_scalar *value)
{
    fputs(before, w->out);
    for (size_t i = 0; i < sizeof *value; i++) {
        const int byte = ((const uint8_t *)value)[i];
        putc_unlocked(i == 0 ? '[' : ',', w->out);
        for (int unit = byte >= 100 ? 100 : byte >= 10 ? 10 : 1; unit > 0; unit /= 10)
            putc_unlocked('0' + byte / unit % 10, w->out);
    }
    putc_unlocked(']', w->out);
}

static void put_scalars(const writer *w, const char *before, const ph_scalar *values, size_t count)
{
    fprintf(w->out, "%s[", before);
    for (size_t i = 0; i < count; i++)
        put_scalar(w, comma(i), &values[i]);
    fputs("]", w->out);
}

static void put_proof(const writer *w, const char *before, const ph_scalar *root,
                      const ph_scalar *leaf, const ph_path *path)
{
    const ph_sector *sector = w->phase1->sector;
    const bool is_d = root == &w->phase1->comm_d;
    const ph_tree tree = ph_sector_tree(sector, is_d ? PH_SHA256_TREE : PH_POSEIDON_TREE);
    const unsigned upper_levels = is_d ? 0 : sector->upper_levels;
    fprintf(w->out, "%s{\"data\":{\"%s\":{", before, ph_proof_layouts[upper_levels].variant);
    put_scalar(w, "\"root\":", root);
    put_scalar(w, ",\"leaf\":", leaf);
    const ph_scalar *siblings = path->siblings;
    for (unsigned part = 0, position = 0; part <= upper_levels; part++) {
        fprintf(w->out, ",\"%s\":{\"path\":[", ph_proof_layouts[upper_levels].parts[part]);
        for (size_t i = 0; i < (part == 0 ? ph_tree_levels(tree) - upper_levels : 1); i++) {
            const unsigned bits = ph_level_bits(tree, position);
            const size_t others = ph_power_of_two(bits) - 1;
            fprintf(w->out, "%s{\"index\":%" PRIu64, comma(i), path->index >> position & others);
            put_scalars(w, ",\"hashes\":", siblings, others);
            fputs("}", w->out);
            siblings += others;
            position += bits;
        }
        fputs("]}", w->out);
    }
    fputs("}}}", w->out);
}

static void put_column(const writer *w, const char *before, const ph_column *column)
{
    const unsigned layers = w->phase1->sector->layers;
    const ph_scalar leaf = ph_poseidon_value(w->field, column->labels, layers);
    fprintf(w->out, "%s{\"column\":{\"index\":%" PRIu64 ",\"_h\":null", before, column->path.index);
    put_scalars(w, ",\"rows\":", column->labels, layers);
    put_proof(w, "},\"inclusion_proof\":", &w->phase1->comm_c, &leaf, &column->path);
    fputs("}", w->out);
}

static void put_labeling(const writer *w, const char *before, const ph_challenge *challenge,
                         unsigned layer)
{
    fprintf(w->out, "%s{\"layer_index\":%u,\"node\":%" PRIu64 ",\"parents\":[", before, layer + 1,
            challenge->node);
    for (size_t i = 0; i < PH_LABEL_PARENTS; i++)
        put_scalar(w, comma(i), ph_parent_label(challenge, layer, i));
    fputs("]}", w->out);
}

static void put_challenge(const writer *w, const ph_challenge *challenge)
{
    const ph_phase1 *phase1 = w->phase1;
    const unsigned last_layer = phase1->sector->layers - 1;
    ph_scalar replica;
    w->field->add(&replica, &challenge->column.labels[last_layer], &challenge->data);
    put_proof(w, "{\"comm_d_proofs\":", &phase1->comm_d, &challenge->data, &challenge->in_d);
    put_proof(w, ",\"comm_r_last_proof\":", &phase1->comm_r_last, &replica, &challenge->in_r);
    put_column(w, ",\"replica_column_proofs\":{\"c_x\":", &challenge->column);
    for (size_t i = 0; i < PH_PARENTS; i++) {
        const char *before = i == PH_DRG_PARENTS ? "],\"exp_parents\":[" : ",";
        put_column(w, i == 0 ? ",\"drg_parents\":[" : before, &challenge->parents[i]);
    }
    fputs("]},\"labeling_proofs\":[", w->out);
    for (unsigned layer = 0; layer <= last_layer; layer++)
        put_labeling(w, comma(layer), challenge, layer);
    put_labeling(w, "],\"encoding_proof\":", challenge, last_layer);
    fputs("}", w->out);
}

static void put_phase1(const writer *w)
{
    static const ph_scalar nonzero = {{1}};
    const ph_sector *sector = w->phase1->sector;
    fprintf(w->out, "{\"registered_proof\":\"StackedDrg%sV1_1\",", sector->name);
    fprintf(w->out, "\"vanilla_proofs\":{\"StackedDrg%sV1\":[", sector->name);
    for (unsigned k = 0; k < sector->partitions; k++) {
        fprintf(w->out, "%s[", comma(k));
        for (unsigned i = 0; i < sector->challenges; i++) {
            fputs(comma(i), w->out);
            put_challenge(w, ph_challenge_at(w->phase1, k, i));
        }
        fputs("]", w->out);
    }
    put_scalar(w, "]},\"comm_r\":", &w->phase1->comm_r);
    put_scalar(w, ",\"comm_d\":", &w->phase1->comm_d);
    put_scalar(w, ",\"replica_id\":", &w->phase1->replica_id);
    put_scalar(w, ",\"seed\":", &nonzero);
    put_scalar(w, ",\"ticket\":", &nonzero);
    fputs("}", w->out);
}

static ph_status wrap(ph_output *output, const ph_sector *sector, const uint8_t *text, size_t size,
                      ph_error *error)
{
    enum { CHUNK = 3 << 12 };
    char encoded[sodium_base64_ENCODED_LEN(CHUNK, sodium_base64_VARIANT_ORIGINAL)];
    snprintf(encoded, sizeof encoded,
             "{\"Comment\":\"" PH_MADE_UP_COMMENT "\","
             "\"SectorNum\":0,\"SectorSize\":%" PRIu64 ",\"Phase1Out\":\"",
             ph_sector_bytes(sector));
    PH_TRY(ph_output_write(output, encoded, strlen(encoded), error));
    for (size_t done = 0; done < size; done += CHUNK) {
        sodium_bin2base64(encoded, sizeof encoded, text + done, ph_min(CHUNK, size - done),
                          sodium_base64_VARIANT_ORIGINAL);
        PH_TRY(ph_output_write(output, encoded, strlen(encoded), error));
    }
    return ph_output_write(output, "\"}\n", 3, error);
}

ph_status ph_phase1_write(ph_output *output, const ph_phase1 *phase1, const ph_scalar_field *field,
                          ph_error *error)
{
    char *text = NULL;
    size_t size = 0;
    const writer w = {open_memstream(&text, &size), phase1, field};
    if (!w.out)
        return ph_fail_memory(error);
    put_phase1(&w);
    const bool is_whole = !ferror(w.out);
    const ph_status status = fclose(w.out) == 0 && is_whole && text
                                 ? wrap(output, phase1->sector, (const uint8_t *)text, size, error)
                                 : ph_fail_memory(error);
    free(text);
    return status;
}

#include "filecoin/describe.h"

#include "filecoin/key.h"
#include "filecoin/kinds.h"
#include "filecoin/porep/kind.h"
#include "filecoin/porep/phase1_decode.h"
#include "filecoin/published.h"
#include "filecoin/request_read.h"

#include <inttypes.h>

static ph_file_kind kind_of_file(const ph_input *file)
{
    ph_file_identity found;
    ph_error ignored;
    return ph_identify_file(&found, file, &ignored) == PH_OK ? found.kind : PH_FILE_UNKNOWN;
}

bool ph_is_filecoin_file(const ph_input *file)
{
    const ph_file_kind kind = kind_of_file(file);
    return ph_is_bellperson_key(file) || kind == PH_FILE_BINCODE_PHASE1 ||
           (kind == PH_FILE_JSON && ph_starts_like_request(file));
}

static void show_count(FILE *out, const char *name, uint64_t count)
{
    fprintf(out, "%s: %" PRIu64 "\n", name, count);
}

/* A .vk has only its number of inputs, which several sizes may share. Its name may settle that. */
static ph_status show_sizes_of_vk(FILE *out, const ph_filecoin_key *key, const ph_input *file,
                                  ph_error *error)
{
    const size_t inputs = key->params.key.verifying.public_count;
    const ph_filecoin_kind *kind = NULL;
    const ph_sector *named = NULL;
    const bool is_named = ph_filecoin_key_named(&kind, &named, file->name) && kind == key->kind &&
                          kind->input_count(named) == inputs;
    size_t count = 0;
    for (const ph_sector *sector = ph_sectors; sector < ph_sectors + PH_SECTOR_COUNT; sector++) {
        if (is_named ? sector == named : key->kind->input_count(sector) == inputs)
            fprintf(out, "%s%s", count++ == 0 ? "sector size: " : " or ", sector->name);
    }
    fputc('\n', out);
    if (count > 0)
        return PH_OK;
    return ph_fail(error, PH_BAD_INPUT, "%s has %zu public inputs, which fits %s at no sector size",
                   file->name, inputs, key->kind->title);
}

/* `key` has its verifying key, and its kind and sector if that is a published one. */
static ph_status show_key(FILE *out, ph_filecoin_key *key, const ph_input *file, ph_job *job)
{
    const bool is_published = key->kind != NULL;
    const bool has_params = ph_has_params(file, &key->params.key.verifying);
    if (!is_published)
        key->kind = ph_filecoin_kind_of_key(file);
    if (!key->kind)
        return ph_fail(&job->error, PH_BAD_INPUT,
                       "%s is a key in bellperson's format, but for none of Filecoin's circuits",
                       file->name);
    if (has_params) {
        PH_TRY(ph_params_find_arrays(&key->params, file, &job->error));
        PH_TRY(ph_filecoin_key_fit(key, file, job));
    }
    fprintf(out, "format: Filecoin %s\ncurve: BLS12-381\nkind: %s\n",
            has_params ? "parameters (params)" : "verifying key (vk)", key->kind->title);
    if (key->sector)
        fprintf(out, "sector size: %s\n", key->sector->name);
    else
        PH_TRY(show_sizes_of_vk(out, key, file, &job->error));
    show_count(out, "public inputs", key->params.key.verifying.public_count);
    if (has_params)
        show_count(out, "rows", key->size.rows + key->size.inputs);
    if (!is_published)
        fputs("published: no, so the network accepts no proof under this key\n", out);
    else if (has_params)
        fputs("published: yes, by its verifying key. `proofhouse filecoin check-params` hashes the "
              "rest.\n",
              out);
    else
        fputs("published: yes\n", out);
    return PH_OK;
}

static ph_status describe_key(FILE *out, const ph_input *file, const ph_backend *backend,
                              ph_job *job)
{
    ph_key_origin origin;
    PH_TRY(ph_key_origin_read(&origin, file, &job->error));
    ph_filecoin_key key = {.kind = origin.kind, .sector = origin.sector};
    PH_TRY(ph_vk_read(&key.params.key.verifying, file, backend, job));
    const ph_status status = show_key(out, &key, file, job);
    ph_filecoin_key_close(&key);
    return status;
}

/* Shows a whole number, or the length of a list, if the document has that member. */
static void show_member(FILE *out, const char *name, const ph_json_tree *document, const char *key)
{
    const ph_node *node = NULL;
    ph_error ignored;
    if (ph_node_member(&node, document, ph_json_tree_root(document), key, &ignored) == PH_OK &&
        node)
        show_count(out, name, node->kind == PH_NODE_INTEGER ? node->value : node->count);
}

static void show_vanilla(FILE *out, const ph_vanilla *vanilla, bool is_request)
{
    fprintf(out, "format: Filecoin %s (JSON)\nkind: %s\nsector size: %s\n",
            is_request ? "request" : "output of seal commit phase 1", vanilla->kind->title,
            vanilla->sector->name);
    show_count(out, "partitions", vanilla->kind->partitions(vanilla->sector));
    const ph_seal *seal =
        vanilla->kind == &ph_porep_kind ? &((const ph_phase1 *)vanilla->opened)->seal : NULL;
    if (seal && seal->has_version)
        fprintf(out, "proof type: StackedDrg%s%s\n", vanilla->sector->name,
                ph_seal_version_names[seal->version]);
    if (seal && seal->has_number)
        show_count(out, "sector number", seal->number);
}

/* Decoding keeps none of a request's own members, so the file is parsed once more for them. */
static ph_status show_input(FILE *out, const ph_vanilla *vanilla, const ph_input *file, ph_job *job)
{
    ph_json_tree document;
    PH_TRY(ph_json_tree_read(&document, file, job));
    const ph_node *kind = NULL;
    const ph_status status =
        ph_node_member(&kind, &document, ph_json_tree_root(&document), "kind", &job->error);
    show_vanilla(out, vanilla, kind != NULL);
    if (kind && vanilla->kind != &ph_porep_kind) {
        show_member(out, "registered proof", &document, "registered_proof");
        show_member(out, "sector number", &document, "sector_number");
        show_member(out, "partition index", &document, "partition_index");
        show_member(out, "vanilla proofs", &document, "vanilla_proofs");
    }
    if (kind)
        show_member(out, "miner", &document, "miner");
    ph_json_tree_free(&document);
    fprintf(out, "challenges: %s\n",
            vanilla->caveat ? "not checked, without the miner's id"
                            : "those that the network derives");
    if (!ph_is_real_request(file))
        fputs("sample: yes, so no sector was sealed\n", out);
    return status;
}

static ph_status describe_input(FILE *out, const ph_input *file, ph_job *job)
{
    ph_vanilla vanilla;
    ph_status status = ph_vanilla_read(&vanilla, file, 0, job);
    if (status == PH_OK)
        status = show_input(out, &vanilla, file, job);
    ph_vanilla_free(&vanilla);
    return status == PH_INVALID ? PH_BAD_INPUT : status;
}

ph_status ph_filecoin_describe(FILE *out, const ph_input *file, const ph_backend_choice *backends,
                               ph_job *job)
{
    if (ph_is_bellperson_key(file))
        return describe_key(out, file, backends->on_curve[PH_BLS12_381], job);
    if (kind_of_file(file) != PH_FILE_BINCODE_PHASE1)
        return describe_input(out, file, job);
    fputs("format: Filecoin output of seal commit phase 1 (bincode)\nkind: PoRep\n"
          "warning: only the JSON form can be proved, which filecoin-ffi returns\n",
          out);
    return PH_OK;
}

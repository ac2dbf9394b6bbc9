#include "circom/json_read.h"

#include "base/file_kind.h"
#include "base/text.h"
#include "circom/json_value.h"

static const char *const DESCRIPTIONS[] = {
    [PH_SNARKJS_KEY] = "a verification key",
    [PH_SNARKJS_PROOF] = "a proof",
    [PH_SNARKJS_PUBLIC] = "a list of public signals",
    [PH_SNARKJS_PROVING_KEY] = "a proving key of snarkjs before 0.3",
    [PH_SNARKJS_OTHER] = "some other JSON",
};

/* JSON of other tools, told by two members of its root. Each text completes "the file is ...". */
static const struct {
    const char *members[2];
    const char *description;
} OTHER_CONVENTIONS[] = {
    {{"Ar", "Krs"}, "a proof in gnark's JSON"},
    {{"G1", "G2"}, "a verification key in gnark's JSON"},
    {{"proof", "inputs"}, "a proof in ZoKrates's JSON"},
    {{"alpha", "gamma_abc"}, "a verification key in ZoKrates's JSON"},
    {{"proof", "publicSignals"}, "a proof and its public signals in one object"},
    {{"proof", "pub_signals"}, "a proof and its public signals in one object"},
};

static const char *const SMALL_FIELDS[] = {"protocol",  "curve",     "nPublic",    "vk_alpha_1",
                                           "vk_alfa_1", "vk_beta_2", "vk_gamma_2", "vk_delta_2",
                                           "pi_a",      "pi_b",      "pi_c"};
static const ph_json_layout LAYOUT = {SMALL_FIELDS, PH_LENGTH(SMALL_FIELDS), .list = "IC"};

/* A member that the layout does not name is found too, but its value is JSON's null. */
static const json_t *find_field(const ph_snarkjs_json *document, const char *name)
{
    return json_object_get(document->outline.root, name);
}

static ph_status visit_list(const ph_snarkjs_json *document, ph_json_item_visitor *visit,
                            void *user, ph_error *error)
{
    return ph_json_scan_list(&document->text, &LAYOUT, document->outline.list_length, visit, user,
                             error);
}

const char *ph_snarkjs_other_convention(const ph_snarkjs_json *document)
{
    for (size_t i = 0; i < PH_LENGTH(OTHER_CONVENTIONS); i++) {
        const char *const *members = OTHER_CONVENTIONS[i].members;
        if (find_field(document, members[0]) && find_field(document, members[1]))
            return OTHER_CONVENTIONS[i].description;
    }
    return NULL;
}

/* rapidsnark 0.0.7 writes its whole buffer, which is zero after the text. */
static ph_status drop_padding(ph_text_input *text, ph_error *error)
{
    for (size_t left = 0; left == 0 && text->size > 0;) {
        uint8_t tail[4096];
        left = ph_min(text->size, sizeof tail);
        PH_TRY(ph_text_read(text, tail, text->size - left, left, error));
        for (; left > 0 && tail[left - 1] == 0; left--)
            text->size--;
    }
    return PH_OK;
}

/* rapidsnark writes null for no public signals. */
static ph_snarkjs_kind find_kind(const json_t *root)
{
    if (json_is_array(root) || json_is_null(root))
        return PH_SNARKJS_PUBLIC;
    if (json_object_get(root, "polsA") && json_object_get(root, "hExps"))
        return PH_SNARKJS_PROVING_KEY;
    if (json_object_get(root, "IC") || json_object_get(root, "vk_alpha_1"))
        return PH_SNARKJS_KEY;
    if (json_object_get(root, "pi_a") || json_object_get(root, "pi_b"))
        return PH_SNARKJS_PROOF;
    return PH_SNARKJS_OTHER;
}

ph_status ph_snarkjs_open(ph_snarkjs_json *document, const ph_input *input, ph_error *error)
{
    *document = (ph_snarkjs_json){0};
    ph_file_identity identity;
    PH_TRY(ph_identify_file(&identity, input, error));
    if (identity.kind != PH_FILE_UNKNOWN)
        PH_TRY(ph_expect_file(input, PH_FILE_JSON, "JSON", error));
    PH_TRY(ph_check_json_size(input, error));
    PH_TRY(ph_text_open(&document->text, input, error));
    ph_status status = identity.kind == PH_FILE_JSON ? drop_padding(&document->text, error) : PH_OK;
    if (status == PH_OK)
        status = ph_json_scan_outline(&document->outline, &document->text, &LAYOUT, error);
    document->name = input->name;
    document->kind = find_kind(document->outline.root);
    if (status != PH_OK)
        ph_snarkjs_close(document);
    return status;
}

void ph_snarkjs_close(ph_snarkjs_json *document)
{
    json_decref(document->outline.root);
    ph_text_close(&document->text);
    *document = (ph_snarkjs_json){0};
}

/* Compares lower-case letters and digits only, so that "BLS12-381" is "bls12381". */
static bool is_spelled(const json_t *value, const char *name)
{
    const char *text = json_string_value(value);
    for (; text && *text; text++) {
        const int lower = *text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text;
        if (!strchr(" -_", lower) && lower != *name++)
            return false;
    }
    return text && !*name;
}

static const char *quotable(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "not a string";
}

ph_status ph_snarkjs_expect(const ph_snarkjs_json *document, ph_snarkjs_kind kind, ph_error *error)
{
    const json_t *protocol = find_field(document, "protocol");
    /* Other JSON may be a circuit's input, whose values are secret. A PLONK file names its curve.
     */
    const bool is_ours = document->kind != PH_SNARKJS_OTHER || find_field(document, "curve");
    if (is_ours && protocol && !is_spelled(protocol, "groth16") && !is_spelled(protocol, "groth"))
        return ph_fail(error, PH_BAD_INPUT,
                       "%s has protocol \"%.20s\", and only Groth16 is supported", document->name,
                       quotable(protocol));
    if (document->kind == kind)
        return PH_OK;
    const char *other = ph_snarkjs_other_convention(document);
    if (other)
        return ph_fail(error, PH_BAD_INPUT, "%s is %s, where %s in snarkjs's JSON was expected",
                       document->name, other, DESCRIPTIONS[kind]);
    const bool is_misplaced = document->kind <= PH_SNARKJS_PUBLIC && kind <= PH_SNARKJS_PUBLIC;
    return ph_fail(error, PH_BAD_INPUT, "%s is %s, where %s was expected%s", document->name,
                   DESCRIPTIONS[document->kind], DESCRIPTIONS[kind],
                   is_misplaced ? ". The order is key, public signals, proof." : "");
}

ph_status ph_snarkjs_curve(ph_curve_id *curve, const ph_snarkjs_json *document, ph_curve_id unnamed,
                           ph_error *error)
{
    const json_t *name = find_field(document, "curve");
    if (!name)
        *curve = unnamed;
    else if (is_spelled(name, "bn128") || is_spelled(name, "bn254") || is_spelled(name, "altbn128"))
        *curve = PH_BN254;
    else if (is_spelled(name, "bls12381"))
        *curve = PH_BLS12_381;
    else
        return ph_fail(error, PH_BAD_INPUT,
                       "%s has curve \"%.20s\", and only bn128 and bls12381 are supported",
                       document->name, quotable(name));
    return PH_OK;
}

typedef struct {
    const char *field;
    ph_group_id group;
    ph_point *point;
} point_field;

/* Solidity and bellman put the imaginary part of each coordinate of G2 first. */
static ph_status refuse_if_swapped(const ph_point *point, const ph_curve *curve, ph_error *error)
{
    const ph_group *g2 = curve->group[PH_G2];
    const size_t words = curve->base_words;
    if (g2->check_curve_var(point) == PH_POINT_VALID)
        return PH_OK;
    ph_point swapped = {{0}};
    for (size_t part = 0; part < 4; part++)
        memcpy(swapped.word + (part ^ 1) * words, point->word + part * words,
               words * sizeof(uint64_t));
    return g2->check_curve_var(&swapped) != PH_POINT_VALID
               ? PH_OK
               : ph_fail(error, PH_INVALID,
                         "is not on the curve, because the halves of its coordinates are in "
                         "Solidity's order. snarkjs's JSON has each real part first.");
}

static ph_status read_points(const ph_snarkjs_json *document, const ph_curve *curve,
                             const point_field *fields, size_t count, ph_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *value = find_field(document, fields[i].field);
        ph_status status =
            ph_json_read_point(fields[i].point, curve, fields[i].group, value, error);
        if (status == PH_OK && fields[i].group == PH_G2)
            status = refuse_if_swapped(fields[i].point, curve, error);
        if (status != PH_OK) {
            ph_error_prefix(error, "in %s, %s ", document->name, fields[i].field);
            return status;
        }
    }
    return PH_OK;
}

static ph_status count_inputs(ph_verifying_key *key, const ph_snarkjs_json *document,
                              ph_error *error)
{
    const size_t count = document->outline.list_length;
    if (count == 0)
        return ph_fail(error, PH_BAD_INPUT, "in %s, IC is missing or empty", document->name);
    key->public_count = count - 1;
    const json_t *stated = find_field(document, "nPublic");
    ph_scalar number;
    if (stated && (ph_json_read_scalar(&number, key->backend->curve, stated, error) != PH_OK ||
                   !ph_scalar_equal(&number, &(ph_scalar){{key->public_count}})))
        return ph_fail(error, PH_BAD_INPUT, "in %s, nPublic should be %s, to match IC",
                       document->name, PH_COUNT(key->public_count));
    return PH_OK;
}

typedef struct {
    const ph_snarkjs_json *document;
    const ph_curve *curve;
    void *items;
} list_reader;

/* A point off the curve is refused at once, so that a file of junk fills no memory. */
static ph_status read_input_point(void *user, size_t index, const json_t *item, ph_error *error)
{
    const list_reader *r = user;
    const ph_group *group = r->curve->group[PH_G1];
    ph_point point;
    ph_status status = ph_json_read_point(&point, r->curve, PH_G1, item, error);
    const ph_point_fault fault = status == PH_OK ? group->check_curve_var(&point) : PH_POINT_VALID;
    if (fault != PH_POINT_VALID)
        status = ph_fail(error, PH_BAD_INPUT, "%s", ph_point_fault_text(fault));
    if (status == PH_OK)
        memcpy((uint8_t *)r->items + index * group->point_bytes, &point, group->point_bytes);
    else
        ph_error_prefix(error, "in %s, IC point %s ", r->document->name, PH_COUNT(index));
    return status;
}

static ph_status read_key_points(ph_verifying_key *key, const ph_snarkjs_json *document,
                                 ph_error *error)
{
    const ph_curve *curve = key->backend->curve;
    const size_t point_bytes = curve->group[PH_G1]->point_bytes;
    /* Before 0.3, snarkjs spelled it with an f. */
    const bool is_early = !find_field(document, "vk_alpha_1") && find_field(document, "vk_alfa_1");
    const point_field fields[] = {{is_early ? "vk_alfa_1" : "vk_alpha_1", PH_G1, &key->alpha},
                                  {"vk_beta_2", PH_G2, &key->beta},
                                  {"vk_gamma_2", PH_G2, &key->gamma},
                                  {"vk_delta_2", PH_G2, &key->delta}};
    PH_TRY(read_points(document, curve, fields, PH_LENGTH(fields), error));
    PH_TRY(count_inputs(key, document, error));
    PH_TRY(ph_buffer_create(&key->inputs, key->public_count + 1, point_bytes, error));
    return visit_list(document, read_input_point, &(list_reader){document, curve, key->inputs.data},
                      error);
}

static ph_status read_key(ph_verifying_key *key, const ph_snarkjs_json *document,
                          const ph_backend_choice *backends, ph_job *job)
{
    ph_curve_id curve = PH_BN254;
    PH_TRY(ph_snarkjs_expect(document, PH_SNARKJS_KEY, &job->error));
    PH_TRY(ph_snarkjs_curve(&curve, document, PH_BN254, &job->error));
    key->backend = backends->on_curve[curve];
    ph_status status = read_key_points(key, document, &job->error);
    /* A bad key is no verdict on the proof. */
    PH_TRY(status == PH_INVALID ? PH_BAD_INPUT : status);
    status = ph_verifying_key_prepare(key, job);
    if (status == PH_BAD_INPUT)
        ph_error_prefix(&job->error, "%s is not a valid %s key: ", document->name,
                        key->backend->curve->name);
    return status;
}

ph_status ph_snarkjs_read_key(ph_verifying_key *key, const ph_snarkjs_json *document,
                              const ph_backend_choice *backends, ph_job *job)
{
    *key = (ph_verifying_key){0};
    const ph_status status = read_key(key, document, backends, job);
    if (status != PH_OK)
        ph_verifying_key_free(key);
    return status;
}

ph_status ph_snarkjs_read_proof(ph_proof *proof, const ph_snarkjs_json *document,
                                const ph_curve *curve, ph_error *error)
{
    ph_curve_id named = curve->id;
    PH_TRY(ph_snarkjs_expect(document, PH_SNARKJS_PROOF, error));
    PH_TRY(ph_snarkjs_curve(&named, document, curve->id, error));
    if (named != curve->id)
        return ph_fail(error, PH_BAD_INPUT, "%s is for the curve %s, but the key is for %s",
                       document->name, ph_curves_portable[named].name, curve->name);
    const point_field fields[] = {
        {"pi_a", PH_G1, &proof->a}, {"pi_b", PH_G2, &proof->b}, {"pi_c", PH_G1, &proof->c}};
    return read_points(document, curve, fields, PH_LENGTH(fields), error);
}

static ph_status read_signal(void *user, size_t index, const json_t *item, ph_error *error)
{
    const list_reader *r = user;
    ph_scalar unused;
    const ph_status status = ph_json_read_scalar(r->items ? (ph_scalar *)r->items + index : &unused,
                                                 r->curve, item, error);
    if (status != PH_OK)
        ph_error_prefix(error, "in %s, signal %s of %s ", r->document->name, PH_COUNT(index + 1),
                        PH_COUNT(r->document->outline.list_length));
    return status;
}

ph_status ph_snarkjs_read_public(ph_scalar *values, const ph_snarkjs_json *document,
                                 const ph_curve *curve, ph_error *error)
{
    PH_TRY(ph_snarkjs_expect(document, PH_SNARKJS_PUBLIC, error));
    return visit_list(document, read_signal, &(list_reader){document, curve, values}, error);
}

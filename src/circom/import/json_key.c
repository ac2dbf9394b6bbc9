/* A, B1, B2 and C have a point for each wire, except that C has null for the public ones. polsA and
 * polsB have an object for each wire, from rows to coefficients. hExps goes with h's coefficients.
 */
#include "circom/import/json_key.h"

#include "circom/import/coset_basis.h"
#include "circom/json_read.h"
#include "circom/json_value.h"
#include "circom/zkey_circuit.h"
#include "circom/zkey_write.h"

#include <stdlib.h>

static const char *const SMALL_FIELDS[] = {"nVars",     "nPublic",    "domainSize", "vk_alfa_1",
                                           "vk_beta_1", "vk_delta_1", "vk_beta_2",  "vk_delta_2"};

static const char *const PART_FIELDS[PH_PART_COUNT] = {
    [PH_PART_A] = "A", [PH_PART_B_IN_G1] = "B1", [PH_PART_B_IN_G2] = "B2",
    [PH_PART_C] = "C", [PH_PART_H] = "hExps",
};

typedef struct {
    uint32_t row, matrix, wire;
    ph_scalar coefficient;
} term;

typedef struct {
    ph_snarkjs_json document;
    ph_verifying_key verifying;
    const ph_curve *curve;
    ph_key_constants constants;
    ph_zkey_writer writer;
    ph_buffer terms, h;
    /* These say which list is being read. */
    const char *field;
    ph_key_part part;
    uint32_t matrix;
} importer;

static ph_json_layout layout_for(const char *list)
{
    return (ph_json_layout){SMALL_FIELDS, PH_LENGTH(SMALL_FIELDS), list, .splits_objects = true};
}

static ph_status read_point(ph_point *point, const ph_curve *curve, ph_group_id group,
                            const json_t *value, ph_error *error)
{
    if (ph_json_read_point(point, curve, group, value, error) != PH_OK)
        return PH_BAD_INPUT;
    const ph_point_fault fault = curve->group[group]->check_curve_var(point);
    return fault == PH_POINT_VALID ? PH_OK
                                   : ph_fail(error, PH_BAD_INPUT, "%s", ph_point_fault_text(fault));
}

static ph_status read_count(uint32_t *count, const importer *im, const json_t *root,
                            const char *field, ph_error *error)
{
    ph_scalar number;
    if (ph_json_read_scalar(&number, im->curve, json_object_get(root, field), error) == PH_OK) {
        *count = (uint32_t)number.word[0];
        if (ph_scalar_equal(&number, &(ph_scalar){{*count}}))
            return PH_OK;
    }
    return ph_fail(error, PH_BAD_INPUT, "in %s, %s is missing, or is not a number below 2^32",
                   im->document.name, field);
}

static ph_status read_shape(importer *im, const json_t *root, ph_error *error)
{
    ph_zkey_shape *shape = &im->writer.shape;
    PH_TRY(read_count(&shape->wire_count, im, root, "nVars", error));
    PH_TRY(read_count(&shape->public_count, im, root, "nPublic", error));
    PH_TRY(read_count(&shape->domain_size, im, root, "domainSize", error));
    if (shape->public_count >= shape->wire_count)
        return ph_fail(error, PH_BAD_INPUT, "in %s, nPublic is not below nVars", im->document.name);
    if (__builtin_popcount(shape->domain_size) != 1)
        return ph_fail(error, PH_BAD_INPUT, "in %s, domainSize is not a power of two",
                       im->document.name);
    return PH_OK;
}

static ph_status read_constants(importer *im, const json_t *root, ph_error *error)
{
    ph_key_constants *c = &im->constants;
    const struct {
        const char *field;
        ph_group_id group;
        ph_point *point;
    } fields[] = {{"vk_alfa_1", PH_G1, &c->alpha_g1},
                  {"vk_beta_1", PH_G1, &c->beta_g1},
                  {"vk_delta_1", PH_G1, &c->delta_g1},
                  {"vk_beta_2", PH_G2, &c->beta_g2},
                  {"vk_delta_2", PH_G2, &c->delta_g2}};
    for (size_t i = 0; i < PH_LENGTH(fields); i++) {
        if (read_point(fields[i].point, im->curve, fields[i].group,
                       json_object_get(root, fields[i].field), error) != PH_OK) {
            ph_error_prefix(error, "in %s, %s ", im->document.name, fields[i].field);
            return PH_BAD_INPUT;
        }
    }
    c->gamma_g2 = im->verifying.gamma;
    return PH_OK;
}

static ph_status read_header(importer *im, ph_error *error)
{
    const ph_json_layout layout = layout_for("");
    ph_json_outline outline;
    PH_TRY(ph_json_scan_outline(&outline, &im->document.text, &layout, error));
    ph_status status = read_shape(im, outline.root, error);
    if (status == PH_OK)
        status = read_constants(im, outline.root, error);
    json_decref(outline.root);
    return status;
}

static bool keys_match(const importer *im)
{
    const ph_verifying_key *key = &im->verifying;
    const ph_key_constants *c = &im->constants;
    return key->backend->curve->id == PH_BN254 &&
           key->public_count == im->writer.shape.public_count &&
           memcmp(&key->alpha, &c->alpha_g1, sizeof key->alpha) == 0 &&
           memcmp(&key->beta, &c->beta_g2, sizeof key->beta) == 0 &&
           memcmp(&key->delta, &c->delta_g2, sizeof key->delta) == 0;
}

static ph_status visit_list(importer *im, const char *field, uint64_t least, uint64_t most,
                            ph_json_item_visitor *visit, ph_job *job)
{
    const ph_json_layout layout = layout_for(field);
    ph_json_outline outline;
    ph_job_phase(job, field);
    PH_TRY(ph_json_scan_outline(&outline, &im->document.text, &layout, &job->error));
    json_decref(outline.root);
    if (outline.list_length < least || outline.list_length > most)
        return ph_fail(&job->error, PH_BAD_INPUT, "in %s, %s has %s item%s, where %s were expected",
                       im->document.name, field, PH_COUNT(outline.list_length),
                       PH_PLURAL(outline.list_length), PH_COUNT(most));
    im->field = field;
    PH_TRY(ph_json_scan_list(&im->document.text, &layout, outline.list_length, visit, im,
                             &job->error));
    return ph_job_advance(job, 0);
}

static ph_status refuse_item(const importer *im, size_t index, ph_error *error)
{
    ph_error_prefix(error, "in %s, item %s of %s ", im->document.name, PH_COUNT(index), im->field);
    return PH_BAD_INPUT;
}

static ph_status read_term(term *t, const importer *im, const char *row, const json_t *value,
                           ph_error *error)
{
    const unsigned long long number = strtoull(row, NULL, 10);
    if (!*row || row[strspn(row, "0123456789")] || number >= im->writer.shape.domain_size)
        return ph_fail(error, PH_BAD_INPUT, "has a row that is not a number below domainSize");
    t->row = (uint32_t)number;
    const ph_status status = ph_json_read_scalar(&t->coefficient, im->curve, value, error);
    if (status != PH_OK)
        ph_error_prefix(error, "has a coefficient that ");
    return status;
}

/* The scanner gives a wire's object with one member at a time. */
static ph_status add_term(void *user, size_t wire, const json_t *item, ph_error *error)
{
    importer *im = user;
    if (!json_is_object(item)) {
        ph_error_set(error, "is not an object");
        return refuse_item(im, wire, error);
    }
    void *member = json_object_iter((json_t *)item);
    if (!member)
        return PH_OK;
    term t = {.matrix = im->matrix, .wire = (uint32_t)wire};
    if (read_term(&t, im, json_object_iter_key(member), json_object_iter_value(member), error))
        return refuse_item(im, wire, error);
    uint32_t *count = &im->writer.shape.coefficient_count;
    PH_TRY(ph_buffer_reserve(&im->terms, (*count + 1) * sizeof t, error));
    ((term *)im->terms.data)[(*count)++] = t;
    return PH_OK;
}

static int compare_places(const void *left, const void *right)
{
    const term *a = left, *b = right;
    return a->row != b->row         ? (a->row < b->row ? -1 : 1)
           : a->matrix != b->matrix ? (a->matrix < b->matrix ? -1 : 1)
                                    : (a->wire > b->wire) - (a->wire < b->wire);
}

/* The prover is fastest on terms that are sorted by row. */
static ph_status read_terms(importer *im, ph_job *job)
{
    static const char *const fields[] = {"polsA", "polsB"};
    const ph_zkey_shape *shape = &im->writer.shape;
    PH_TRY(ph_buffer_create(&im->terms, 1, sizeof(term), &job->error));
    for (im->matrix = 0; im->matrix < PH_LENGTH(fields); im->matrix++)
        PH_TRY(visit_list(im, fields[im->matrix], shape->wire_count, shape->wire_count, add_term,
                          job));
    term *terms = im->terms.data;
    qsort(terms, shape->coefficient_count, sizeof *terms, compare_places);
    for (size_t i = 1; i < shape->coefficient_count; i++) {
        if (compare_places(&terms[i - 1], &terms[i]) == 0) {
            im->field = fields[terms[i].matrix];
            ph_error_set(&job->error, "has row %s twice", PH_COUNT(terms[i].row));
            return refuse_item(im, terms[i].wire, &job->error);
        }
    }
    return PH_OK;
}

static ph_status write_terms(importer *im, ph_error *error)
{
    uint8_t record[PH_ZKEY_RECORD_BYTES];
    ph_zkey_encoder encoder = ph_zkey_start_encoder(PH_BN254, record);
    const term *terms = im->terms.data;
    PH_TRY(ph_zkey_start_section(&im->writer, PH_ZKEY_COEFFICIENTS, error));
    for (size_t i = 0; i < im->writer.shape.coefficient_count; i++, encoder.next = record) {
        const term *t = &terms[i];
        ph_zkey_encode(&encoder, t->matrix, t->row, t->wire, t->coefficient);
        PH_TRY(ph_write(&im->writer.out, record, sizeof record, error));
    }
    return PH_OK;
}

/* h has n - 1 coefficients, so the last of the n points stays at infinity. */
static ph_status keep_h_point(void *user, size_t index, const json_t *item, ph_error *error)
{
    importer *im = user;
    ph_point point;
    if (read_point(&point, im->curve, PH_G1, item, error) != PH_OK)
        return refuse_item(im, index, error);
    if (index + 1 >= im->writer.shape.domain_size)
        return PH_OK;
    PH_TRY(ph_buffer_reserve(&im->h, (index + 1) * sizeof point, error));
    ((ph_point *)im->h.data)[index] = point;
    return PH_OK;
}

/* The buffer grows as points arrive, so that a false domainSize claims no memory. */
static ph_status read_h(importer *im, ph_job *job)
{
    const uint64_t size = im->writer.shape.domain_size;
    PH_TRY(visit_list(im, PART_FIELDS[PH_PART_H], size - 1, size + 1, keep_h_point, job));
    PH_TRY(ph_buffer_reserve(&im->h, size * sizeof(ph_point), &job->error));
    return PH_OK;
}

static ph_status write_h(importer *im, ph_job *job)
{
    const ph_qap qap = ph_qap_circom(im->curve, ph_bit_length(im->writer.shape.domain_size) - 1);
    ph_point *points = im->h.data;
    ph_job_phase(job, "H points");
    PH_TRY(ph_to_coset_basis(points, &qap, im->curve, job));
    PH_TRY(ph_zkey_start_part(&im->writer, PH_PART_H, &job->error));
    for (size_t i = 0; i < ph_qap_size(&qap); i++)
        PH_TRY(ph_zkey_write_points(&im->writer, &points[i], 1, &job->error));
    return PH_OK;
}

static ph_status copy_wire_point(void *user, size_t wire, const json_t *item, ph_error *error)
{
    importer *im = user;
    if (im->part == PH_PART_C && wire <= im->writer.shape.public_count)
        return PH_OK;
    ph_point point;
    if (read_point(&point, im->curve, ph_key_part_group(im->part), item, error) != PH_OK)
        return refuse_item(im, wire, error);
    return ph_zkey_write_points(&im->writer, &point, 1, error);
}

static ph_status write_key(importer *im, ph_job *job)
{
    static const uint8_t no_history[PH_ZKEY_EMPTY_HISTORY_BYTES];
    ph_zkey_writer *w = &im->writer;
    ph_error *error = &job->error;
    const uint64_t wires = w->shape.wire_count;
    w->history_bytes = sizeof no_history;
    PH_TRY(ph_zkey_write_header(w, &im->constants, error));
    PH_TRY(ph_zkey_start_part(w, PH_PART_INPUTS, error));
    PH_TRY(ph_zkey_write_points(w, im->verifying.inputs.data, w->shape.public_count + 1, error));
    PH_TRY(write_terms(im, error));
    for (im->part = PH_PART_A; im->part < PH_PART_H; im->part++) {
        PH_TRY(ph_zkey_start_part(w, im->part, error));
        PH_TRY(visit_list(im, PART_FIELDS[im->part], wires, wires, copy_wire_point, job));
    }
    PH_TRY(write_h(im, job));
    PH_TRY(ph_zkey_start_section(w, PH_ZKEY_CONTRIBUTIONS, error));
    return ph_write(&w->out, no_history, sizeof no_history, error);
}

static ph_status read_verifying_key(importer *im, const ph_input *input,
                                    const ph_backend_choice *backends, ph_job *job)
{
    ph_snarkjs_json document;
    PH_TRY(ph_snarkjs_open(&document, input, &job->error));
    const ph_status status = ph_snarkjs_read_key(&im->verifying, &document, backends, job);
    ph_snarkjs_close(&document);
    return status;
}

static ph_status import(importer *im, const ph_input *proving, const ph_input *verifying,
                        const ph_backend_choice *backends, ph_job *job)
{
    ph_error *error = &job->error;
    PH_TRY(ph_snarkjs_open(&im->document, proving, error));
    PH_TRY(ph_snarkjs_expect(&im->document, PH_SNARKJS_PROVING_KEY, error));
    /* snarkjs 0.1 gave the keys of this other protocol the name of Groth16's. */
    if (json_object_get(im->document.outline.root, "vk_alfadelta_1"))
        return ph_fail(error, PH_BAD_INPUT,
                       "%s is a key for kimleeoh, and only Groth16 is supported", proving->name);
    PH_TRY(read_verifying_key(im, verifying, backends, job));
    PH_TRY(read_header(im, error));
    if (!keys_match(im))
        return ph_fail(error, PH_BAD_INPUT, "%s and %s are not from the same setup", proving->name,
                       verifying->name);
    PH_TRY(read_terms(im, job));
    PH_TRY(read_h(im, job));
    return write_key(im, job);
}

ph_status ph_import_json_key(ph_output *output, const ph_input *proving, const ph_input *verifying,
                             const ph_backend_choice *backends, ph_job *job)
{
    importer im = {.curve = backends->on_curve[PH_BN254]->curve,
                   .writer = {.out.output = output, .shape.curve = PH_BN254}};
    const ph_status status = import(&im, proving, verifying, backends, job);
    ph_buffer_free(&im.terms);
    ph_buffer_free(&im.h);
    ph_verifying_key_free(&im.verifying);
    ph_snarkjs_close(&im.document);
    return ph_writer_end(&im.writer.out, status, &job->error);
}

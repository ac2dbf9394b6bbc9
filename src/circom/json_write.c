#include "circom/json_write.h"

#include "circom/json_value.h"

#include <assert.h>
#include <stdlib.h>

static const char *const CURVE_NAMES[] = {[PH_BN254] = "bn128", [PH_BLS12_381] = "bls12381"};

/* e(alpha, beta), which some verifiers use to save a pairing. */
static json_t *alpha_beta(const ph_verifying_key *key)
{
    const ph_curve *curve = key->backend->curve;
    ph_gt miller_value;
    ph_gt plain;
    curve->pairing->miller_loop(&miller_value, &(ph_pair){&key->alpha, &key->beta_lines}, 1);
    curve->pairing->finish(&plain, &miller_value, 1);
    json_t *halves = json_array();
    for (size_t half = 0; half < 2; half++) {
        json_t *thirds = json_array();
        for (size_t i = 3 * half; i < 3 * half + 3; i++)
            thirds =
                ph_json_append(thirds, ph_json_fp2(&plain.word[2 * i * curve->base_words], curve));
        halves = ph_json_append(halves, thirds);
    }
    return halves;
}

typedef struct {
    const char *name;
    json_t *value;
} member;

/* Consumes the values, any of which may be null. */
static ph_status print_object(char **out, const member *members, size_t count, ph_error *error)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++) {
        if (json_object_set_new(object, members[i].name, members[i].value) != 0) {
            json_decref(object);
            object = NULL;
        }
    }
    return ph_json_print(out, object, error);
}

/* The text up to the opening bracket of the last member, which is the list of input points. */
static ph_status write_key_head(ph_key_piece *piece, const ph_verifying_key *key, ph_error *error)
{
    const ph_curve *curve = key->backend->curve;
    const member members[] = {
        {"protocol", json_string("groth16")},
        {"curve", json_string(CURVE_NAMES[curve->id])},
        {"nPublic", json_integer((json_int_t)key->public_count)},
        {"vk_alpha_1", ph_json_point(&key->alpha, curve, PH_G1)},
        {"vk_beta_2", ph_json_point(&key->beta, curve, PH_G2)},
        {"vk_gamma_2", ph_json_point(&key->gamma, curve, PH_G2)},
        {"vk_delta_2", ph_json_point(&key->delta, curve, PH_G2)},
        {"vk_alphabeta_12", alpha_beta(key)},
        {"IC", json_array()},
    };
    char *text = NULL;
    PH_TRY(print_object(&text, members, PH_LENGTH(members), error));
    piece->size = (size_t)(strrchr(text, ']') - text);
    assert(piece->size <= sizeof piece->bytes);
    memcpy(piece->bytes, text, piece->size);
    free(text);
    return PH_OK;
}

static const char *coordinate(const json_t *point, size_t index)
{
    return json_string_value(json_array_get(point, index));
}

/* The head is followed by one piece for each input point, which is indented as ph_json_print would
 * indent it. The last also closes the list and the object. */
ph_status ph_json_write_key(ph_key_piece *piece, const ph_verifying_key *key, uint64_t index,
                            ph_error *error)
{
    piece->size = 0;
    if (index == 0)
        return write_key_head(piece, key, error);
    const uint64_t input = index - 1;
    if (input > key->public_count)
        return PH_OK;
    const ph_curve *curve = key->backend->curve;
    const uint8_t *points = key->inputs.data;
    json_t *point = ph_json_point(points + input * curve->group[PH_G1]->point_bytes, curve, PH_G1);
    if (!point)
        return ph_fail_memory(error);
    piece->size = (size_t)snprintf(piece->bytes, sizeof piece->bytes,
                                   "\n  [\n   \"%s\",\n   \"%s\",\n   \"%s\"\n  ]%s",
                                   coordinate(point, 0), coordinate(point, 1), coordinate(point, 2),
                                   input < key->public_count ? "," : "\n ]\n}\n");
    json_decref(point);
    return PH_OK;
}

ph_status ph_json_write_proof(char **out, const ph_proof *proof, const ph_curve *curve,
                              ph_error *error)
{
    const member members[] = {
        {"pi_a", ph_json_point(&proof->a, curve, PH_G1)},
        {"pi_b", ph_json_point(&proof->b, curve, PH_G2)},
        {"pi_c", ph_json_point(&proof->c, curve, PH_G1)},
        {"protocol", json_string("groth16")},
        {"curve", json_string(CURVE_NAMES[curve->id])},
    };
    return print_object(out, members, PH_LENGTH(members), error);
}

ph_status ph_json_write_public(char **out, const ph_scalar *plain, size_t count, ph_error *error)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = ph_json_append(list, ph_json_number(plain[i].word, PH_SCALAR_WORDS));
    return ph_json_print(out, list, error);
}

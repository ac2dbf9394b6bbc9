#include "circom/json_value.h"

#include "field/numeral.h"

static ph_status read_number(uint64_t *words, const uint64_t *modulus, size_t count,
                             const json_t *value, ph_error *error)
{
    ph_numeral_result result = PH_NUMERAL_MALFORMED;
    if (json_is_string(value)) {
        result = ph_numeral_parse(words, count, json_string_value(value));
    } else if (json_is_integer(value)) {
        memset(words, 0, count * sizeof *words);
        words[0] = (uint64_t)json_integer_value(value);
        result = json_integer_value(value) < 0 ? PH_NUMERAL_OUT_OF_RANGE : PH_NUMERAL_OK;
    } else if (json_is_real(value)) {
        return ph_fail(error, PH_BAD_INPUT,
                       "has a fraction or an exponent, so it may have been rounded. Write every "
                       "digit, in quotes.");
    }
    if (result == PH_NUMERAL_MALFORMED)
        return ph_fail(error, PH_BAD_INPUT,
                       "is not a decimal integer, nor a hexadecimal one after 0x");
    if (result == PH_NUMERAL_OUT_OF_RANGE || !ph_words_less_var(words, modulus, count))
        return ph_fail(error, PH_INVALID, "is negative, or not below the field's modulus");
    return PH_OK;
}

ph_status ph_json_read_scalar(ph_scalar *plain, const ph_curve *curve, const json_t *value,
                              ph_error *error)
{
    return read_number(plain->word, curve->fr->modulus.word, PH_SCALAR_WORDS, value, error);
}

static size_t coordinate_words(const ph_curve *curve, ph_group_id group)
{
    return curve->base_words * (group == PH_G2 ? 2 : 1);
}

static ph_status read_coordinate(uint64_t *plain, const ph_curve *curve, ph_group_id group,
                                 const json_t *value, ph_error *error)
{
    const uint64_t *modulus = curve->group[group]->modulus;
    const size_t words = curve->base_words;
    if (group == PH_G1)
        return read_number(plain, modulus, words, value, error);
    if (json_array_size(value) != 2)
        return ph_fail(error, PH_BAD_INPUT, "is not a pair of numbers");
    PH_TRY(read_number(plain, modulus, words, json_array_get(value, 0), error));
    return read_number(plain + words, modulus, words, json_array_get(value, 1), error);
}

static bool equals(const uint64_t *words, size_t count, uint64_t small)
{
    return words[0] == small && ph_is_zero(words + 1, (count - 1) * sizeof *words);
}

ph_status ph_json_read_point(ph_point *point, const ph_curve *curve, ph_group_id group,
                             const json_t *value, ph_error *error)
{
    const size_t count = json_array_size(value);
    if (count != 2 && count != 3)
        return ph_fail(error, PH_BAD_INPUT,
                       value ? "is not a list of three coordinates" : "is missing");
    const size_t words = coordinate_words(curve, group);
    ph_point plain = {{0}};
    ph_point z = {{1}};
    uint64_t *const coordinates[] = {plain.word, plain.word + words, z.word};
    for (size_t i = 0; i < count; i++) {
        const ph_status status =
            read_coordinate(coordinates[i], curve, group, json_array_get(value, i), error);
        if (status != PH_OK) {
            ph_error_prefix(error, "has a coordinate that ");
            return status;
        }
    }
    const bool x_is_zero = equals(coordinates[0], words, 0);
    *point = (ph_point){{0}};
    if (x_is_zero && equals(coordinates[1], words, 1) && equals(z.word, words, 0))
        return PH_OK;
    if (!equals(z.word, words, 1))
        return ph_fail(error, PH_INVALID, "has a last coordinate other than 1");
    /* (0, 0) is how we hold infinity, but as written here it is just a point off the curve. */
    if (x_is_zero && equals(coordinates[1], words, 0))
        return ph_fail(error, PH_INVALID, "%s", ph_point_fault_text(PH_POINT_OFF_CURVE));
    curve->group[group]->from_plain(point, &plain);
    return PH_OK;
}

json_t *ph_json_number(const uint64_t *words, size_t count)
{
    return json_string(ph_numeral_print(words, count).text);
}

json_t *ph_json_fp2(const uint64_t *plain, const ph_curve *curve)
{
    const size_t words = curve->base_words;
    json_t *pair = ph_json_append(json_array(), ph_json_number(plain, words));
    return ph_json_append(pair, ph_json_number(plain + words, words));
}

json_t *ph_json_point(const void *point, const ph_curve *curve, ph_group_id group)
{
    const size_t words = coordinate_words(curve, group);
    const bool is_infinity = ph_point_is_infinity_var(curve->group[group], point);
    const ph_point z = {{!is_infinity}};
    ph_point plain = {{0}};
    memcpy(&plain, point, curve->group[group]->point_bytes);
    curve->group[group]->to_plain(&plain, &plain);
    plain.word[words] |= is_infinity;
    const uint64_t *const coordinates[] = {plain.word, plain.word + words, z.word};
    json_t *list = json_array();
    for (size_t i = 0; i < PH_LENGTH(coordinates); i++)
        list = ph_json_append(list, group == PH_G1 ? ph_json_number(coordinates[i], words)
                                                   : ph_json_fp2(coordinates[i], curve));
    return list;
}

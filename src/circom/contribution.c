#include "circom/contribution.h"

#include <sodium.h>

enum { SECRET_TYPE, BEACON_TYPE };
enum { NAME_TAG = 1, EXPONENT_TAG, BEACON_TAG };

ph_status ph_take_record_count(ph_section *section, ph_buffer *records, size_t *count,
                               size_t record_size, size_t least_bytes, ph_error *error)
{
    uint32_t stated = 0;
    PH_TRY(ph_section_take_u32(section, &stated, error));
    if (stated > section->size / least_bytes)
        return ph_fail_section(error, section, "claims %s contributions, more than it has room for",
                               PH_COUNT(stated));
    if (stated > PH_MOST_CONTRIBUTIONS)
        return ph_fail(error, PH_BAD_INPUT, "%s has %s contributions, and the limit is %s",
                       section->input->name, PH_COUNT(stated), PH_COUNT(PH_MOST_CONTRIBUTIONS));
    *count = stated;
    return ph_buffer_create(records, stated, record_size, error);
}

/* The tags rise, and each comes at most once. A name and a beacon start with their length. */
static bool parse_tags(ph_origin *origin, const uint8_t *tags, size_t size)
{
    unsigned seen = 0;
    for (size_t at = 0; at < size;) {
        const unsigned tag = tags[at];
        if (size - at < 2 || tag < NAME_TAG || tag > BEACON_TAG || seen >> tag != 0)
            return false;
        seen |= 1U << tag;
        const uint8_t value = tags[at + 1];
        const size_t length = tag == EXPONENT_TAG ? 0 : value;
        at += 2;
        if (length > size - at)
            return false;
        if (tag == NAME_TAG) {
            memcpy(origin->name, tags + at, length);
        } else if (tag == EXPONENT_TAG) {
            origin->exponent = value;
        } else {
            origin->beacon_size = value;
            memcpy(origin->beacon, tags + at, length);
        }
        at += length;
    }
    const unsigned of_beacon = 1U << EXPONENT_TAG | 1U << BEACON_TAG;
    return (seen & of_beacon) == (origin->is_beacon ? of_beacon : 0);
}

ph_status ph_take_origin(ph_section *section, ph_origin *origin, size_t index, ph_error *error)
{
    uint32_t type = 0;
    uint32_t size = 0;
    uint8_t tags[PH_MOST_ORIGIN_BYTES];
    PH_TRY(ph_section_take_u32(section, &type, error));
    PH_TRY(ph_section_take_u32(section, &size, error));
    PH_TRY(ph_section_take(section, tags, ph_min(size, sizeof tags), error));
    *origin = (ph_origin){.is_beacon = type == BEACON_TYPE};
    if (type > BEACON_TYPE || size > sizeof tags || !parse_tags(origin, tags, size))
        return ph_fail_section(
            error, section, "has a malformed type, name or beacon in contribution %zu", index + 1);
    return PH_OK;
}

ph_status ph_expect_last_record(const ph_section *section, ph_error *error)
{
    return section->size == 0
               ? PH_OK
               : ph_fail_section(error, section, "goes on after its last contribution");
}

static uint8_t *put_tag(uint8_t *next, uint8_t tag, uint8_t value, const void *bytes, size_t size)
{
    *next++ = tag;
    *next++ = value;
    return mempcpy(next, bytes, size);
}

size_t ph_encode_origin(uint8_t out[PH_MOST_ORIGIN_BYTES], const ph_origin *origin)
{
    uint32_t type_and_size[2] = {origin->is_beacon ? BEACON_TYPE : SECRET_TYPE};
    uint8_t *const tags = out + sizeof type_and_size;
    uint8_t *next = tags;
    const size_t name_size = strlen(origin->name);
    if (name_size > 0)
        next = put_tag(next, NAME_TAG, (uint8_t)name_size, origin->name, name_size);
    if (origin->is_beacon) {
        next = put_tag(next, EXPONENT_TAG, origin->exponent, "", 0);
        next = put_tag(next, BEACON_TAG, origin->beacon_size, origin->beacon, origin->beacon_size);
    }
    type_and_size[1] = (uint32_t)(next - tags);
    memcpy(out, type_and_size, sizeof type_and_size);
    return (size_t)(next - out);
}

ph_tag_text ph_printable_name(const ph_origin *origin)
{
    ph_tag_text name;
    memcpy(name.text, origin->name, sizeof origin->name);
    ph_make_printable(name.text);
    return name;
}

ph_tag_text ph_to_hex(const uint8_t *bytes, size_t size)
{
    ph_tag_text hex;
    sodium_bin2hex(hex.text, sizeof hex.text, bytes, size);
    return hex;
}

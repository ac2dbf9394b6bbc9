/* libsodium's constant-time decoder would double the time to read a 32 GiB sector's input, and its
 * version 1.0.18 takes bytes above 127 for digits. */
#include "filecoin/common/base64.h"

#include "base/text.h"

#include <stdbool.h>
#include <string.h>

enum { NO_DIGIT = 0xff, DIGIT_BITS = 6 };

typedef struct {
    uint8_t values[UINT8_MAX + 1];
    uint8_t *text;
    size_t size;
    size_t read;
    size_t written;
} decoder;

/* Takes groups of four digits, up to the first with anything else in it. */
static void decode_groups(decoder *d)
{
    uint8_t *text = d->text;
    const size_t groups = d->size / 4;
    size_t group = 0;
    for (; group < groups; group++) {
        const uint8_t *in = text + 4 * group;
        const uint32_t v[] = {d->values[in[0]], d->values[in[1]], d->values[in[2]],
                              d->values[in[3]]};
        if ((v[0] | v[1] | v[2] | v[3]) == NO_DIGIT)
            break;
        const uint32_t bytes = __builtin_bswap32(v[0] << 26 | v[1] << 20 | v[2] << 14 | v[3] << 8);
        memcpy(text + 3 * group, &bytes, sizeof bytes);
    }
    d->read = 4 * group;
    d->written = 3 * group;
}

/* Each "=" stands for two of the bits that are left over, which must be zero. */
static ph_status decode_rest(decoder *d, ph_error *error)
{
    unsigned pending = 0;
    unsigned bits = 0;
    bool is_padded = false;
    for (; d->read < d->size; d->read++) {
        const uint8_t next = d->text[d->read];
        if (d->values[next] != NO_DIGIT && !is_padded) {
            pending = pending << DIGIT_BITS | d->values[next];
            bits += DIGIT_BITS;
        } else if (next == '=' && (bits == 2 || bits == 4) && pending == 0) {
            is_padded = true;
            bits -= 2;
        } else if (next != '\r' && next != '\n') {
            return ph_fail(error, PH_BAD_INPUT, "the base64 is broken near character %s",
                           PH_COUNT(d->read));
        }
        if (bits >= 8) {
            bits -= 8;
            d->text[d->written++] = (uint8_t)(pending >> bits);
            pending &= (1U << bits) - 1;
        }
    }
    return bits == 0 ? PH_OK : ph_fail(error, PH_BAD_INPUT, "the base64 ends too early");
}

ph_status ph_base64_decode(uint8_t *text, size_t *size, ph_error *error)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    decoder d = {.size = *size};
    d.text = text;
    memset(d.values, NO_DIGIT, sizeof d.values);
    for (size_t i = 0; digits[i]; i++)
        d.values[(uint8_t)digits[i]] = (uint8_t)i;
    decode_groups(&d);
    PH_TRY(decode_rest(&d, error));
    *size = d.written;
    return PH_OK;
}

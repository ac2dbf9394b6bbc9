#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

ph_label ph_format_count(uint64_t count)
{
    char digits[24];
    const int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    ph_label label = {{0}};
    char *next = label.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return label;
}

ph_label ph_format_bytes(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    ph_label label;
    if (bytes < 1024) {
        snprintf(label.text, sizeof label.text, "%u byte%s", (unsigned)bytes, PH_PLURAL(bytes));
        return label;
    }
    const uint64_t rounds_to_next_unit = (1U << 20) - 1024 / 20;
    unsigned unit = 0;
    for (; bytes >= rounds_to_next_unit; bytes >>= 10)
        unit++;
    const unsigned tenths = (unsigned)((bytes * 10 + 512) >> 10);
    snprintf(label.text, sizeof label.text, "%u.%u %s", tenths / 10, tenths % 10, units[unit]);
    return label;
}

void ph_make_printable(char *text)
{
    for (unsigned char *next = (unsigned char *)text; *next; next++) {
        const int is_c1_control = next[0] == 0xc2 && next[1] >= 0x80 && next[1] < 0xa0;
        if (is_c1_control)
            next[1] = '?';
        if (is_c1_control || *next < 0x20 || *next == 0x7f)
            *next = '?';
    }
}

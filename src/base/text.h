/* Numbers and names, as messages show them. */
#ifndef PH_BASE_TEXT_H
#define PH_BASE_TEXT_H

#include <stdint.h>

/* Returned by value, so that `ph_format_count(n).text` can be an argument of printf. */
typedef struct {
    char text[40];
} ph_label;

/* 9418 gives "9,418", in any locale. */
ph_label ph_format_count(uint64_t count);

/* 1572864 gives "1.5 MiB". */
ph_label ph_format_bytes(uint64_t bytes);

/* Replaces control characters, which a terminal would obey, with '?'. */
void ph_make_printable(char *text);

#define PH_COUNT(count) (ph_format_count(count).text)
#define PH_PLURAL(count) ((count) == 1 ? "" : "s")

#endif

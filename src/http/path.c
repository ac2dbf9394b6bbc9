#include "http/path.h"

#include <sodium.h>
#include <string.h>

static bool percent_decode(char name[NAME_MAX + 1], const char *text, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        if (byte == '%') {
            if (length - i < 3 || sodium_hex2bin(&byte, 1, text + i + 1, 2, NULL, NULL, NULL) != 0)
                return false;
            i += 2;
        }
        if (byte == 0 || count == NAME_MAX)
            return false;
        name[count++] = (char)byte;
    }
    name[count] = '\0';
    return count > 0;
}

bool ph_match_path(char name[NAME_MAX + 1], const char *pattern, const char *path)
{
    const char *opening = strchr(pattern, '{');
    if (!opening)
        return strcmp(pattern, path) == 0;
    const size_t start = (size_t)(opening - pattern);
    if (strncmp(pattern, path, start) != 0)
        return false;
    const size_t length = strcspn(path + start, "/");
    return strcmp(strchr(opening, '}') + 1, path + start + length) == 0 &&
           percent_decode(name, path + start, length);
}

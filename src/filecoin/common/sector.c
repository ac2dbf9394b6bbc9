#include "filecoin/common/sector.h"

#include <ctype.h>
#include <sodium.h>
#include <stdlib.h>
#include <strings.h>

static bool names(const ph_sector *sector, const char *text)
{
    char *unit = NULL;
    char *own_unit = NULL;
    const uint64_t number = strtoull(text, &unit, 10);
    if (*unit == '\0')
        return number == ph_sector_bytes(sector);
    unit += *unit == ' ';
    return number == strtoull(sector->name, &own_unit, 10) &&
           (strcasecmp(unit, own_unit) == 0 || (toupper(*unit) == *own_unit && unit[1] == '\0'));
}

ph_status ph_sector_parse(const ph_sector **sector, const char *text, ph_error *error)
{
    for (*sector = ph_sectors; *sector < ph_sectors + PH_SECTOR_COUNT; ++*sector) {
        if (names(*sector, text))
            return PH_OK;
    }
    *sector = NULL;
    return ph_fail(error, PH_BAD_ARGUMENT,
                   "\"%s\" is no sector size. They are 2KiB, 8MiB, 512MiB, 32GiB and 64GiB.", text);
}

ph_scalar ph_truncated_sha256(const void *message, size_t size)
{
    ph_scalar digest;
    crypto_hash_sha256((uint8_t *)&digest, message, size);
    digest.word[PH_SCALAR_WORDS - 1] &= UINT64_MAX >> 2;
    return digest;
}

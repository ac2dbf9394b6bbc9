/* Numbers as operators type them. Each parser takes the whole text, or returns false. */
#ifndef PH_BASE_QUANTITY_H
#define PH_BASE_QUANTITY_H

#include <stdbool.h>
#include <stdint.h>

/* Decimal digits. */
bool ph_parse_count(uint64_t *count, const char *text);

/* 4096, 512M, 1.5G or 8GiB, in either case. Every unit is a power of 1,024. */
bool ph_parse_bytes(uint64_t *bytes, const char *text);

/* 0.5, 20ms, 30s, 5m, 1h or 7d. */
bool ph_parse_seconds(double *seconds, const char *text);

#endif

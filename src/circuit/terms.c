#include "circuit/terms.h"

#include <stdlib.h>

enum { MOST_INSERTED = 8 };

typedef struct {
    uint8_t bytes[PH_TERM_BYTES];
} record;

static int compare_wires(const void *a, const void *b)
{
    return (ph_load_u32(a) > ph_load_u32(b)) - (ph_load_u32(a) < ph_load_u32(b));
}

/* Most sides have a few terms, which a call to qsort would outweigh. */
static void sort(record *records, size_t count)
{
    if (count > MOST_INSERTED) {
        qsort(records, count, sizeof *records, compare_wires);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        for (size_t j = i; j > 0 && compare_wires(&records[j - 1], &records[j]) > 0; j--) {
            const record later = records[j - 1];
            records[j - 1] = records[j];
            records[j] = later;
        }
    }
}

ph_terms ph_terms_normalize(uint8_t *records, size_t count, const ph_scalar_field *field)
{
    sort((record *)records, count);
    ph_terms terms = {records, PH_TERM_BYTES, 0};
    for (size_t i = 0; i < count;) {
        const uint32_t wire = ph_term_wire(&terms, i);
        ph_scalar sum = ph_term_coefficient(&terms, i);
        for (i++; i < count && ph_term_wire(&terms, i) == wire; i++) {
            const ph_scalar coefficient = ph_term_coefficient(&terms, i);
            field->add(&sum, &sum, &coefficient);
        }
        if (!ph_scalar_is_zero(&sum))
            ph_term_store(records + terms.count++ * PH_TERM_BYTES, wire, &sum);
    }
    return terms;
}

/* A sample that is typed on the command line, such as 55.4s. */
#include "assay/import/import.h"
#include "assay/import/quantity.h"
#include "assay/import/text.h"
#include "assay/support/units.h"

#include <string.h>

/* Returns the name of the unit, or null unless the word is a time, a size or a rate. */
static const char *scan(double *value, const char *word, char mark)
{
    const char *unit = as_scan_number(value, word, mark);
    if (!unit || *value < 0 || !as_has(unit, "^[^\\d.,]+$"))
        return NULL;
    const bool is_rate = as_meaning_of(unit, "", NULL).sense == AS_HIGHER_IS_BETTER;
    return is_rate || as_find_unit(unit).base ? unit : NULL;
}

bool as_is_stated_sample(const char *word)
{
    double value;
    return scan(&value, word, '.') || scan(&value, word, ',');
}

bool as_is_bare_number(const char *word)
{
    double value;
    const char *after_point = as_scan_number(&value, word, '.');
    const char *after_comma = as_scan_number(&value, word, ',');
    return (after_point && !*after_point) || (after_comma && !*after_comma);
}

ph_status as_import_stated(as_side *side, const char *word, ph_error *error)
{
    double value = 0;
    double with_comma = 0;
    const char *name = scan(&value, word, '.');
    const char *name_with_comma = scan(&with_comma, word, ',');
    if (name && name_with_comma && strchr(word, ','))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "\"%s\" could have decimals or thousands. Write it without the comma.",
                       word);
    if (!name && !name_with_comma)
        return ph_fail(error, PH_BAD_ARGUMENT, "\"%s\" is not a number with a unit", word);
    value = name ? value : with_comma;
    name = name ? name : name_with_comma;

    const as_unit unit = as_find_unit(name);
    if (unit.base && side->plan->metric)
        name = side->plan->metric;
    else if (unit.base)
        name = strcmp(unit.base, AS_BYTES) == 0 ? AS_MEMORY : AS_WALL;
    as_batch *batch = as_side_find_or_add(side, NULL, NULL);
    as_keep_first(&batch->metric, name);
    as_batch_begin(batch, as_run_from_status(0));
    as_metric *metric = as_batch_set(batch, name, unit.base ? unit.base : "", value * unit.scale);
    if (!metric || strcmp(batch->metric ? batch->metric : AS_WALL, name) != 0)
        return ph_fail(error, PH_BAD_ARGUMENT, "\"%s\" is not in a unit like those before it",
                       word);
    metric->is_stated = true;
    return PH_OK;
}

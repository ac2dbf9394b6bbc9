/* Whether a table's rows repeat one measurement, or measure different things. */
#include "assay/import/layout.h"
#include "assay/support/alloc.h"

#include <stdlib.h>
#include <string.h>

char *as_case_of_row(const as_table *t, const as_row *row)
{
    char *name = as_copy("");
    for (size_t i = 0; i < t->grid.width; i++) {
        const as_column *column = &t->columns[i];
        const char *cell = as_grid_cell(&t->grid, row, i);
        if (column->kind != AS_COLUMN_WORKLOAD)
            continue;
        const bool needs_heading = *column->name && as_is_quantity(cell) && column->is_parameter;
        char *part = needs_heading ? as_format("%s=%s", column->name, cell) : as_copy(cell);
        as_append_part(&name, ", ", part);
        free(part);
    }
    return name;
}

/* A case or an arm may well be called "sum". */
bool as_is_summary_row(const as_table *t, const as_row *row)
{
    const bool lacks_arm = t->arm != AS_NO_COLUMN && !*as_grid_cell(&t->grid, row, t->arm);
    return t->grid.width > 1 && t->arm != 0 &&
           (t->columns[0].kind != AS_COLUMN_WORKLOAD || lacks_arm) &&
           as_is_summary(as_grid_cell(&t->grid, row, 0));
}

/* Whether the column could tell cases apart, although its heading does not say so. Beside the
 * arms, whole numbers without a unit could be sizes. Otherwise numbers are metrics. */
static bool may_name_cases(const as_table *t, size_t index)
{
    const as_column *c = &t->columns[index];
    const as_plan *plan = t->source->side->plan;
    if (index == t->arm || (t->arm_names && t->arm_names[index]) || t->grid.width == 1)
        return false;
    if (c->kind != AS_COLUMN_VALUES)
        return (c->kind == AS_COLUMN_TEXT || c->kind == AS_COLUMN_ARM) && !as_is_derived(c);
    if (as_plan_judges(plan, c->name) || (plan->work && strcmp(plan->work, c->name) == 0))
        return false;
    if (!t->arm_names || c->is_parameter)
        return c->is_parameter;
    return c->has_only_integers && !c->unit.base && !c->metric && !as_is_derived(c) &&
           as_meaning_of(c->name, "", NULL).cost == AS_NO_COST && !as_counts_successes(c->name);
}

/* The first row that differs in this column from an earlier one of the same case and arm. */
static const as_row *find_variation(const as_table *t, size_t index)
{
    json_t *seen = json_object();
    const as_row *found = NULL;
    for (const as_row *row = t->grid.rows; !found && row < t->grid.rows + t->grid.row_count;
         row++) {
        if (as_is_summary_row(t, row))
            continue;
        const char *cell = as_grid_cell(&t->grid, row, index);
        char *key = as_case_of_row(t, row);
        as_append_part(&key, "\n", as_grid_cell(&t->grid, row, t->arm));
        const char *earlier = json_string_value(json_object_get(seen, key));
        if (!earlier)
            json_object_set_new_nocheck(seen, key, json_string_nocheck(cell));
        else if (strcmp(earlier, cell) != 0)
            found = row;
        free(key);
    }
    json_decref(seen);
    return found;
}

ph_status as_find_cases(as_table *t)
{
    const as_plan *plan = t->source->side->plan;
    const bool are_cases = plan->rows == AS_ROWS_ARE_CASES;
    const bool are_repeats = plan->rows == AS_ROWS_ARE_REPEATS || (plan->pool && !are_cases);
    bool has_names = false;
    for (size_t i = 0; i < t->grid.width; i++) {
        as_column *c = &t->columns[i];
        if (c->kind == AS_COLUMN_WORKLOAD && plan->rows == AS_ROWS_ARE_REPEATS)
            c->kind = AS_COLUMN_UNUSED;
        const as_row *row = !are_repeats && may_name_cases(t, i) ? find_variation(t, i) : NULL;
        if (row && !are_cases)
            return as_fail_at_row(t, row,
                                  "column %zu, \"%s\", varies, so the rows may measure different "
                                  "things. Say which with --rows cases or --rows repeats.",
                                  i + 1, c->name);
        if (row) {
            c->is_parameter |= c->kind == AS_COLUMN_VALUES;
            c->kind = AS_COLUMN_WORKLOAD;
        }
        has_names |= c->kind == AS_COLUMN_WORKLOAD;
    }
    t->numbers_cases = are_cases && !has_names;
    return PH_OK;
}

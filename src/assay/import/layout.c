#include "assay/import/layout.h"

#include "assay/import/role.h"
#include "assay/support/alloc.h"
#include "assay/support/units.h"

#include <stdlib.h>
#include <string.h>

/* Headings that do not say what was measured. */
#define NAMELESS                                                                                   \
    "|value|values|result|results|A|B|version|build|code|run|implementation|impl|algorithm|"       \
    "method|approach|binary|branch|csv|txt|log"

static size_t find_column(const as_table *t, as_column_kind kind)
{
    for (size_t i = 0; i < t->grid.width; i++) {
        if (t->columns[i].kind == kind)
            return i;
    }
    return AS_NO_COLUMN;
}

static size_t count_columns(const as_table *t, as_column_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < t->grid.width; i++)
        count += t->columns[i].kind == kind;
    return count;
}

/* The name for numbers whose heading is missing, or is that of an arm. */
static const char *name_by_unit(const as_table *t, const as_column *column)
{
    const char *chosen = t->source->side->plan->metric;
    const bool is_size = column->unit.base && strcmp(column->unit.base, AS_BYTES) == 0;
    return chosen ? chosen : column->is_rate ? "throughput" : is_size ? AS_MEMORY : AS_WALL;
}

/* Finds columns such as "before" and "after", or "old time", "old errors" and their like. */
static bool find_named_arms(as_table *t)
{
    size_t counts[AS_ARM_COUNT + 1] = {0};
    const char *names[AS_ARM_COUNT + 1] = {0};
    for (const as_column *c = t->columns; c < t->columns + t->grid.width; c++) {
        if (c->kind == AS_COLUMN_VALUES && counts[c->role]++ == 0)
            names[c->role] = c->name;
    }
    if (counts[AS_BASELINE] == 0 || counts[AS_CANDIDATE] == 0)
        return false;
    const bool has_one_each = counts[AS_BASELINE] == 1 && counts[AS_CANDIDATE] == 1;
    t->arm_names = as_allocate(t->grid.width, sizeof *t->arm_names);
    for (size_t i = 0; i < t->grid.width; i++) {
        const as_arm_id role = t->columns[i].role;
        /* A heading such as "no patch time" stays the arm's name, so that its negation is seen. */
        if (role != AS_ARM_COUNT)
            t->arm_names[i] =
                has_one_each || as_may_reverse_role(names[role]) ? names[role] : AS_ARM_ROLES[role];
    }
    return true;
}

/* Takes columns of numbers for arms if there are just two, or if --baseline-arm names one. */
static bool find_other_arms(as_table *t)
{
    const char *baseline = t->source->side->plan->baseline_arm;
    bool has_baseline = false;
    size_t count = 0;
    for (const as_column *c = t->columns; c < t->columns + t->grid.width; c++) {
        if (c->kind == AS_COLUMN_VALUES && c->metric && c->role == AS_ARM_COUNT)
            return false;
        count += c->kind == AS_COLUMN_VALUES && !c->is_parameter;
        has_baseline |= c->kind == AS_COLUMN_VALUES && baseline && strcmp(c->name, baseline) == 0;
    }
    if (t->grid.header.width == 0 || (count != 2 && !has_baseline))
        return false;
    t->arm_names = as_allocate(t->grid.width, sizeof *t->arm_names);
    for (size_t i = 0; i < t->grid.width; i++) {
        if (t->columns[i].kind == AS_COLUMN_VALUES && !t->columns[i].is_parameter)
            t->arm_names[i] = t->columns[i].name;
    }
    return true;
}

/* Whether a column of text holds "old" and "new", or what --baseline-arm names. */
static bool names_arms(const as_table *t, size_t index)
{
    const char *baseline = t->source->side->plan->baseline_arm;
    for (size_t i = 0; i < t->grid.row_count; i++) {
        const char *cell = as_grid_cell(&t->grid, &t->grid.rows[i], index);
        if (baseline ? strcmp(cell, baseline) == 0 : as_is_one_of(cell, "baseline|before|old"))
            return true;
    }
    return false;
}

static ph_status find_arms(as_table *t)
{
    if (find_named_arms(t)) {
        t->arm = AS_NO_COLUMN;
        return PH_OK;
    }
    for (size_t i = t->grid.width; i-- > 0;) {
        const as_column_kind kind = t->columns[i].kind;
        if ((kind == AS_COLUMN_TEXT || kind == AS_COLUMN_ARM) && names_arms(t, i))
            t->arm = i;
    }
    if (t->arm != AS_NO_COLUMN || find_other_arms(t))
        return PH_OK;
    if (count_columns(t, AS_COLUMN_TEXT) != 1)
        return as_fail_at_row(
            t, t->grid.rows,
            "nothing tells the arms apart. Head two columns baseline and candidate, add "
            "a column headed arm, or give two files with -- between them.");
    t->arm = find_column(t, AS_COLUMN_TEXT);
    return PH_OK;
}

static bool is_arms_values(const as_table *t, size_t index)
{
    return t->columns[index].kind == AS_COLUMN_VALUES && t->arm_names[index];
}

static bool are_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* Each arm has one column. What their headings share, as "old score" and "new score" do, is the
 * metric, unless a unit already says what they hold. */
static ph_status name_shared_metric(as_table *t, const as_column *first)
{
    bool share_subject = !as_is_one_of(first->subject, NAMELESS);
    bool share_unit = true;
    for (const as_column *c = first; c < t->columns + t->grid.width; c++) {
        if (!is_arms_values(t, (size_t)(c - t->columns)))
            continue;
        share_subject &= are_equal(c->subject, first->subject);
        share_unit &= are_equal(c->other_unit, first->other_unit);
        if (c->is_rate != first->is_rate ||
            (c->is_rate && !share_unit && (c->other_unit || first->other_unit)) ||
            (c->metric && first->metric && strcmp(c->metric, first->metric) != 0))
            return as_fail_at_row(t, &t->grid.header, "\"%s\" and \"%s\" are not in one unit",
                                  first->name, c->name);
    }
    t->metric = name_by_unit(t, first);
    if (t->source->side->plan->metric || first->is_rate)
        return PH_OK;
    if (share_subject && first->metric)
        t->metric = first->metric;
    else if (!first->unit.base && (share_unit || share_subject))
        t->metric = share_unit ? first->other_unit : first->subject;
    return PH_OK;
}

static ph_status name_metrics_of_arms(as_table *t)
{
    const as_column *first = NULL;
    bool has_several = false;
    for (size_t i = 0; i < t->grid.width; i++) {
        if (!is_arms_values(t, i))
            continue;
        first = first ? first : &t->columns[i];
        has_several |= t->arm_names[i] != t->columns[i].name;
    }
    if (first && !has_several)
        PH_TRY(name_shared_metric(t, first));
    for (size_t i = 0; i < t->grid.width; i++) {
        as_column *c = &t->columns[i];
        if (!is_arms_values(t, i))
            continue;
        if (!has_several)
            c->metric = t->metric;
        else if (!c->metric)
            c->metric = *c->subject ? c->subject : name_by_unit(t, c);
        if (has_several && strcmp(c->metric, AS_WALL) == 0)
            t->metric = AS_WALL;
    }
    return PH_OK;
}

static ph_status name_metrics(as_table *t)
{
    const size_t count = count_columns(t, AS_COLUMN_VALUES);
    const char *chosen = t->source->side->plan->metric;
    for (as_column *c = t->columns; c < t->columns + t->grid.width; c++) {
        if (c->kind != AS_COLUMN_VALUES)
            continue;
        const bool is_title = t->grid.width == 1 && strchr(c->name, ' ') && c->role == AS_ARM_COUNT;
        const bool is_nameless = is_title || as_is_one_of(c->subject, NAMELESS) ||
                                 (c->role != AS_ARM_COUNT && (c->unit.base || c->is_rate));
        if (chosen && strcmp(chosen, c->name) == 0)
            c->metric = chosen;
        else if ((count == 1 && !c->metric && is_nameless) ||
                 (!*c->name && c->unit.base && t->grid.header.width > 0))
            c->metric = name_by_unit(t, c);
        else if (!*c->name)
            return as_fail_at_row(t, t->grid.rows,
                                  "there are several columns. Add a header to name them.");
        else if (count == 1 && !c->metric)
            c->metric = c->subject;
        if (count == 1 || strcmp(as_metric_of(c), AS_WALL) == 0)
            t->metric = as_metric_of(c);
    }
    return PH_OK;
}

static ph_status check_metrics(const as_table *t)
{
    for (size_t i = 0; i < t->grid.width; i++) {
        const as_column *c = &t->columns[i];
        if (c->kind != AS_COLUMN_VALUES || (t->arm_names && !t->arm_names[i]))
            continue;
        if (c->has_two_units)
            return as_fail_at_row(t, &t->grid.units, "\"%s\" has another unit in its heading",
                                  c->name);
        for (size_t j = 0; j < i; j++) {
            if (t->columns[j].kind == c->kind &&
                are_equal(as_metric_of(&t->columns[j]), as_metric_of(c)) &&
                (!t->arm_names || are_equal(t->arm_names[i], t->arm_names[j])))
                return as_fail_at_row(t, &t->grid.header, "two columns hold %s", as_metric_of(c));
        }
    }
    if (!t->metric && !t->source->side->plan->metric && count_columns(t, AS_COLUMN_VALUES) > 0)
        return as_fail_at_row(t, &t->grid.header,
                              "no column is headed time. Choose one with --metric.");
    return PH_OK;
}

ph_status as_find_layout(as_table *t)
{
    t->arm = find_column(t, AS_COLUMN_ARM);
    if (t->source->side->has_both_arms)
        PH_TRY(find_arms(t));
    PH_TRY(as_find_cases(t));
    PH_TRY(t->arm_names ? name_metrics_of_arms(t) : name_metrics(t));
    return check_metrics(t);
}

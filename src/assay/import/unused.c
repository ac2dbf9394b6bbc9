#include "assay/import/unused.h"

#include "assay/import/role.h"
#include "assay/support/alloc.h"

#include <stdlib.h>
#include <string.h>

/* Headings of columns that identify a run, or the code that ran. "id", "hash" and "sha" need a word
 * before them, because "gpu id" names a machine and "output hash" is a checksum. */
#define EXPECTED_HEADING                                                                           \
    "(?i)(?:^|[ _.-])(?:date|datetime|timestamp|commit|revision|rev|version|branch|"               \
    "file(?:[ _-]?(?:name|path))?|command(?:[ _-]?line)?|cmd|cmdline|notes?|comments?|"            \
    "description|seed|(?:run|job|build|trial|sample)[ _-]?(?:id|name)|"                            \
    "(?:git|commit)[ _-]?(?:id|hash|sha|ref|tag|message)|(?:branch|version)[ _-]?name)$|"          \
    "^(?:ref|tag|release|path|log|binary|executable|impl|implementation|args|arguments)$"
#define DATE_OR_TIME                                                                               \
    "^(?:\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}|\\d\\d?/\\d\\d?/\\d\\d)"    \
    "(?:[T ]|$)|^\\d\\d?:\\d\\d(?::\\d\\d)?(?:[.,Z +]|$)"

/* Whether a cell is unused, and of a kind that should be the same in both arms. */
static bool should_match(const as_column *column, const char *cell)
{
    /* A column of text that one arm left empty is taken for an index or for values. */
    const bool may_be_text =
        column->kind == AS_COLUMN_INDEX || column->kind == AS_COLUMN_VALUES
            ? as_is_missing(cell)
            : column->kind == AS_COLUMN_TEXT || column->kind == AS_COLUMN_UNUSED;
    if (!may_be_text)
        return false;
    return !as_has(column->subject, EXPECTED_HEADING) && !as_has(cell, DATE_OR_TIME) &&
           !(as_is_derived(column) && as_has(cell, "^[-+]?\\d[\\d.,]* ?(?:[x%]|\u00d7)$"));
}

/* Returns the object under this key, which is added if need be. So is the parent, if it is null. */
static json_t *member_of(json_t **parent, const char *key)
{
    *parent = *parent ? *parent : json_object();
    if (!json_object_get(*parent, key))
        json_object_set_new_nocheck(*parent, key, json_object());
    return json_object_get(*parent, key);
}

void as_keep_cell(as_batch *batch, const as_table *t, const as_row *row, size_t index)
{
    /* A column that all arms share cannot tell them apart. */
    if (index == t->arm || (t->arm_names && !t->arm_names[index]))
        return;
    const as_column *column = &t->columns[index];
    const char *cell = as_grid_cell(&t->grid, row, index);
    const char *value = as_is_missing(cell) ? "" : cell;
    /* "old host" and "new host" are one column, unless each row has both. */
    const char *heading =
        t->arm_names || !t->source->side->has_both_arms ? column->subject : column->name;
    char *name = *heading ? as_copy(heading) : as_format("#%zu", index + 1);
    json_t *counts = member_of(&batch->cell_counts, name);
    json_object_set_new_nocheck(
        counts, value, json_integer(json_integer_value(json_object_get(counts, value)) + 1));
    if (should_match(column, cell))
        json_object_set_new_nocheck(member_of(&batch->unused_cells, name), value, json_true());
    free(name);
}

static bool has_repeats(json_t *counts)
{
    const char *value = NULL;
    const json_t *count = NULL;
    json_object_foreach (counts, value, count) {
        if (json_integer_value(count) > 1)
            return true;
    }
    return false;
}

/* Whether the text is nothing but a word for this arm, such as "before". */
static bool is_role_word(const char *text, as_arm_id role)
{
    return as_has(text, "^[[:alpha:]]+$") && as_role_in_name(text) == role;
}

/* The first of the candidate's values that the baseline never has, or null. `known` is null if the
 * baseline lacks the column, which is the same as having only empty cells. */
static const char *find_new_value(json_t *values, const json_t *known)
{
    const char *value = NULL;
    const json_t *unused = NULL;
    json_object_foreach (values, value, unused) {
        if (known ? !json_object_get(known, value) : *value != '\0')
            return value;
    }
    return NULL;
}

static void note_difference(as_case *c, const char *name, const char *old, const char *new)
{
    char *in_baseline = old ? as_format("\"%s\"", old) : as_copy("no text");
    if (c->plan.pool)
        as_case_note_deviation(c,
                               "the column \"%s\" has %s in the baseline and \"%s\" in the "
                               "candidate, which --pool allows.",
                               name, in_baseline, new);
    else
        as_case_note_doubt(c,
                           "the column \"%s\" has %s in the baseline but \"%s\" in the candidate, "
                           "so if that does not matter, remove the column or add --pool",
                           name, in_baseline, new);
    free(in_baseline);
}

void as_compare_unused_columns(as_case *c, const as_pair *pair)
{
    const as_batch *candidate = pair->arms[AS_CANDIDATE];
    const char *name = NULL;
    json_t *values = NULL;
    json_object_foreach (candidate->unused_cells, name, values) {
        json_t *known = json_object_get(pair->arms[AS_BASELINE]->cell_counts, name);
        const char *old = json_object_iter_key(json_object_iter(known));
        const char *new = find_new_value(values, known);
        const bool are_all_distinct =
            !has_repeats(known) && !has_repeats(json_object_get(candidate->cell_counts, name));
        if (!new || are_all_distinct)
            continue;
        const bool names_arms = old && json_object_size(values) == 1 &&
                                is_role_word(old, AS_BASELINE) && is_role_word(new, AS_CANDIDATE);
        if (!names_arms)
            note_difference(c, name, old, new);
    }
}

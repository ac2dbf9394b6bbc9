#include "assay/measure/filter.h"

#include "assay/support/alloc.h"
#include "assay/support/fields.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* As a regular expression this matches any name. As pytest's -k it matches any file's ".py". */
#define EVERYTHING "."

/* The kernel takes no single argument of over 128 KiB. */
enum { LONGEST_FILTER = 32 << 10 };

/* Go ends its expression for top-level names at a slash, but such names hold none. */
static void print_literal(FILE *out, const char *name)
{
    for (; *name; name++)
        fprintf(out, strchr("\\^$.|?*+()[]{}", *name) ? "\\%c" : "%c", *name);
}

/* The set of names, or null if the cases do not all have one from the same harness. */
static json_t *collect_names(const as_record *record, const bool *is_selected)
{
    const char *harness = as_text_in(record->cases->conditions, AS_HARNESS);
    json_t *names = json_object();
    for (size_t i = 0; i < record->case_count; i++) {
        const json_t *conditions = record->cases[i].conditions;
        const char *name = as_text_in(conditions, AS_NAME_IN_HARNESS);
        if (!*name || strcmp(as_text_in(conditions, AS_HARNESS), harness) != 0) {
            json_decref(names);
            return NULL;
        }
        if (is_selected[i])
            json_object_set_new(names, name, json_true());
    }
    return names;
}

char *as_make_filter(const as_record *record, const bool *is_selected)
{
    json_t *names = is_selected ? collect_names(record, is_selected) : NULL;
    if (!names)
        return as_copy(EVERYTHING);
    const bool is_pytest =
        strcmp(as_text_in(record->cases->conditions, AS_HARNESS), "pytest-benchmark") == 0;
    char *filter = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&filter, &size));
    const char *joint = is_pytest ? "" : "^(";
    for (void *entry = json_object_iter(names); entry;
         entry = json_object_iter_next(names, entry)) {
        fputs(joint, out);
        if (is_pytest)
            fputs(json_object_iter_key(entry), out);
        else
            print_literal(out, json_object_iter_key(entry));
        joint = is_pytest ? " or " : "|";
    }
    fputs(is_pytest ? "" : ")$", out);
    fclose(out);
    json_decref(names);
    if (size <= LONGEST_FILTER)
        return as_must(filter);
    free(filter);
    return as_copy(EVERYTHING);
}

/* Closes the quote that is open, if any, and opens it again after the word. */
static void print_quoted(FILE *out, const char *word, char open_quote)
{
    const char quote[] = {open_quote, '\0'};
    fprintf(out, "%s'", quote);
    for (; *word; word++)
        fprintf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
    fprintf(out, "'%s", quote);
}

char *as_fill_filter(const char *command, const char *filter)
{
    char *filled = NULL;
    size_t size = 0;
    FILE *out = as_must(open_memstream(&filled, &size));
    char quote = '\0';
    for (const char *next = command; *next; next++) {
        if (strncmp(next, AS_FILTER_PLACEHOLDER, strlen(AS_FILTER_PLACEHOLDER)) == 0) {
            print_quoted(out, filter, quote);
            next += strlen(AS_FILTER_PLACEHOLDER) - 1;
            continue;
        }
        if (*next == '\\' && quote != '\'' && next[1])
            fputc(*next++, out);
        else if (*next == quote)
            quote = '\0';
        else if (!quote && (*next == '\'' || *next == '"'))
            quote = *next;
        fputc(*next, out);
    }
    fclose(out);
    return as_must(filled);
}

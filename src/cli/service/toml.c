#include "cli/service/toml.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 255, DEEPEST_ARRAY = 8 };

typedef struct {
    char text[LONGEST_NAME + 1];
} dotted_name;

typedef struct {
    const char *next;
    const char *end;
    json_t *values;
    ph_error *error;
} parser;

/* Zero at the end. */
static char peek(const parser *p)
{
    return (char)(p->next < p->end ? *p->next : 0);
}

static ph_status refuse(const parser *p, const char *cause)
{
    const bool is_ascii = (unsigned char)peek(p) < 0x80;
    return ph_fail(p->error, PH_BAD_INPUT, "%s",
                   is_ascii ? cause
                            : "there is a character that is not ASCII, such as a no-break space "
                              "or a curly quote");
}

static bool is_at(const parser *p, const char *characters)
{
    return peek(p) && strchr(characters, peek(p));
}

/* Skips spaces and a comment, and with `spans_lines` any number of lines of them. */
static void skip_blanks(parser *p, bool spans_lines)
{
    do {
        while (is_at(p, spans_lines ? " \t\r\n" : " \t\r"))
            p->next++;
        if (peek(p) != '#')
            return;
        while (p->next < p->end && *p->next != '\n')
            p->next++;
    } while (spans_lines);
}

static bool take(parser *p, char expected)
{
    skip_blanks(p, false);
    const bool is_there = peek(p) == expected;
    p->next += is_there;
    return is_there;
}

/* A string in double quotes has JSON's escapes, and one in single quotes has none. */
static ph_status read_string(json_t **value, parser *p)
{
    const char *start = p->next, quote = *p->next++;
    if (p->end - start >= 3 && start[1] == quote && start[2] == quote)
        return refuse(p, "a string in triple quotes is not supported. Write it on one line.");
    for (bool is_escaped = false; is_escaped || peek(p) != quote; p->next++) {
        if (!peek(p) || peek(p) == '\n')
            return refuse(p, "a string has no closing quote");
        is_escaped = !is_escaped && quote == '"' && peek(p) == '\\';
    }
    const size_t size = (size_t)(++p->next - start);
    *value = quote == '"' ? json_loadb(start, size, JSON_DECODE_ANY, NULL)
                          : json_stringn(start + 1, size - 2);
    return *value ? PH_OK : refuse(p, "a string has a bad escape, or is not UTF-8");
}

static ph_status append_part(dotted_name *name, const parser *p, const char *part, size_t size)
{
    const size_t used = strlen(name->text);
    if (size == 0)
        return refuse(p, "a key or a [table] was expected");
    if (used + 1 + size > LONGEST_NAME)
        return refuse(p, "a key is too long");
    snprintf(name->text + used, sizeof name->text - used, "%s%.*s", used ? "." : "", (int)size,
             part);
    return PH_OK;
}

static ph_status read_name_part(dotted_name *name, parser *p)
{
    skip_blanks(p, false);
    if (!is_at(p, "\"'")) {
        const char *start = p->next;
        while (isalnum((unsigned char)peek(p)) || is_at(p, "_-"))
            p->next++;
        return append_part(name, p, start, (size_t)(p->next - start));
    }
    json_t *quoted = NULL;
    PH_TRY(read_string(&quoted, p));
    const ph_status status =
        append_part(name, p, json_string_value(quoted), json_string_length(quoted));
    json_decref(quoted);
    return status;
}

/* Appends a key, which may have dots, to `name`. */
static ph_status read_name(dotted_name *name, parser *p)
{
    do {
        PH_TRY(read_name_part(name, p));
    } while (take(p, '.'));
    return PH_OK;
}

/* Gives null for a word that is not an integer. */
static json_t *parse_integer(const char *word)
{
    const char *prefix = word[0] == '0' && word[1] ? strchr("xob", word[1]) : NULL;
    const int base = !prefix ? 10 : *prefix == 'x' ? 16 : *prefix == 'o' ? 8 : 2;
    const char *digits = word + (prefix ? 2 : 0);
    char *end = NULL;
    errno = 0;
    const long long value = strtoll(digits, &end, base);
    return errno == 0 && end != digits && !*end ? json_integer(value) : json_null();
}

static ph_status read_word(json_t **value, parser *p)
{
    char word[64] = "";
    for (size_t size = 0; isalnum((unsigned char)peek(p)) || is_at(p, "_+-.:"); p->next++) {
        if (size == sizeof word - 1)
            return refuse(p, "a value is too long");
        if (peek(p) != '_')
            word[size++] = peek(p);
    }
    const char *unsigned_word = word + (word[0] == '+' || word[0] == '-');
    if (strcmp(word, "true") == 0 || strcmp(word, "false") == 0)
        *value = json_boolean(word[0] == 't');
    else if (isdigit((unsigned char)*unsigned_word) || strcmp(unsigned_word, "inf") == 0 ||
             strcmp(unsigned_word, "nan") == 0)
        *value = parse_integer(word);
    else
        return refuse(p, "a value was expected. A text goes in quotes.");
    return *value ? PH_OK : ph_fail_memory(p->error);
}

static ph_status read_value(json_t **value, parser *p, unsigned depth);

// NOLINTBEGIN(misc-no-recursion): the depth is limited.
static ph_status read_items(json_t *array, parser *p, unsigned depth)
{
    for (skip_blanks(p, true); !take(p, ']'); skip_blanks(p, true)) {
        json_t *item = NULL;
        PH_TRY(read_value(&item, p, depth));
        if (json_array_append_new(array, item) != 0)
            return ph_fail_memory(p->error);
        skip_blanks(p, true);
        if (!take(p, ',') && peek(p) != ']')
            return refuse(p, "a comma or ] was expected");
    }
    return PH_OK;
}

static ph_status read_value(json_t **value, parser *p, unsigned depth)
{
    if (!take(p, '['))
        return is_at(p, "\"'") ? read_string(value, p) : read_word(value, p);
    if (depth == DEEPEST_ARRAY)
        return refuse(p, "arrays are nested too deeply");
    *value = json_array();
    const ph_status status = *value ? read_items(*value, p, depth + 1) : ph_fail_memory(p->error);
    if (status != PH_OK)
        json_decref(*value);
    return status;
}

/* Reads KEY = VALUE within the table `name`. The limit on a name's length bounds the recursion. */
static ph_status read_pair(parser *p, dotted_name name)
{
    PH_TRY(read_name(&name, p));
    if (!take(p, '='))
        return refuse(p, "= was expected after the key");
    if (take(p, '{')) {
        if (take(p, '}'))
            return PH_OK;
        do {
            PH_TRY(read_pair(p, name));
        } while (take(p, ','));
        return take(p, '}') ? PH_OK : refuse(p, "a comma or } was expected");
    }
    if (json_object_get(p->values, name.text))
        return ph_fail(p->error, PH_BAD_INPUT, "%s is set twice", name.text);
    json_t *value = NULL;
    PH_TRY(read_value(&value, p, 0));
    return json_object_set_new(p->values, name.text, value) == 0 ? PH_OK : ph_fail_memory(p->error);
}
// NOLINTEND(misc-no-recursion)

static ph_status read_header(dotted_name *table, parser *p)
{
    *table = (dotted_name){""};
    if (peek(p) == '[')
        return refuse(p, "an array of tables is not supported");
    PH_TRY(read_name(table, p));
    return take(p, ']') ? PH_OK : refuse(p, "] was expected after the table's name");
}

/* In a file whose lines end in CR alone, the first comment would hide all the rest. */
static ph_status check_line_ends(parser *p)
{
    for (const char *each = p->next; each < p->end; each++) {
        if (*each == '\r' && (each + 1 == p->end || each[1] != '\n')) {
            p->next = each;
            return refuse(p, "a line must end in LF or CR LF, and not in CR alone");
        }
    }
    return PH_OK;
}

static ph_status read_lines(parser *p)
{
    dotted_name table = {""};
    PH_TRY(check_line_ends(p));
    for (skip_blanks(p, true); p->next < p->end; skip_blanks(p, true)) {
        PH_TRY(take(p, '[') ? read_header(&table, p) : read_pair(p, table));
        if (!take(p, '\n') && p->next < p->end)
            return refuse(p, "the line should end here. A text goes in quotes, and a comment "
                             "starts with #.");
    }
    return PH_OK;
}

ph_status ph_toml_parse(json_t **values, const char *text, size_t size, ph_error *error)
{
    parser p = {.next = text, .end = text + size, .values = json_object(), .error = error};
    const ph_status status = p.values ? read_lines(&p) : ph_fail_memory(error);
    *values = status == PH_OK ? p.values : NULL;
    if (status == PH_OK)
        return PH_OK;
    size_t line = 1;
    for (const char *each = text; each < p.next; each++)
        line += *each == '\n';
    ph_error_prefix(error, "line %zu: ", line);
    json_decref(p.values);
    return status;
}

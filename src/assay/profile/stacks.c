/* A sample is a line "COMMAND EVENT:", then a line "\tADDRESS SYMBOL (OBJECT)" for each frame,
 * innermost first. Commands, symbols and objects may all hold blanks and brackets. */
#include "assay/profile/stacks.h"

#include "assay/support/alloc.h"
#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

#define HEX_DIGITS "0123456789abcdef"
#define UNKNOWN "[unknown]"
#define KERNEL "[kernel]"
#define LOST_MARK "PERF_RECORD_LOST lost "

enum { LONGEST_NAME = 200, RUST_HASH_DIGITS = 16 };

typedef struct {
    bool is_open;
    size_t depth;
    size_t user_depth;
    size_t functions[AS_DEEPEST_STACK];
} sample;

as_stacks as_stacks_create(void)
{
    return (as_stacks){.tree = as_call_tree_create(), .places = json_object()};
}

void as_stacks_free(as_stacks *stacks)
{
    for (size_t i = 0; i < stacks->function_count; i++) {
        free(stacks->functions[i].name);
        free(stacks->functions[i].object);
    }
    free(stacks->functions);
    as_call_tree_free(stacks->tree);
    json_decref(stacks->places);
    *stacks = (as_stacks){0};
}

static size_t find_function(as_stacks *stacks, const char *name, const char *object)
{
    char *key = as_format("%s/%s", object, name);
    const json_t *known = json_object_get(stacks->places, key);
    const size_t place = known ? (size_t)json_integer_value(known) : stacks->function_count++;
    if (!known) {
        json_object_set_new_nocheck(stacks->places, key, json_integer((json_int_t)place));
        stacks->functions = as_resize(stacks->functions, place + 1, sizeof *stacks->functions);
        stacks->functions[place] =
            (as_function_count){.name = as_copy(name), .object = as_copy(object)};
    }
    free(key);
    return place;
}

/* Cuts between two characters of UTF-8. */
static void shorten(char *name)
{
    if (strlen(name) <= LONGEST_NAME)
        return;
    size_t length = LONGEST_NAME - strlen("...");
    while (length > 0 && (name[length] & 0xc0) == 0x80)
        length--;
    memcpy(name + length, "...", sizeof "...");
}

/* Drops what compilers and linkers append, since that differs between builds of one function. */
static const char *tidy_symbol(char *symbol)
{
    static const char *const suffixes[] = {"@@",     ".llvm.",     ".constprop.", ".isra.",
                                           ".part.", ".lto_priv.", " [clone "};
    for (size_t i = 0; i < PH_LENGTH(suffixes); i++) {
        char *suffix = strstr(symbol, suffixes[i]);
        if (suffix)
            *suffix = '\0';
    }
    const size_t hash_length = strlen("::h") + RUST_HASH_DIGITS;
    char *hash = strlen(symbol) > hash_length ? symbol + strlen(symbol) - hash_length : NULL;
    if (hash && strncmp(hash, "::h", 3) == 0 && strspn(hash + 3, HEX_DIGITS) == RUST_HASH_DIGITS)
        *hash = '\0';
    shorten(symbol);
    return !*symbol || strcmp(symbol, UNKNOWN) == 0 ? AS_NO_SYMBOL : symbol;
}

static const char *tidy_object(char *path)
{
    if (strncmp(path, "/tmp/perf-", strlen("/tmp/perf-")) == 0 && strstr(path, ".map"))
        return "[jit]";
    if (strncmp(path, "[kernel.", strlen("[kernel.")) == 0)
        return KERNEL;
    char *slash = strrchr(path, '/');
    char *name = slash ? slash + 1 : path;
    shorten(name);
    return name;
}

/* Ends the symbol, and returns the object that follows it, or null. */
static char *split_frame(char *symbol)
{
    char *opening = strstr(symbol, " (/");
    if (!opening) {
        for (char *later = symbol; (later = strstr(later, " (")); later++)
            opening = later;
    }
    char *closing = opening ? strrchr(opening, ')') : NULL;
    if (!closing)
        return NULL;
    *opening = *closing = '\0';
    return opening + 2;
}

static void add_frame(as_stacks *stacks, sample *current, char *line)
{
    const char *address = line + strspn(line, " \t");
    char *symbol = line + (address - line) + strspn(address, HEX_DIGITS);
    char *path = symbol > address && *symbol == ' ' ? split_frame(++symbol) : NULL;
    /* A caller outside every object is what the unwinder found once it had lost its way. */
    if (!path || current->depth == AS_DEEPEST_STACK ||
        (current->depth > 0 && strcmp(path, UNKNOWN) == 0))
        return;
    const char *object = tidy_object(path);
    const size_t function = find_function(stacks, tidy_symbol(symbol), object);
    current->user_depth += strcmp(object, KERNEL) != 0;
    const bool repeats = current->depth > 0 && current->functions[current->depth - 1] == function;
    if (!repeats || strcmp(stacks->functions[function].name, AS_NO_SYMBOL) != 0)
        current->functions[current->depth++] = function;
}

/* The C library's frames around main say nothing, and are the first that a deep stack loses.
 * Without them, stacks that reach main all start alike. */
static size_t depth_up_to_main(const as_stacks *stacks, const sample *current)
{
    for (size_t depth = current->depth; depth > 0; depth--) {
        if (strcmp(stacks->functions[current->functions[depth - 1]].name, "main") == 0)
            return depth;
    }
    return current->depth;
}

static void close_sample(as_stacks *stacks, sample *current)
{
    if (!current->is_open)
        return;
    current->is_open = false;
    if (current->depth == 0)
        current->functions[current->depth++] = find_function(stacks, AS_NO_SYMBOL, UNKNOWN);
    as_function_count *innermost = &stacks->functions[current->functions[0]];
    innermost->self_samples++;
    stacks->samples++;
    stacks->shallow_samples += current->user_depth < 2;
    stacks->unnamed_samples += strcmp(innermost->name, AS_NO_SYMBOL) == 0;
    as_call *call = stacks->tree;
    for (size_t i = depth_up_to_main(stacks, current); i-- > 0;) {
        as_function_count *function = &stacks->functions[current->functions[i]];
        function->total_samples += function->last_sample != stacks->samples;
        function->last_sample = stacks->samples;
        call = as_callee(call, function->name);
        call->samples[AS_BASELINE]++;
    }
}

static void open_sample(as_stacks *stacks, sample *current, const char *line)
{
    const char *lost = strstr(line, LOST_MARK);
    const char *event = strstr(line, " cpu-clock:");
    if (lost)
        stacks->lost_samples += strtoul(lost + strlen(LOST_MARK), NULL, 10);
    if (!event || strncmp(line, AS_REPEATER_NAME, strlen(AS_REPEATER_NAME)) == 0)
        return;
    stacks->is_user_only |= event[strlen(" cpu-clock:")] == 'u';
    current->is_open = true;
    current->depth = current->user_depth = 0;
}

void as_stacks_read(as_stacks *stacks, FILE *script)
{
    sample current = {0};
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, script) > 0;) {
        if (line[0] != '\t') {
            close_sample(stacks, &current);
            open_sample(stacks, &current, line);
        } else if (current.is_open) {
            add_frame(stacks, &current, line);
        }
    }
    close_sample(stacks, &current);
    free(line);
}

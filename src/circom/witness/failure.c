#include "circom/witness/failure.h"

#include "circom/witness/symbols.h"

#include <stdarg.h>

typedef struct {
    char text[sizeof(ph_error)];
} sentence;

static PH_PRINTF(2, 3) void append(sentence *s, const char *format, ...)
{
    const size_t length = strlen(s->text);
    va_list values;
    va_start(values, format);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): a false alarm in a file built twice.
    vsnprintf(s->text + length, sizeof s->text - length, format, values);
    va_end(values);
}

typedef struct {
    const ph_failure *failure;
    const ph_module *module;
    sentence path;
} component_search;

/* A signal's name has one part for each component above it, and then its own. */
static ph_status note_component(void *user, const ph_signal_name *symbol, ph_error *error)
{
    component_search *search = user;
    if (symbol->signal == search->failure->first_signal && !search->path.text[0]) {
        const char *end = symbol->name;
        for (unsigned i = 0; i < search->failure->components && *end; i++)
            end = strchrnul(end + 1, '.');
        append(&search->path, "%.*s", (int)(end - symbol->name), symbol->name);
    }
    return ph_symbol_must_match(symbol, search->module, error);
}

static void append_place(sentence *s, const ph_module *module, ph_place place)
{
    char name[PH_MESSAGE_BYTES];
    ph_module_name_template(name, module, place.number);
    append(s, "%s", name);
    if (place.line > 0)
        append(s, ", line %u", place.line);
}

ph_status ph_describe_failure(const ph_failure *failure, const ph_module *module,
                              const char *input_name, const ph_input *symbols, ph_error *error)
{
    static const char *const CAUSES[] = {
        [PH_ASSERTION_FAILED] = "an assertion or a constraint fails",
        [PH_DIVIDED_BY_ZERO] = "\\ or % divides by zero",
        [PH_OUT_OF_BOUNDS] = "an index is far out of range, or else the module is damaged,",
        [PH_STACK_OVERFLOW] = "calls are nested too deeply",
    };
    sentence s = {""};
    append(&s, "%s does not satisfy %s: %s", input_name, module->name, CAUSES[failure->cause]);
    for (unsigned i = 0; i < failure->place_count; i++) {
        append(&s, "%s", i == 0 ? " in " : i == 1 ? ". That is within " : ", within ");
        append_place(&s, module, failure->places[i]);
    }
    component_search search = {failure, module, {""}};
    ph_error cause;
    if (symbols && ph_symbols_visit(symbols, note_component, &search, &cause) != PH_OK)
        append(&s, ". %s", cause.message);
    else if (search.path.text[0])
        append(&s, ". The component is %s", search.path.text);
    return ph_fail(error, PH_INVALID, "%s.", s.text);
}

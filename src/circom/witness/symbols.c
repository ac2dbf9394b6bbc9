#include "circom/witness/symbols.h"

#include "base/text.h"
#include "base/unicode.h"

#include <stdlib.h>

enum { CHUNK_BYTES = 4 * PH_LONGEST_SYMBOL_LINE };

static bool parse_line(ph_signal_name *symbol, char *line)
{
    long long numbers[3];
    for (size_t i = 0; i < PH_LENGTH(numbers); i++) {
        char *end;
        numbers[i] = strtoll(line, &end, 10);
        if (end == line || *end != ',')
            return false;
        line = end + 1;
    }
    *symbol = (ph_signal_name){(uint64_t)numbers[0], numbers[1], line};
    return *line != '\0';
}

static ph_status visit_line(char *line, uint64_t number, ph_symbol_visitor *visitor, void *user,
                            ph_error *error)
{
    size_t length = strlen(line);
    while (length > 0 && strchr(" \t\r", line[length - 1]))
        line[--length] = '\0';
    if (length == 0)
        return PH_OK;
    ph_signal_name symbol;
    if (!parse_line(&symbol, line))
        return ph_fail(error, PH_BAD_INPUT, "line %s is not three numbers and a signal's name",
                       PH_COUNT(number));
    return visitor(user, &symbol, error);
}

static ph_status visit_text(const ph_text_input *text, ph_symbol_visitor *visitor, void *user,
                            ph_error *error)
{
    char chunk[CHUNK_BYTES + 1];
    uint64_t number = 1;
    for (uint64_t done = 0; done < text->size;) {
        const size_t size = ph_min(CHUNK_BYTES, text->size - done);
        PH_TRY(ph_text_read(text, chunk, done, size, error));
        chunk[size] = '\n';
        for (size_t i = 0; i < size; i++) {
            if (chunk[i] == '\r' && chunk[i + 1] != '\n')
                chunk[i] = '\n';
        }
        char *line = chunk;
        for (char *end; line < chunk + size; line = end + 1) {
            end = memchr(line, '\n', (size_t)(chunk + size + 1 - line));
            if (end - line > PH_LONGEST_SYMBOL_LINE)
                return ph_fail(error, PH_BAD_INPUT, "line %s has over %s bytes", PH_COUNT(number),
                               PH_COUNT(PH_LONGEST_SYMBOL_LINE));
            if (end == chunk + size && done + size < text->size)
                break;
            *end = '\0';
            PH_TRY(visit_line(line, number++, visitor, user, error));
        }
        done += (size_t)(line - chunk);
    }
    return PH_OK;
}

ph_status ph_symbols_visit(const ph_input *file, ph_symbol_visitor *visitor, void *user,
                           ph_error *error)
{
    ph_text_input text;
    PH_TRY(ph_text_open(&text, file, error));
    const ph_status status = visit_text(&text, visitor, user, error);
    ph_text_close(&text);
    if (status != PH_OK)
        ph_error_prefix(error, "%s cannot be used: ", file->name);
    return status;
}

ph_status ph_symbol_must_match(const ph_signal_name *symbol, const ph_module *module,
                               ph_error *error)
{
    if (symbol->wire < 0 ||
        (symbol->wire < module->wire_count &&
         ph_load_u32(module->wire_signals + 4 * symbol->wire) == symbol->signal))
        return PH_OK;
    return ph_fail(error, PH_BAD_INPUT, "it is of another circuit than %s", module->name);
}

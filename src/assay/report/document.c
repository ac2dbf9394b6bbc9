#include "assay/report/document.h"

#include "assay/support/alloc.h"
#include "base/json.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

as_block *as_add_block(as_document *document, as_block_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = as_format_list(format, arguments);
    va_end(arguments);
    ph_make_printable(text);
    document->blocks = as_resize(document->blocks, document->count + 1, sizeof(as_block));
    as_block *block = &document->blocks[document->count++];
    *block = (as_block){.kind = kind,
                        .depth = document->depth,
                        .section = document->section,
                        .text = text,
                        .has_code = strchr(format, '`') != NULL};
    return block;
}

void as_add_plots(as_document *document, as_drawing *draw, const as_case *c,
                  const as_verdict *verdict)
{
    as_block *block = as_add_block(document, AS_PLOTS, "%s", "");
    block->draw = draw;
    block->c = c;
    block->verdict = verdict;
}

void as_add_cells(as_document *document, const char *const *cells, size_t count)
{
    if (document->count == 0 || document->blocks[document->count - 1].kind != AS_TABLE)
        as_add_block(document, AS_TABLE, "%s", "")->rows = json_array();
    json_t *row = json_array();
    for (size_t i = 0; i < count; i++) {
        char *text = as_copy(cells[i] ? cells[i] : "");
        ph_make_printable(text);
        json_array_append_new(row, ph_json_text(text));
        free(text);
    }
    json_array_append_new(document->blocks[document->count - 1].rows, row);
}

void as_append_document(as_document *document, as_document *rest)
{
    document->blocks = as_resize(document->blocks, document->count + rest->count, sizeof(as_block));
    for (size_t i = 0; i < rest->count; i++)
        document->blocks[document->count++] = rest->blocks[i];
    free(rest->blocks);
    *rest = (as_document){0};
}

as_text_part as_next_text_part(const char **text, bool has_code)
{
    const char *start = *text;
    const char *opening = has_code ? strchr(start, '`') : NULL;
    const char *closing = opening && opening[1] != '`' ? strchr(opening + 1, '`') : NULL;
    if (closing && opening == start) {
        *text = closing + 1;
        return (as_text_part){start + 1, (int)(closing - start - 1), true};
    }
    *text = closing ? opening : start + strlen(start);
    return (as_text_part){start, (int)(*text - start), false};
}

void as_document_free(as_document *document)
{
    for (size_t i = 0; i < document->count; i++) {
        free(document->blocks[i].text);
        json_decref(document->blocks[i].rows);
    }
    free(document->blocks);
    *document = (as_document){0};
}

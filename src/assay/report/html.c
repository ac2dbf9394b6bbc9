#include "assay/report/html.h"

#include <string.h>

/* The page needs nothing from elsewhere, and its policy forbids fetching or running anything. */
static const char HEAD[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<title>assay report</title>\n<style>\n"
    ":root{color-scheme:light dark;--line:#8885;--arm0:#4c78c8;--arm1:#e08a1e}\n"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:64rem;margin:2rem auto;padding:0 1rem}\n"
    "h1{font-size:1.4rem;margin-top:2.5rem;padding-left:.7rem;border-left:.4rem solid #d33}\n"
    "h1.accept{border-color:#2a4}h1.unproven{border-color:#da0}h2{font-size:1.05rem;margin-top:"
    "2rem}\n"
    "p{margin:.4rem 0}\n"
    "h1,p,td{overflow-wrap:break-word}pre{white-space:pre-wrap;background:#8882;padding:.7rem}\n"
    "table{border-collapse:collapse;display:block;overflow-x:auto;margin:1rem 0;"
    "font-variant-numeric:tabular-nums}\n"
    "td,th{text-align:left;padding:.2rem 1.2rem .2rem 0;border-bottom:1px solid var(--line)}\n"
    ".plots{display:flex;flex-wrap:wrap;gap:1rem}figure{margin:0;width:31rem;max-width:100%}\n"
    "figure.wide{width:100%}figure p{font-size:.85rem;opacity:.75}a{color:inherit}\n"
    "code{background:#8882;padding:0 .2em}\n"
    "figcaption{font-weight:600}svg{width:100%;font-size:12px}text{fill:currentColor}\n"
    ".grid{stroke:var(--line)}.guide{stroke:currentColor;stroke-dasharray:4}\n"
    ".arm0{color:var(--arm0)}.arm1{color:var(--arm1)}.arm2{color:#3a9d5d}.arm3{color:#c2549d}\n"
    "circle{fill:currentColor;opacity:.75}polyline{fill:none;stroke:currentColor;stroke-width:2}\n"
    "</style>\n";

static void print_escaped(FILE *out, const char *text, size_t length)
{
    for (const char *end = text + length; text < end; text++) {
        if (*text == '<' || *text == '>' || *text == '&')
            fputs(*text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;", out);
        else if (strchr("\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
}

void as_print_html_text(FILE *out, const char *text)
{
    print_escaped(out, text, strlen(text));
}

void as_end_figure(FILE *out, const char *how_to_read)
{
    fputs("</svg><p>", out);
    as_print_html_text(out, how_to_read);
    fputs("</p></figure>\n", out);
}

static void print_text(FILE *out, const char *tag, const as_block *block)
{
    fprintf(out, "<%s", tag);
    if (block->kind == AS_VERDICT && block->section > 0)
        fprintf(out, " id=\"case-%zu\"", block->section);
    fputc('>', out);
    for (const char *rest = block->text; *rest;) {
        const as_text_part part = as_next_text_part(&rest, block->has_code);
        fputs(part.is_code ? "<code>" : "", out);
        print_escaped(out, part.start, (size_t)part.length);
        fputs(part.is_code ? "</code>" : "", out);
    }
    fprintf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

static void print_table(FILE *out, const json_t *rows, bool is_index)
{
    fputs("<table>\n", out);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        fputs("<tr>", out);
        for (size_t j = 0; as_list_text(json_array_get(rows, i), j); j++) {
            const bool is_link = is_index && i > 0 && j == 0;
            fputs(i == 0 ? "<th>" : "<td>", out);
            if (is_link)
                fprintf(out, "<a href=\"#case-%zu\">", i);
            as_print_html_text(out, as_list_text(json_array_get(rows, i), j));
            fputs(i == 0 ? "</th>" : is_link ? "</a></td>" : "</td>", out);
        }
        fputs("</tr>\n", out);
    }
    fputs("</table>", out);
}

static void print_plots(FILE *out, const as_block *block)
{
    fputs("<div class=\"plots\">\n", out);
    block->draw(out, block->c, block->verdict);
    fputs("</div>", out);
}

void as_render_html(FILE *out, const as_document *document)
{
    static const char *const verdict_tags[AS_DECISION_COUNT] = {"h1 class=\"accept\"", "h1", "h1",
                                                                "h1 class=\"unproven\""};
    static const char *const tags[] = {
        [AS_HEADING] = "h2", [AS_TEXT] = "p", [AS_CAVEAT] = "p", [AS_COMMAND] = "pre"};
    fputs(HEAD, out);
    for (size_t i = 0; i < document->count; i++) {
        const as_block *block = &document->blocks[i];
        if (block->rows)
            print_table(out, block->rows, block->kind == AS_INDEX);
        else if (block->kind == AS_PLOTS)
            print_plots(out, block);
        else
            print_text(
                out, block->kind == AS_VERDICT ? verdict_tags[block->decision] : tags[block->kind],
                block);
        fputc('\n', out);
    }
    fputs("</html>\n", out);
}

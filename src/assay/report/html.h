/* What the HTML page and its plots share. */
#ifndef AS_REPORT_HTML_H
#define AS_REPORT_HTML_H

#include "assay/report/document.h"

void as_print_html_text(FILE *out, const char *text);

/* Closes the <svg> and the <figure>, with a line between them that says how to read the plot. */
void as_end_figure(FILE *out, const char *how_to_read);

#endif

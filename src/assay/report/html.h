/* What the HTML page and its plots share. */
#ifndef AS_REPORT_HTML_H
#define AS_REPORT_HTML_H

#include "assay/report/document.h"

void as_print_html_text(FILE *out, const char *text);

/* Inline SVG: the samples, the interval, memory over time and the sweep, where there are any. */
void as_print_plots(FILE *out, const as_case *c, const as_verdict *verdict);

#endif

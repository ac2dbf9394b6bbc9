/* What the HTML page and its plots share. */
#ifndef AS_REPORT_HTML_H
#define AS_REPORT_HTML_H

#include "assay/report/document.h"

void as_print_html_text(FILE *out, const char *text);

#endif

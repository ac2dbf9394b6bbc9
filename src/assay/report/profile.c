#include "assay/report/compose.h"

void as_add_profile_summary(as_document *document, const as_case *c)
{
    (void)document;
    (void)c;
}

void as_add_profile_details(as_document *document, const as_case *c)
{
    (void)document;
    (void)c;
}

#include "assay/report/compose.h"

void as_add_device_notes(as_document *document, const as_case *c)
{
    (void)document;
    (void)c;
}

#include "base/declassify.h"

void ph_declassify(void *bytes, size_t size)
{
    (void)bytes, (void)size;
}

#include "assay/measure/device.h"

ph_status as_declare_device(as_case *c, ph_error *error)
{
    (void)c, (void)error;
    return PH_OK;
}

as_device_watch *as_watch_device(pid_t launcher)
{
    (void)launcher;
    return NULL;
}

void as_end_device_watch(as_device_watch *watch, as_case *c, double *values)
{
    (void)watch, (void)c, (void)values;
}

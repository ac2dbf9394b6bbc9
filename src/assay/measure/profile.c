#include "assay/measure/profile.h"

ph_status as_take_profile(as_sampler *sampler, as_arm_id arm, ph_error *error)
{
    (void)sampler, (void)arm, (void)error;
    return PH_OK;
}

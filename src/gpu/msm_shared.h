/* The sums of several witnesses over one set of points, on a device. */
#ifndef PH_GPU_MSM_SHARED_H
#define PH_GPU_MSM_SHARED_H

#include "gpu/key_points.h"

/* As in ph_backend_ops. Each point is uploaded at most once for every 64 witnesses. It takes no
 * host memory but the pinned buffers. */
ph_status ph_device_msm_shared(ph_device *device, ph_point *sums, const ph_shared_input *input,
                               const ph_caching *caching, ph_job *job);

#endif

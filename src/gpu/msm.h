/* An MSM on a device, a chunk of points at a time. */
#ifndef PH_GPU_MSM_H
#define PH_GPU_MSM_H

#include "gpu/key_points.h"

/* As in ph_backend_ops. A part's vector may be on the device, as a ph_device_buffer. */
ph_status ph_device_msm(ph_device *device, ph_point *sum, const ph_msm_part *parts,
                        size_t part_count, const ph_caching *caching, ph_job *job);

/* The working memory that ph_device_msm takes on the device. */
uint64_t ph_device_msm_bytes(const ph_device_limits *limits, const ph_group *group, uint64_t count);

#endif

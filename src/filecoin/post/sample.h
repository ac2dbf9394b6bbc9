/* Made-up PoSt requests. Their sectors all differ, and they open the true challenges. */
#ifndef PH_FILECOIN_POST_SAMPLE_H
#define PH_FILECOIN_POST_SAMPLE_H

#include "filecoin/common/sample.h"
#include "filecoin/post/post.h"

/* The first `sector_count` sectors of the sample. Free them with ph_post_free. */
ph_status ph_post_make_up(ph_post **out, const ph_sample_order *order, size_t sector_count,
                          ph_job *job);

/* A full partition, in the version that mainnet uses. */
ph_sample_writer ph_post_write_sample;

#endif

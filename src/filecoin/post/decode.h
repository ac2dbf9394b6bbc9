/* Decodes a PoSt request, and checks that it opens the challenged nodes. */
#ifndef PH_FILECOIN_POST_DECODE_H
#define PH_FILECOIN_POST_DECODE_H

#include "filecoin/post/post.h"

/* The `decode` of both kinds. No path is hashed here. */
ph_status ph_post_decode(ph_vanilla *vanilla, const ph_filecoin_request *request, ph_job *job);

#endif

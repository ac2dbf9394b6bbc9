/* What WindowPoSt and WinningPoSt open, and which nodes the network challenges. */
#ifndef PH_FILECOIN_POST_POST_H
#define PH_FILECOIN_POST_POST_H

#include "filecoin/common/path.h"
#include "filecoin/common/request.h"

enum { PH_WINDOW_CHALLENGES = 10, PH_WINNING_CHALLENGES = 66 };

/* The values of registered_proof for 2 KiB. Go calls the last one V1_1. */
enum { PH_WINNING_V1 = 0, PH_WINDOW_V1 = 5, PH_WINDOW_V1_2 = 10 };

/* The circuit repeats one part, which checks a comm_r and some paths. In WindowPoSt a copy is a
 * sector. WinningPoSt has only one sector, and a copy for each of its paths. */
typedef struct {
    unsigned sectors;    /* In a full partition. */
    unsigned challenges; /* Of each sector. */
    unsigned paths_per_copy;
} ph_post_shape;

ph_post_shape ph_post_shape_of(const ph_filecoin_kind *kind, const ph_sector *sector);

/* How many copies so many sectors fill. */
static inline uint64_t ph_post_copies(ph_post_shape shape, uint64_t sectors)
{
    return sectors * shape.challenges / shape.paths_per_copy;
}

/* Values are plain. */
typedef struct {
    uint64_t number;
    ph_scalar comm_r;
    ph_scalar comm_c;
    ph_scalar comm_r_last;
} ph_post_sector;

typedef struct {
    size_t sector_count; /* At least 1. A short partition's last sector also fills the rest. */
    ph_buffer sectors;   /* Of ph_post_sector, in ascending order. */
    ph_buffer paths;     /* Of ph_merkle_proof: each sector's challenges in turn. */
} ph_post;

/* Makes room for so many sectors, all zero. */
ph_status ph_post_create(ph_post **out, ph_post_shape shape, size_t sector_count, ph_error *error);
void ph_post_free(void *post);

/* The most resident memory of one. */
uint64_t ph_post_bytes(ph_post_shape shape);

/* The node that is challenge `challenge` of the sector at `position` in the request. The request
 * has a valid type and its randomness. */
uint64_t ph_post_challenged_node(const ph_filecoin_request *request, const ph_sector *size,
                                 size_t position, uint64_t sector_number, unsigned challenge);

#endif

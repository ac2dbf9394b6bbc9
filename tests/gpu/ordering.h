/* Finds missing waits between a device's streams, whatever order the commands really ran in. It
 * keeps a vector clock for each stream, event and buffer, and one for the host. */
#ifndef PH_TESTS_GPU_ORDERING_H
#define PH_TESTS_GPU_ORDERING_H

#include "gpu/driver.h"

enum { ORDER_STREAMS = 8 };

/* For each stream, how many of its commands are known to have ended. */
typedef struct {
    uint64_t ended[ORDER_STREAMS];
} order_clock;

/* For each stream, its last command that wrote a buffer, and its last that used it at all. */
typedef struct {
    order_clock written;
    order_clock used;
} order_history;

/* Makes `clock` wait for all that `other` knows of. */
void order_join(order_clock *clock, const order_clock *other);
bool order_covers(const order_clock *clock, const order_clock *other);

/* Advances a stream's clock to a new command, which follows all that the host has waited for. */
void order_start(order_clock *clock, unsigned stream, const order_clock *host);

/* Records that the stream's latest command uses a buffer. Returns false if it could overlap an
 * earlier use, and either of the two writes. */
bool order_use(order_history *buffer, const order_clock *clock, unsigned stream, bool is_writing);

/* Whether a kernel may write one of its buffers, going by `const` in its source. */
bool order_kernel_writes(unsigned program, ph_kernel_id kernel, unsigned buffer);

#endif

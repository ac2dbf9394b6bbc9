#include "ordering.h"

#include <stdio.h>
#include <string.h>

void order_join(order_clock *clock, const order_clock *other)
{
    for (size_t i = 0; i < ORDER_STREAMS; i++)
        clock->ended[i] = ph_max(clock->ended[i], other->ended[i]);
}

bool order_covers(const order_clock *clock, const order_clock *other)
{
    for (size_t i = 0; i < ORDER_STREAMS; i++) {
        if (clock->ended[i] < other->ended[i])
            return false;
    }
    return true;
}

void order_start(order_clock *clock, unsigned stream, const order_clock *host)
{
    order_join(clock, host);
    clock->ended[stream]++;
}

bool order_use(order_history *buffer, const order_clock *clock, unsigned stream, bool is_writing)
{
    const bool is_ordered = order_covers(clock, is_writing ? &buffer->used : &buffer->written);
    buffer->used.ended[stream] = clock->ended[stream];
    if (is_writing)
        buffer->written.ended[stream] = clock->ended[stream];
    return is_ordered;
}

bool order_kernel_writes(unsigned program, ph_kernel_id kernel, unsigned buffer)
{
    static const char READ_ONLY[] = "IN_GLOBAL const";
    char heading[64];
    snprintf(heading, sizeof heading, "KERNEL %s(", PH_KERNELS[kernel].name);
    const char *parameter = strstr(ph_opencl_programs[program], heading);
    for (unsigned i = 0; i <= buffer; i++)
        parameter = strstr(parameter + 1, "IN_GLOBAL");
    return strncmp(parameter, READ_ONLY, strlen(READ_ONLY)) != 0;
}

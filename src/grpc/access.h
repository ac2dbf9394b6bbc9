/* Who may connect. Curio sends no token, so only the socket's mode or the peer's address decides.
 */
#ifndef PH_GRPC_ACCESS_H
#define PH_GRPC_ACCESS_H

#include "net/networks.h"

typedef struct {
    ph_endpoint address; /* To listen on. */
    ph_networks allowed; /* If there are none, whoever can reach the address may connect. */
} ph_grpc_access;

/* Reads --grpc and --grpc-allow, which may be null. It refuses an address that is neither a Unix
 * socket nor loopback, unless there is a list. It opens no socket. */
ph_status ph_grpc_access_parse(ph_grpc_access *access, const char *address, const char *allow,
                               ph_error *error);

static inline bool ph_grpc_admits(const ph_grpc_access *access, const ph_endpoint *peer)
{
    return access->allowed.count == 0 || ph_networks_contain(&access->allowed, peer);
}

#endif

/* A list of IP networks, such as "10.0.0.0/8, 192.0.2.7, fd00::/8". */
#ifndef PH_NET_NETWORKS_H
#define PH_NET_NETWORKS_H

#include "net/address.h"

#include <netinet/in.h>

enum { PH_MOST_NETWORKS = 64 };

/* An IPv4 network is held in its IPv6-mapped form. */
typedef struct {
    struct in6_addr prefix;
    unsigned bits;
} ph_network;

typedef struct {
    ph_network items[PH_MOST_NETWORKS];
    unsigned count;
} ph_networks;

/* Commas or spaces separate the networks, and there must be at least one. Names are not taken. */
ph_status ph_networks_parse(ph_networks *networks, const char *text, ph_error *error);

/* An IPv4 peer is only in IPv4 networks, even if it came to an IPv6 socket. */
bool ph_networks_contain(const ph_networks *networks, const ph_endpoint *peer);

#endif

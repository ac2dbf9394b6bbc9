#include "net/networks.h"

#include "base/quantity.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

enum { IPV4_BITS = 32, IPV6_BITS = 128 };

static struct in6_addr map_ipv4(struct in_addr ipv4)
{
    struct in6_addr mapped = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(&mapped.s6_addr[12], &ipv4, sizeof ipv4);
    return mapped;
}

static struct in6_addr keep_bits(struct in6_addr address, unsigned bits)
{
    for (unsigned i = bits; i < IPV6_BITS; i++)
        address.s6_addr[i / 8] &= (uint8_t)~(0x80U >> i % 8);
    return address;
}

static bool has_member(const ph_network *network, struct in6_addr address)
{
    const struct in6_addr prefix = keep_bits(address, network->bits);
    return memcmp(&prefix, &network->prefix, sizeof prefix) == 0 &&
           IN6_IS_ADDR_V4MAPPED(&address) == IN6_IS_ADDR_V4MAPPED(&network->prefix);
}

static bool read_network(ph_network *network, char *text)
{
    const char *host = strsep(&text, "/");
    struct in_addr ipv4;
    const bool is_ipv4 = inet_pton(AF_INET, host, &ipv4) == 1;
    if (is_ipv4)
        network->prefix = map_ipv4(ipv4);
    else if (inet_pton(AF_INET6, host, &network->prefix) != 1)
        return false;
    const unsigned most = is_ipv4 ? IPV4_BITS : IPV6_BITS;
    uint64_t bits = most;
    if (text && (!ph_parse_count(&bits, text) || bits > most))
        return false;
    network->bits = (unsigned)bits + IPV6_BITS - most;
    return true;
}

static ph_status parse_network(ph_network *network, const char *text, int length, ph_error *error)
{
    char copy[INET6_ADDRSTRLEN + sizeof "/128"];
    if (snprintf(copy, sizeof copy, "%.*s", length, text) >= (int)sizeof copy ||
        !read_network(network, copy))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "\"%.*s\" is not a network such as 10.0.0.0/8, 192.0.2.7 or fd00::/8",
                       length, text);
    if (!has_member(network, network->prefix))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "%.*s has bits set after its prefix. Clear them to mean the network, or "
                       "leave out the length to mean one host.",
                       length, text);
    return PH_OK;
}

ph_status ph_networks_parse(ph_networks *networks, const char *text, ph_error *error)
{
    static const char SEPARATORS[] = ", ";
    networks->count = 0;
    for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
        if (networks->count == PH_MOST_NETWORKS)
            return ph_fail(error, PH_BAD_ARGUMENT, "there may be at most %d networks",
                           PH_MOST_NETWORKS);
        const size_t length = strcspn(text, SEPARATORS);
        PH_TRY(parse_network(&networks->items[networks->count++], text, (int)length, error));
        text += length;
    }
    return networks->count ? PH_OK : ph_fail(error, PH_BAD_ARGUMENT, "the list is empty");
}

bool ph_networks_contain(const ph_networks *networks, const ph_endpoint *peer)
{
    struct in6_addr address;
    if (peer->socket.ss_family == AF_INET)
        address = map_ipv4(((const struct sockaddr_in *)&peer->socket)->sin_addr);
    else if (peer->socket.ss_family == AF_INET6)
        address = ((const struct sockaddr_in6 *)&peer->socket)->sin6_addr;
    else
        return false;
    for (unsigned i = 0; i < networks->count; i++) {
        if (has_member(&networks->items[i], address))
            return true;
    }
    return false;
}

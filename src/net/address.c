#include "net/address.h"

#include "base/quantity.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>

typedef struct {
    char host[256];
    const char *port; /* Null if there is none. */
} authority_parts;

static bool split_authority(authority_parts *parts, const char *text)
{
    const bool is_bracketed = *text == '[';
    const char *host = text + is_bracketed;
    const size_t length = strcspn(host, is_bracketed ? "]" : ":");
    if (length == 0 || length >= sizeof parts->host || (is_bracketed && !host[length]))
        return false;
    *parts = (authority_parts){0};
    memcpy(parts->host, host, length);
    const char *rest = host + length + is_bracketed;
    if (!*rest)
        return true;
    uint64_t port = 0;
    parts->port = rest + 1;
    return *rest == ':' && ph_parse_count(&port, parts->port) && port <= UINT16_MAX;
}

static bool is_loopback_ip(const char *host)
{
    struct in_addr ipv4;
    struct in6_addr ipv6;
    if (inet_pton(AF_INET, host, &ipv4) == 1)
        return ntohl(ipv4.s_addr) >> 24 == IN_LOOPBACKNET;
    return inet_pton(AF_INET6, host, &ipv6) == 1 &&
           (IN6_IS_ADDR_LOOPBACK(&ipv6) ||
            (IN6_IS_ADDR_V4MAPPED(&ipv6) && ipv6.s6_addr[12] == IN_LOOPBACKNET));
}

bool ph_names_loopback(const char *authority)
{
    authority_parts parts;
    return split_authority(&parts, authority) &&
           (strcasecmp(parts.host, "localhost") == 0 || is_loopback_ip(parts.host));
}

void ph_endpoint_set_text(ph_endpoint *address)
{
    char host[INET6_ADDRSTRLEN + 20] = "", port[8] = "";
    getnameinfo((const struct sockaddr *)&address->socket, address->size, host, sizeof host, port,
                sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(address->text, sizeof address->text, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host,
             port);
}

static ph_status refuse_form(const char *text, const char *usage, ph_error *error)
{
    return ph_fail(error, PH_BAD_ARGUMENT, "%s, not \"%s\"", usage, text);
}

ph_status ph_resolve_tcp(ph_endpoint *address, const char *text, const char *usage, ph_error *error)
{
    authority_parts parts;
    if (!split_authority(&parts, text) || !parts.port)
        return refuse_form(text, usage, error);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    const int result = getaddrinfo(parts.host, parts.port, &hints, &found);
    if (result != 0 || !found)
        return ph_fail(error, PH_BAD_ARGUMENT, "cannot listen on %s: %s", text,
                       gai_strerror(result));
    /* If the name has both kinds of address, take IPv4: every client tries it, and only some try
     * IPv6. */
    const struct addrinfo *choice = found;
    while (choice && choice->ai_family != AF_INET)
        choice = choice->ai_next;
    choice = choice ? choice : found;
    *address = (ph_endpoint){.size = choice->ai_addrlen};
    memcpy(&address->socket, choice->ai_addr, choice->ai_addrlen);
    freeaddrinfo(found);
    ph_endpoint_set_text(address);
    return PH_OK;
}

ph_status ph_resolve(ph_endpoint *address, const char *text, const char *usage, ph_error *error)
{
    static const char SCHEME[] = "unix:";
    if (strncmp(text, SCHEME, strlen(SCHEME)) != 0)
        return ph_resolve_tcp(address, text, usage, error);
    const char *path = text + strlen(SCHEME);
    const bool has_slashes = strncmp(path, "//", 2) == 0;
    path += has_slashes ? 2 : 0;
    if (!*path || (has_slashes && *path != '/'))
        return refuse_form(text, usage, error);
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof name.sun_path)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "the path of a socket may have %zu bytes, and %s has %zu",
                       sizeof name.sun_path - 1, path, strlen(path));
    memcpy(name.sun_path, path, strlen(path));
    *address = (ph_endpoint){.size = sizeof name};
    memcpy(&address->socket, &name, sizeof name);
    snprintf(address->text, sizeof address->text, "%s%s%s", SCHEME, *path == '/' ? "//" : "",
             name.sun_path);
    return PH_OK;
}

const char *ph_endpoint_path(const ph_endpoint *address)
{
    const struct sockaddr_un *name = (const struct sockaddr_un *)&address->socket;
    return name->sun_family == AF_UNIX ? name->sun_path : NULL;
}

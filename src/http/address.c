#include "http/address.h"

#include "base/quantity.h"
#include "base/secret.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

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

static void set_address_text(ph_listener *listener, const struct sockaddr *address, socklen_t size)
{
    char host[INET6_ADDRSTRLEN + 20] = "", port[8] = "";
    getnameinfo(address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(listener->address, sizeof listener->address, strchr(host, ':') ? "[%s]:%s" : "%s:%s",
             host, port);
}

static ph_status bind_to(ph_listener *listener, const struct addrinfo *choice, bool has_token,
                         ph_error *error)
{
    set_address_text(listener, choice->ai_addr, choice->ai_addrlen);
    if (!has_token && !ph_names_loopback(listener->address))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "%s is not a loopback address, so the service needs a token. Give "
                       "--token-file, or set " PH_TOKEN_VARIABLE ".",
                       listener->address);
    listener->socket = socket(choice->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    if (listener->socket < 0 ||
        setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener->socket, choice->ai_addr, choice->ai_addrlen) != 0 ||
        listen(listener->socket, SOMAXCONN) != 0 ||
        getsockname(listener->socket, (struct sockaddr *)&bound, &size) != 0)
        return ph_fail_system(error, errno, "listen on", listener->address);
    set_address_text(listener, (struct sockaddr *)&bound, size);
    return PH_OK;
}

ph_status ph_listen(ph_listener *listener, const char *address, bool has_token, ph_error *error)
{
    *listener = (ph_listener){.socket = -1};
    authority_parts parts;
    if (!split_authority(&parts, address) || !parts.port)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "--listen takes HOST:PORT, such as 127.0.0.1:8716 or [::1]:8716, not \"%s\"",
                       address);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    const int result = getaddrinfo(parts.host, parts.port, &hints, &found);
    if (result != 0 || !found)
        return ph_fail(error, PH_BAD_ARGUMENT, "cannot listen on %s: %s", address,
                       gai_strerror(result));
    /* If the name has both kinds of address, take IPv4: every client tries it, and only some try
     * IPv6. */
    const struct addrinfo *choice = found;
    while (choice && choice->ai_family != AF_INET)
        choice = choice->ai_next;
    const ph_status status = bind_to(listener, choice ? choice : found, has_token, error);
    freeaddrinfo(found);
    if (status != PH_OK)
        ph_listener_close(listener);
    return status;
}

void ph_listener_close(ph_listener *listener)
{
    if (listener->socket >= 0)
        close(listener->socket);
    listener->socket = -1;
}

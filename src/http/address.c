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

static bool split(authority_parts *parts, const char *text)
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

static bool is_loopback_number(const char *host)
{
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, host, &four) == 1)
        return ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
    return inet_pton(AF_INET6, host, &six) == 1 &&
           (IN6_IS_ADDR_LOOPBACK(&six) ||
            (IN6_IS_ADDR_V4MAPPED(&six) && six.s6_addr[12] == IN_LOOPBACKNET));
}

bool ph_names_loopback(const char *authority)
{
    authority_parts parts;
    return split(&parts, authority) &&
           (strcasecmp(parts.host, "localhost") == 0 || is_loopback_number(parts.host));
}

static void describe(ph_listener *listener, const struct sockaddr *address, socklen_t size)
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
    describe(listener, choice->ai_addr, choice->ai_addrlen);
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
    describe(listener, (struct sockaddr *)&bound, size);
    return PH_OK;
}

ph_status ph_listen(ph_listener *listener, const char *address, bool has_token, ph_error *error)
{
    *listener = (ph_listener){.socket = -1};
    authority_parts parts;
    if (!split(&parts, address) || !parts.port)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "--listen takes HOST:PORT, such as 127.0.0.1:8716 or [::1]:8716, not \"%s\"",
                       address);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    const int result = getaddrinfo(parts.host, parts.port, &hints, &found);
    if (result != 0 || !found)
        return ph_fail(error, PH_BAD_ARGUMENT, "cannot listen on %s: %s", address,
                       gai_strerror(result));
    /* Clients of a name with both kinds of address all try IPv4, and only some try IPv6. */
    const struct addrinfo *choice = found;
    while (choice && choice->ai_family != AF_INET)
        choice = choice->ai_next;
    const ph_status status = bind_to(listener, choice ? choice : found, has_token, error);
    freeaddrinfo(found);
    return status;
}

void ph_listener_close(ph_listener *listener)
{
    if (listener->socket >= 0)
        close(listener->socket);
    listener->socket = -1;
}

/* Addresses written as HOST:PORT, with an IPv6 host in brackets, or as unix:///PATH. */
#ifndef PH_NET_ADDRESS_H
#define PH_NET_ADDRESS_H

#include "base/status.h"

#include <stdbool.h>
#include <sys/socket.h>

typedef struct {
    struct sockaddr_storage socket;
    socklen_t size;
    char text[128]; /* With the host as a number. */
} ph_endpoint;

/* Finds the address of HOST:PORT. `usage` starts the message for a text of another form. */
ph_status ph_resolve_tcp(ph_endpoint *address, const char *text, const char *usage,
                         ph_error *error);

/* The same, but it also takes unix:///ABSOLUTE/PATH and unix:PATH, as gRPC's clients do. */
ph_status ph_resolve(ph_endpoint *address, const char *text, const char *usage, ph_error *error);

/* Sets the text of an IP address from its other fields. */
void ph_endpoint_set_text(ph_endpoint *address);

/* The path of a Unix socket, or null for any other address. */
const char *ph_endpoint_path(const ph_endpoint *address);

/* Whether HOST or HOST:PORT is localhost or a loopback address. It makes no DNS query. */
bool ph_names_loopback(const char *authority);

#endif

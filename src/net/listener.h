/* A socket that listens. */
#ifndef PH_NET_LISTENER_H
#define PH_NET_LISTENER_H

#include "net/address.h"

#include <sys/stat.h>

typedef struct {
    int socket;          /* Non-blocking. It is -1 once closed, or after a failure. */
    ph_endpoint address; /* As bound, so port 0 has become the real port. */
    struct stat file;    /* A Unix socket's, or all zero. */
} ph_listener;

/* A Unix socket gets mode 0660, and its folders are created. It replaces a socket that nobody
 * listens on, and no other file. */
ph_status ph_listen(ph_listener *listener, const ph_endpoint *address, ph_error *error);

/* Removes a Unix socket's file, unless that has been replaced. */
void ph_listener_close(ph_listener *listener);

#endif

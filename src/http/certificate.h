/* The certificate that TLS handshakes present. GnuTLS's callback takes no data of its caller's, so
 * there is one for the whole process. Any thread may call these. */
#ifndef PH_HTTP_CERTIFICATE_H
#define PH_HTTP_CERTIFICATE_H

#include "base/status.h"

#include <gnutls/abstract.h>

/* Reads a PEM chain and its key, for all later handshakes. If either is bad, or they do not match,
 * the earlier ones stay. */
ph_status ph_certificate_load(const char *chain_path, const char *key_path, ph_error *error);
void ph_certificate_unload(void);

/* Gives each session a copy of its own, which a later load does not affect. */
gnutls_certificate_retrieve_function3 ph_certificate_retrieve;

#endif

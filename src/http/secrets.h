/* The service's tokens and its TLS certificate, which can be replaced while it runs. */
#ifndef PH_HTTP_SECRETS_H
#define PH_HTTP_SECRETS_H

#include "http/access.h"

/* Each is a path, or null. The last two are PEM files, and are both given or neither. */
typedef struct {
    const char *token;
    const char *read_token;
    const char *certificate;
    const char *private_key;
} ph_secret_files;

typedef struct ph_secrets ph_secrets;

/* `token` is the one that the caller read from its file or the environment, or null. This reads the
 * other files, and borrows their paths. */
ph_status ph_secrets_create(ph_secrets **out, const ph_secret_files *files, const char *token,
                            ph_error *error);
/* Accepts null. */
void ph_secrets_destroy(ph_secrets *secrets);

/* Reads each token and the certificate again, and logs what became of each. One whose file is bad
 * stays as it was. Returns false if there are no files. Only one thread may call it. */
bool ph_secrets_reload(ph_secrets *secrets);

/* Any thread may call these. */
ph_access ph_secrets_access(ph_secrets *secrets);
bool ph_secrets_have_certificate(const ph_secrets *secrets);

#endif

#include "farm/credentials.h"

#include "base/secret.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

typedef struct {
    const char *name;
    const char *prefix;
    size_t shortest;
} part;

static const part user_jwt = {"user JWT", "eyJ", 100}; /* {" in base64. */
static const part user_seed = {"user seed", "SU", 58};

/* Gives a copy of the first word that can be that part, to free. */
static ph_status find_part(char **out, char *text, const part *wanted, const char *path,
                           ph_error *error)
{
    for (const char *word; (word = strsep(&text, BLANKS));) {
        if (strncmp(word, wanted->prefix, strlen(wanted->prefix)) == 0 &&
            strlen(word) >= wanted->shortest) {
            *out = strdup(word);
            return *out ? PH_OK : ph_fail_memory(error);
        }
    }
    return ph_fail(error, PH_BAD_INPUT, "%s has no %s, so it is not a NATS credentials file", path,
                   wanted->name);
}

/* On failure it sets `message`, which libnats frees. */
static natsStatus read_part(char **out, char **message, const part *wanted, const char *path)
{
    ph_error error = {0};
    ph_buffer text = {0};
    ph_status status = ph_read_secret_text(&text, path, &error);
    if (status == PH_OK)
        status = find_part(out, text.data, wanted, path, &error);
    ph_buffer_free(&text);
    if (status != PH_OK)
        *message = strdup(error.message);
    return status == PH_OK ? NATS_OK : NATS_ERR;
}

static natsStatus give_jwt(char **jwt, char **message, void *path)
{
    return read_part(jwt, message, &user_jwt, path);
}

static natsStatus sign_nonce(char **message, unsigned char **signature, int *size,
                             const char *nonce, void *path)
{
    /* A broker that asks for no signature sends no nonce, and ignores what it gets. */
    if (!nonce || !*nonce) {
        *size = 0;
        return NATS_OK;
    }
    char *seed = NULL;
    natsStatus status = read_part(&seed, message, &user_seed, path);
    if (!seed)
        return status;
    status = nats_Sign(seed, nonce, signature, size);
    sodium_memzero(seed, strlen(seed));
    free(seed);
    return status == NATS_OK && **signature == 0 ? PH_NONCE_RETRY : status;
}

natsStatus ph_use_credentials(natsOptions *options, const char *path)
{
    return natsOptions_SetUserCredentialsCallbacks(options, give_jwt, (void *)path, sign_nonce,
                                                   (void *)path);
}

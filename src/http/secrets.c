#include "http/secrets.h"

#include "base/log.h"
#include "base/secret.h"
#include "http/certificate.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct ph_secrets {
    ph_secret_files files;
    pthread_mutex_t lock; /* It guards `access`. */
    ph_access access;
};

static ph_status read_digest(ph_token_digest *digest, const char *path, ph_error *error)
{
    ph_buffer token;
    PH_TRY(ph_read_token(&token, path, error));
    *digest = ph_digest_token(token.data);
    ph_buffer_free(&token);
    return PH_OK;
}

static ph_status check_distinct(const ph_access *access, ph_error *error)
{
    if (access->has_read_token &&
        memcmp(&access->token, &access->read_token, sizeof access->token) == 0)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "--read-token-file holds the main token, which is not read-only. Give it "
                       "another.");
    return PH_OK;
}

static ph_status read_access(ph_access *access, const char *token, const char *read_token_file,
                             ph_error *error)
{
    *access = (ph_access){.needs_token = token != NULL, .has_read_token = read_token_file != NULL};
    if (token)
        access->token = ph_digest_token(token);
    if (!read_token_file)
        return PH_OK;
    if (!token)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "--read-token-file needs a main token too. Give --token-file, or "
                       "set " PH_TOKEN_VARIABLE ".");
    PH_TRY(read_digest(&access->read_token, read_token_file, error));
    return check_distinct(access, error);
}

ph_status ph_secrets_create(ph_secrets **out, const ph_secret_files *files, const char *token,
                            ph_error *error)
{
    ph_access access;
    PH_TRY(read_access(&access, token, files->read_token, error));
    if (files->certificate)
        PH_TRY(ph_certificate_load(files->certificate, files->private_key, error));
    *out = malloc(sizeof **out);
    if (!*out) {
        ph_certificate_unload();
        return ph_fail_memory(error);
    }
    **out = (ph_secrets){.files = *files, .lock = PTHREAD_MUTEX_INITIALIZER, .access = access};
    return PH_OK;
}

void ph_secrets_destroy(ph_secrets *secrets)
{
    if (!secrets)
        return;
    ph_certificate_unload();
    pthread_mutex_destroy(&secrets->lock);
    free(secrets);
}

/* Reading a pipe again could block for good, and would stop the caller's other work. */
static ph_status check_regular(const char *path, ph_error *error)
{
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return ph_fail(error, PH_BAD_INPUT, "%s is not a regular file, so it is read only once",
                       path);
    return PH_OK;
}

static ph_status reread_digest(ph_token_digest *digest, const char *path, ph_error *error)
{
    if (!path)
        return PH_OK;
    PH_TRY(check_regular(path, error));
    return read_digest(digest, path, error);
}

static void log_reload(const char *what, ph_status status, const ph_error *cause)
{
    if (status == PH_OK)
        ph_log("reloaded the %s", what);
    else
        ph_log_at(PH_LOG_ERROR, "keeping the old %s: %s", what, cause->message);
}

/* One bad file does not hold back the other token, which may be replacing one that has leaked. */
static void reload_tokens(ph_secrets *secrets)
{
    const ph_secret_files *files = &secrets->files;
    ph_access access = ph_secrets_access(secrets);
    ph_error main_cause, read_cause, clash;
    const ph_status of_main = reread_digest(&access.token, files->token, &main_cause);
    const ph_status of_read = reread_digest(&access.read_token, files->read_token, &read_cause);
    const ph_status of_both = check_distinct(&access, &clash);
    if (of_both != PH_OK) {
        log_reload("tokens", of_both, &clash);
        return;
    }
    pthread_mutex_lock(&secrets->lock);
    secrets->access = access;
    pthread_mutex_unlock(&secrets->lock);
    if (files->token)
        log_reload("token", of_main, &main_cause);
    if (files->read_token)
        log_reload("read-only token", of_read, &read_cause);
}

static ph_status reload_certificate(const ph_secret_files *files, ph_error *error)
{
    PH_TRY(check_regular(files->certificate, error));
    PH_TRY(check_regular(files->private_key, error));
    return ph_certificate_load(files->certificate, files->private_key, error);
}

bool ph_secrets_reload(ph_secrets *secrets)
{
    const ph_secret_files *files = &secrets->files;
    ph_error cause;
    reload_tokens(secrets);
    if (files->certificate)
        log_reload("certificate", reload_certificate(files, &cause), &cause);
    return files->token || files->read_token || files->certificate;
}

ph_access ph_secrets_access(ph_secrets *secrets)
{
    pthread_mutex_lock(&secrets->lock);
    const ph_access access = secrets->access;
    pthread_mutex_unlock(&secrets->lock);
    return access;
}

bool ph_secrets_have_certificate(const ph_secrets *secrets)
{
    return secrets->files.certificate != NULL;
}

#include "http/certificate.h"

#include "base/secret.h"

#include <pthread.h>
#include <string.h>

enum { LONGEST_CHAIN = 16 };

typedef struct {
    ph_buffer chain;
    ph_buffer key;
} pem_texts;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pem_texts current;

static gnutls_datum_t datum_of(const ph_buffer *text)
{
    return (gnutls_datum_t){text->data, (unsigned)strlen(text->data)};
}

static void free_texts(pem_texts *texts)
{
    ph_buffer_free(&texts->chain);
    ph_buffer_free(&texts->key);
}

/* These return GnuTLS's error codes, which are negative. */
static int parse(gnutls_pcert_st **chain, unsigned *length, gnutls_privkey_t *key,
                 const pem_texts *texts)
{
    const gnutls_datum_t chain_text = datum_of(&texts->chain), key_text = datum_of(&texts->key);
    *key = NULL;
    *length = LONGEST_CHAIN;
    *chain = gnutls_malloc(LONGEST_CHAIN * sizeof **chain);
    int code = *chain ? gnutls_privkey_init(key) : GNUTLS_E_MEMORY_ERROR;
    if (code >= 0)
        code = gnutls_privkey_import_x509_raw(*key, &key_text, GNUTLS_X509_FMT_PEM, NULL, 0);
    if (code >= 0)
        code = gnutls_pcert_list_import_x509_raw(*chain, length, &chain_text, GNUTLS_X509_FMT_PEM,
                                                 GNUTLS_X509_CRT_LIST_IMPORT_FAIL_IF_EXCEED |
                                                     GNUTLS_X509_CRT_LIST_SORT);
    if (code < 0) {
        gnutls_privkey_deinit(*key);
        gnutls_free(*chain);
        *key = NULL;
        *chain = NULL;
        *length = 0;
    }
    return code;
}

static int try_parsing(const pem_texts *texts)
{
    gnutls_pcert_st *chain;
    unsigned length;
    gnutls_privkey_t key;
    const int code = parse(&chain, &length, &key, texts);
    for (unsigned i = 0; i < length; i++)
        gnutls_pcert_deinit(&chain[i]);
    gnutls_free(chain);
    gnutls_privkey_deinit(key);
    return code;
}

/* GnuTLS compares a key with its certificate only when it adds them to a set of credentials. */
static int check_match(const pem_texts *texts)
{
    const gnutls_datum_t chain = datum_of(&texts->chain), key = datum_of(&texts->key);
    gnutls_certificate_credentials_t credentials;
    int code = gnutls_certificate_allocate_credentials(&credentials);
    if (code < 0)
        return code;
    code = gnutls_certificate_set_x509_key_mem(credentials, &chain, &key, GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(credentials);
    return code;
}

static ph_status check(const pem_texts *texts, const char *chain_path, const char *key_path,
                       ph_error *error)
{
    /* Parsing comes first, because GnuTLS 3.7 leaks memory if the other is given a bad chain. */
    int code = try_parsing(texts);
    if (code >= 0)
        code = check_match(texts);
    if (code >= 0)
        return PH_OK;
    return ph_fail(error, PH_BAD_INPUT,
                   "cannot start TLS. %s must be a PEM certificate, and %s its PEM private key, "
                   "with no password. GnuTLS says: %s",
                   chain_path, key_path, gnutls_strerror(code));
}

static void replace(pem_texts texts)
{
    pthread_mutex_lock(&lock);
    free_texts(&current);
    current = texts;
    pthread_mutex_unlock(&lock);
}

ph_status ph_certificate_load(const char *chain_path, const char *key_path, ph_error *error)
{
    pem_texts texts = {0};
    ph_status status = ph_read_secret_text(&texts.chain, chain_path, error);
    if (status == PH_OK)
        status = ph_read_secret_text(&texts.key, key_path, error);
    if (status == PH_OK)
        status = check(&texts, chain_path, key_path, error);
    if (status == PH_OK)
        replace(texts);
    else
        free_texts(&texts);
    return status;
}

void ph_certificate_unload(void)
{
    replace((pem_texts){0});
}

int ph_certificate_retrieve(gnutls_session_t session, const struct gnutls_cert_retr_st *info,
                            gnutls_pcert_st **certs, unsigned *certs_length,
                            gnutls_ocsp_data_st **ocsp, unsigned *ocsp_length,
                            gnutls_privkey_t *privkey, unsigned *flags)
{
    (void)session, (void)info;
    *ocsp = NULL;
    *ocsp_length = 0;
    *flags = GNUTLS_CERT_RETR_DEINIT_ALL;
    pthread_mutex_lock(&lock);
    const int code = current.chain.data ? parse(certs, certs_length, privkey, &current) : -1;
    pthread_mutex_unlock(&lock);
    return code < 0 ? -1 : 0;
}

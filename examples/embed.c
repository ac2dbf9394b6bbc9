/* Proves and verifies through libproofhouse:
 *
 *     cc embed.c $(pkg-config --cflags --libs proofhouse) -o embed
 *     ./embed factors.zkey factors.wtns */
#include <proofhouse/proofhouse.h>

#include <stdio.h>
#include <string.h>

static proofhouse_input text(const char *name, const char *json)
{
    return proofhouse_bytes(name, json, strlen(json));
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: embed KEY.zkey WITNESS.wtns\n", stderr);
        return 2;
    }
    proofhouse_context *context = NULL;
    proofhouse_key *key = NULL;
    char *proof = NULL;
    char *signals = NULL;
    char *vk = NULL;
    proofhouse_error error;

    proofhouse_status status = proofhouse_context_create(&context, 0, NULL, &error);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_key_open(&key, context, proofhouse_file(argv[1]), NULL, &error);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_prove(&proof, &signals, key, proofhouse_file(argv[2]), NULL, &error);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_export_vk(&vk, key, &error);
    if (status == PROOFHOUSE_OK)
        status = proofhouse_verify(context, text("the key", vk), text("the signals", signals),
                                   text("the proof", proof), NULL, &error);
    if (status == PROOFHOUSE_OK)
        printf("%s%s", proof, signals);
    else
        fprintf(stderr, "%s\n", error.message);

    proofhouse_free(vk);
    proofhouse_free(signals);
    proofhouse_free(proof);
    proofhouse_key_close(key);
    proofhouse_context_destroy(context);
    return status == PROOFHOUSE_OK ? 0 : 1;
}

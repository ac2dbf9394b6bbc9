/* The parameters that the Filecoin network uses. */
#ifndef PH_FILECOIN_PUBLISHED_TABLE_H
#define PH_FILECOIN_PUBLISHED_TABLE_H

/* A digest is the first 32 hexadecimal digits of a file's BLAKE2b-512. */
typedef struct {
    const char *kind;
    const char *sector;
    const char *name; /* Of both files, without the extension. */
    const char *params_digest;
    const char *vk_digest;
} ph_published_key;

/* Takes the names of a kind and of a size. Null if nothing is published for them. */
const ph_published_key *ph_published_key_of(const char *kind, const char *sector);

#endif

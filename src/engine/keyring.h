/* The keys in a folder, by name: NAME.zkey or NAME.params. Any thread may call these. */
#ifndef PH_ENGINE_KEYRING_H
#define PH_ENGINE_KEYRING_H

#include "engine/key.h"

typedef struct ph_keyring ph_keyring;

/* Fails unless the folder can be read. */
ph_status ph_keyring_create(ph_keyring **out, ph_engine *engine, const char *folder,
                            ph_error *error);
/* Before its engine. Accepts null. */
void ph_keyring_destroy(ph_keyring *ring);

/* Gives a reference to the key that the folder has now. If the file was replaced, that is a new
 * key, and the old one lasts until its jobs end. PH_BAD_ARGUMENT means that there is no such
 * circuit, as for any name that could leave the folder. Messages never give the folder's path. */
ph_status ph_keyring_find(ph_keyring *ring, ph_key **key, const char *name, ph_error *error);

/* The path of the executable NAME beside the key, to free(), or null if there is none. */
char *ph_keyring_generator(const ph_keyring *ring, const char *name);

/* A new list, by name, of {"name", "scheme", "bytes", "resident", "generator"}. It opens no key.
 * Null if the folder cannot be read. */
json_t *ph_keyring_list(ph_keyring *ring);

#endif

/* The keys in a folder. A key's name is that of its file, without the extension. Any thread may
 * call these. */
#ifndef PH_ENGINE_KEYRING_H
#define PH_ENGINE_KEYRING_H

#include "engine/key.h"

#include <jansson.h>
#include <limits.h>

typedef struct ph_keyring ph_keyring;

/* Fails unless the folder can be read. `schemes` ends with null. If a name has files with several
 * schemes' extensions, the first scheme's wins. */
ph_status ph_keyring_create(ph_keyring **out, ph_engine *engine, const ph_scheme *const *schemes,
                            const char *folder, ph_error *error);
/* Call it before destroying the engine. Accepts null. */
void ph_keyring_destroy(ph_keyring *ring);

/* Gives a reference to the key that the folder has now. If the file was replaced, that is a new
 * key, and the old one lasts until its jobs end. PH_NOT_FOUND means that there is no such circuit,
 * as for any name that could lead out of the folder. Messages never give the folder's path.
 *
 * An unchanged file gives the same pointer for as long as anyone holds a reference. After that the
 * key is idle, and may be closed. It then forgets its digest and any damage that a job found. A
 * read error or a lack of descriptors is the machine's fault, and is not remembered. */
ph_status ph_keyring_find(ph_keyring *ring, ph_key **key, const char *name, ph_error *error);

/* Idle keys may hold one in so many of the process's descriptors. */
enum { PH_DESCRIPTORS_PER_IDLE_KEY = 16 };

typedef struct {
    char text[PATH_MAX];
} ph_key_stem;

/* The path of a key that ph_keyring_find found, without its extension. */
ph_key_stem ph_keyring_stem(const ph_keyring *ring, const char *name);

/* A new list, sorted by name, of {"name", "scheme", "bytes", "resident", "generator"}. It leaves
 * out files that no scheme recognises. Null if the folder cannot be read. */
json_t *ph_keyring_list(ph_keyring *ring);

#endif

/* Files that appear whole or not at all.
 *
 * Bytes go to a temporary file beside the target, which takes the target's name on commit. Where
 * the file system allows, that file has no name until then, so even a kill leaves nothing behind.
 * A symbolic link is followed. A device, a pipe or /dev/stdout is written directly. */
#ifndef PH_BASE_OUTPUT_H
#define PH_BASE_OUTPUT_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero when closed. */
typedef struct {
    const char *name;
    char *target;    /* The path to replace, or null when writing directly. */
    char *temporary; /* Null while the file has no name. */
    int descriptor;
    bool has_descriptor;
    bool may_replace;
    bool writes_back;
    uint64_t written;
    uint64_t written_back; /* Bytes that the system was told to start writing to the disk. */
} ph_output;

/* Borrows `path`. */
ph_status ph_output_open(ph_output *output, const char *path, bool may_replace, ph_error *error);

/* Claims disk space, so that a full disk shows before long work rather than after it. From then
 * on, bytes start towards the disk as they are written, which leaves little for ph_output_sync. */
ph_status ph_output_reserve(ph_output *output, uint64_t size, ph_error *error);

ph_status ph_output_write(ph_output *output, const void *bytes, size_t size, ph_error *error);

/* Waits until the bytes are on the disk. */
ph_status ph_output_sync(ph_output *output, ph_error *error);

/* Puts the files in place. Every step that can run out of space is done for all of them before the
 * first target changes. */
ph_status ph_output_commit(ph_output *outputs, size_t count, ph_error *error);

/* Discards whatever was not committed. */
void ph_output_close(ph_output *output);

/* Fails if writing to `output_path` would replace the file at `other_path`, now or once it exists.
 */
ph_status ph_output_must_spare(const char *output_path, const char *other_path, ph_error *error);

#endif

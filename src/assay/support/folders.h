/* Folders that assay makes for itself. */
#ifndef AS_SUPPORT_FOLDERS_H
#define AS_SUPPORT_FOLDERS_H

#include "base/status.h"

/* A new private folder under TMPDIR, as an absolute path to free(). */
ph_status as_make_scratch_folder(char **path, ph_error *error);

/* Removes a folder and its contents, without following links. */
void as_remove_folder(const char *path);

/* Where records are kept unless the user names a file, to free(). It is created if need be. */
ph_status as_state_folder(char **path, ph_error *error);

/* A path as seen from a folder, to free(). */
char *as_path_in(const char *folder, const char *path);

#endif

#include "cli/overwrite.h"

#include "base/descriptor.h"
#include "filecoin/common/params.h"
#include "filecoin/common/request.h"

#include <sys/stat.h>

static const char *const REPLACEMENTS[] = {
    [PH_FILE_ZKEY] = "a key",          [PH_FILE_WTNS] = "a witness",  [PH_FILE_JSON] = "JSON",
    [PH_FILE_SOLIDITY] = "a contract", [PH_FILE_UNKNOWN] = "a proof",
};

ph_status ph_check_replaceable(const char *path, ph_file_kind kind, ph_error *error)
{
    struct stat about;
    if (ph_named_descriptor(path) >= 0 || stat(path, &about) != 0 || !S_ISREG(about.st_mode))
        return PH_OK;
    ph_input existing = {0};
    ph_file_identity found = {PH_FILE_UNKNOWN, NULL};
    if (ph_input_open(&existing, path, error) == PH_OK) {
        ph_identify_file_or_key(&found, &existing, error);
        if (found.kind == PH_FILE_JSON && ph_is_real_request(&existing))
            found = (ph_file_identity){PH_FILE_FOREIGN,
                                       "an output of seal commit phase 1, or a Filecoin request"};
    }
    ph_input_close(&existing);
    if (found.kind == kind || found.kind == PH_FILE_UNKNOWN)
        return PH_OK;
    return ph_fail(
        error, PH_FILE_EXISTS,
        "%s is %s, and would be replaced by %s. Check the arguments, or remove it first.", path,
        found.description, REPLACEMENTS[kind]);
}

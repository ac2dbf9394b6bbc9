#include "grpc/access.h"

#include <stddef.h>

ph_status ph_grpc_access_parse(ph_grpc_access *access, const char *address, const char *allow,
                               ph_error *error)
{
    *access = (ph_grpc_access){0};
    PH_TRY(ph_resolve(&access->address, address,
                      "--grpc takes unix:///PATH or HOST:PORT, such as 127.0.0.1:9820", error));
    const bool is_unix = ph_endpoint_path(&access->address) != NULL;
    if (allow && is_unix)
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "--grpc-allow is for TCP. A Unix socket admits its owner and its group.");
    if (!allow && !is_unix && !ph_names_loopback(access->address.text))
        return ph_fail(error, PH_BAD_ARGUMENT,
                       "%s is not a loopback address, and Curio sends no token. List the networks "
                       "that may connect, as in --grpc-allow 10.0.0.0/24,127.0.0.1.",
                       access->address.text);
    const ph_status status = allow ? ph_networks_parse(&access->allowed, allow, error) : PH_OK;
    if (status != PH_OK)
        ph_error_prefix(error, "--grpc-allow: ");
    return status;
}

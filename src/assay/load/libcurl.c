#include "assay/load/libcurl.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

as_curl_functions as_curl;

static bool find(void *function, void *library, const char *name)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

ph_status as_load_libcurl(ph_error *error)
{
    static bool is_loaded;
    if (is_loaded)
        return PH_OK;
    void *library = dlopen("libcurl.so.4", RTLD_NOW);
    bool is_whole = library != NULL;
#define FIND(name) is_whole = is_whole && find(&as_curl.name, library, "curl_" #name);
    AS_CURL_FUNCTIONS(FIND)
    if (!is_whole)
        return ph_fail(error, PH_IO_ERROR,
                       "loading a service needs libcurl (Debian's libcurl4): %s", dlerror());
    is_loaded = as_curl.global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    return is_loaded ? PH_OK : ph_fail(error, PH_IO_ERROR, "libcurl could not start");
}

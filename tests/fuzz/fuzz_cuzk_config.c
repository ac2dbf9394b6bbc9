/* A cuzk.toml is refused, or gives options. Nothing is started. */
#include "cli/service/cuzk_config.h"
#include "target.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ph_error error;
    ph_cuzk_config config;
    if (!fuzz_accepted(ph_cuzk_config_parse(&config, (const char *)data, size, &error), &error))
        return 0;
    REQUIRE(json_array_size(config.options) >= 2);
    for (size_t i = 0; i < json_array_size(config.options); i++) {
        const char *word = json_string_value(json_array_get(config.options, i));
        REQUIRE(strncmp(word, "--", 2) == 0 && strchr(word, '=') && strchr(word, '=')[1]);
    }
    REQUIRE(!json_object_get(config.unused, "daemon.listen"));
    ph_cuzk_config_free(&config);
    return 0;
}

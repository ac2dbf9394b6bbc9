/* Usage: print-cuzk-config FILE. Prints what --cuzk-config makes of the file, and starts nothing.
 */
#include "cli/service/cuzk_config.h"

int main(int argc, char **argv)
{
    ph_cuzk_config config;
    ph_error error = {"name one file"};
    if (argc != 2 || ph_cuzk_config_read(&config, argv[1], &error) != PH_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    json_t *both = json_pack("{sO sO}", "options", config.options, "unused", config.unused);
    const int result = json_dumpf(both, stdout, JSON_INDENT(1));
    json_decref(both);
    ph_cuzk_config_free(&config);
    return result == 0 ? 0 : 2;
}

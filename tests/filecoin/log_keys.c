/* Usage: log-keys FOLDER. Logs what the service would at its start, with other_digests.c. */
#include "base/log.h"
#include "filecoin/key_log.h"

int main(int argc, char **argv)
{
    ph_error error = {"give one folder"};
    if (argc == 2 && ph_log_filecoin_keys(argv[1], false, &error) == PH_OK)
        return 0;
    ph_log("%s", error.message);
    return 2;
}

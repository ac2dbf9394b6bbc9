#include "jobs/record.h"

#include <sodium.h>
#include <string.h>

const char *const PH_JOB_STATE_NAMES[PH_JOB_STATE_COUNT] = {"queued", "running", "done", "failed",
                                                            "cancelled"};

void ph_new_id(char id[PH_ID_LENGTH + 1])
{
    uint8_t bytes[PH_ID_LENGTH / 2];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(id, PH_ID_LENGTH + 1, bytes, sizeof bytes);
}

bool ph_is_id(const char *text)
{
    return strspn(text, "0123456789abcdef") == PH_ID_LENGTH && text[PH_ID_LENGTH] == '\0';
}

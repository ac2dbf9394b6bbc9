/* ASCII decodes as it does with libsodium, and other text is refused. */
#include "filecoin/common/base64.h"
#include "target.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    uint8_t *expected = malloc(size);
    uint8_t *text = memcpy(malloc(size), data, size);
    size_t expected_size = 0;
    bool is_valid = sodium_base642bin(expected, size, (const char *)data, size, "\r\n",
                                      &expected_size, NULL, sodium_base64_VARIANT_ORIGINAL) == 0;
    for (size_t i = 0; i < size; i++) /* libsodium skips a zero byte as it does a line end. */
        is_valid &= data[i] > 0 && data[i] <= INT8_MAX;
    ph_error error;
    REQUIRE(fuzz_accepted(ph_base64_decode(text, &size, &error), &error) == is_valid);
    REQUIRE(!is_valid || (size == expected_size && memcmp(text, expected, size) == 0));
    free(text);
    free(expected);
    return 0;
}

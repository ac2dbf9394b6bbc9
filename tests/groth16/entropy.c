#include "groth16/entropy.h"

#include "support/testing.h"

#include <sodium.h>

static big script[16];
static size_t script_length;
static size_t drawn;

static const char *name(void)
{
    return "scripted";
}

static uint32_t draw_u32(void)
{
    return (uint32_t)random_word();
}

static void draw(void *bytes, size_t size)
{
    if (drawn == script_length) {
        random_bytes(bytes, size);
        return;
    }
    assert_int_equal(size, sizeof(ph_scalar));
    big_to_words(bytes, PH_SCALAR_WORDS, script[drawn++]);
}

/* libsodium draws for itself as it starts, which must not use up a script. */
void entropy_install(void)
{
    static randombytes_implementation scripted = {
        .implementation_name = name, .random = draw_u32, .buf = draw};
    assert_int_equal(randombytes_set_implementation(&scripted), 0);
    assert_int_equal(sodium_init(), 0);
}

void entropy_script(const big *draws, size_t count)
{
    assert_true(count <= PH_LENGTH(script));
    memcpy(script, draws, count * sizeof *draws);
    script_length = count;
    drawn = 0;
}

size_t entropy_unused_draws(void)
{
    return script_length - drawn;
}

/* The table of published parameters, and the hash of their digests. */
#include "filecoin/published.h"

#include "base/check.h"
#include "filecoin/kinds.h"
#include "filecoin/published_table.h"

#include <stdlib.h>

static void every_kind_names_its_keys_as_they_are_published(void **state)
{
    (void)state;
    size_t count = 0;
    for (const ph_filecoin_kind *const *kind = ph_filecoin_kinds; *kind; kind++) {
        for (size_t i = 0; i < PH_SECTOR_COUNT; i++, count++) {
            const ph_published_key *key = ph_published_key_of((*kind)->name, ph_sectors[i].name);
            char *name = NULL;
            ph_error error;
            assert_non_null(key);
            assert_int_equal((*kind)->key_name(&name, &ph_sectors[i], &error), PH_OK);
            assert_string_equal(name, key->name);
            free(name);
        }
    }
    assert_int_equal(count, 4 * PH_SECTOR_COUNT);
}

/* The digests are from `head -c SIZE /dev/zero | b2sum`. A step of hashing is 32 MiB. */
static void files_of_different_lengths_get_their_own_digests(void **state)
{
    (void)state;
    enum { STEP = 32 << 20 };
    static const struct {
        uint64_t size;
        const char *digest;
    } cases[] = {
        {0, "786a02f742015903c6c6fd852552d272"},
        {STEP + 1, "b2cc783aa99b188fc747d447968c904b"},
        {STEP, "30643d30e8b6fe727a33b5737b8be4c1"},
        {2 * STEP + 3, "1a0cd794edad6a2d54f46458e1efe901"},
        {1, "2fa3f686df876995167e7c2e5d74c4c7"},
    };
    ph_job job = {0};
    assert_int_equal(ph_pool_create(&job.pool, 2, &job.error), PH_OK);
    ph_buffer zeros;
    ph_input input;
    assert_int_equal(ph_buffer_create(&zeros, 3, STEP, &job.error), PH_OK);
    assert_int_equal(ph_input_borrow(&input, "zeros", zeros.data, zeros.size, &job.error), PH_OK);
    ph_hashed_file files[PH_LENGTH(cases)];
    for (size_t i = 0; i < PH_LENGTH(cases); i++)
        files[i] = (ph_hashed_file){.file = &input, .size = cases[i].size};
    assert_int_equal(ph_hash_files(files, PH_LENGTH(files), &job), PH_OK);
    for (size_t i = 0; i < PH_LENGTH(cases); i++)
        assert_string_equal(files[i].digest, cases[i].digest);
    assert_int_equal(job.steps_done, job.steps_expected);
    ph_input_close(&input);
    ph_buffer_free(&zeros);
    ph_pool_destroy(job.pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_names_its_keys_as_they_are_published),
        cmocka_unit_test(files_of_different_lengths_get_their_own_digests),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

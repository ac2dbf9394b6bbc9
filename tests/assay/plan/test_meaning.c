/* What the names of metrics, and the patterns of extracts, say about them. */
#include "assay/plan/meaning.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static const struct {
    const char *name;
    const char *unit;
    const char *pattern;
    as_sense sense;
    as_cost cost;
} EXAMPLES[] = {
    {"throughput", "", NULL, AS_HIGHER_IS_BETTER, AS_NO_COST},
    {"MB/s", "", NULL, AS_HIGHER_IS_BETTER, AS_NO_COST},
    {"bytes_per_second", "", NULL, AS_HIGHER_IS_BETTER, AS_NO_COST},
    {"n", "", "(\\d+) ops/s", AS_HIGHER_IS_BETTER, AS_NO_COST},
    {"rate", "", "proofs a second: ([\\d.]+)", AS_HIGHER_IS_BETTER, AS_NO_COST},
    {"time/op", "s", NULL, AS_LOWER_IS_BETTER, AS_NO_COST},
    {"witness-ms", "", NULL, AS_LOWER_IS_BETTER, AS_NO_COST},
    {"t", "", "took (\\S+)", AS_LOWER_IS_BETTER, AS_NO_COST},
    {"t", "", "in ([\\d.]+) ms, \\d+ ops/s", AS_LOWER_IS_BETTER, AS_NO_COST},
    {"B/op", "B", NULL, AS_LOWER_IS_BETTER, AS_BYTE_COST},
    {"allocs/op", "", NULL, AS_LOWER_IS_BETTER, AS_ALLOCATION_COST},
    {"errors/s", "", NULL, AS_LOWER_IS_BETTER, AS_ERROR_COST},
    {"rate", "", NULL, AS_UNKNOWN_SENSE, AS_NO_COST},
    {"misses/s", "", NULL, AS_UNKNOWN_SENSE, AS_NO_COST},
    {"score", "", NULL, AS_UNKNOWN_SENSE, AS_NO_COST},
    {"time", "", "(\\d+) ops/s", AS_UNKNOWN_SENSE, AS_NO_COST},
    {"n", "", "(\\d+) items in \\d+ ms", AS_UNKNOWN_SENSE, AS_NO_COST},
    {"n", "", "\\d+ ops/s, level (\\d+)", AS_UNKNOWN_SENSE, AS_NO_COST},
    {"saved-seconds", "s", NULL, AS_UNKNOWN_SENSE, AS_NO_COST},
    {"processed-bytes", "B", NULL, AS_UNKNOWN_SENSE, AS_NO_COST},
};

static void a_name_settles_only_what_it_plainly_says(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof EXAMPLES / sizeof *EXAMPLES; i++) {
        const as_meaning found =
            as_meaning_of(EXAMPLES[i].name, EXAMPLES[i].unit, EXAMPLES[i].pattern);
        if (found.sense != EXAMPLES[i].sense || found.cost != EXAMPLES[i].cost)
            fail_msg("example %zu, %s, has sense %d and cost %d", i + 1, EXAMPLES[i].name,
                     found.sense, found.cost);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_name_settles_only_what_it_plainly_says)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

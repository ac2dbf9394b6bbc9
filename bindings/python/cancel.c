/* A monitor's progress callback. One written in Python would wait for the GIL at every call. */
#include <stdatomic.h>
#include <stdbool.h>

bool proofhouse_python_goes_on(void *flags, double fraction);

/* `flags` is two pointers: to the flag that Ctrl-C sets, and to that of the caller's Cancellation.
 */
bool proofhouse_python_goes_on(void *flags, double fraction)
{
    (void)fraction;
    const atomic_bool *const *is_set = (const atomic_bool *const *)flags;
    return !*is_set[0] && !*is_set[1];
}

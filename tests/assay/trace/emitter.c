/* Uses span.h from threads, from two processes, and from two translation units: this file is
 * compiled once more with SECOND_UNIT. */
#include <assay/span.h>

#include <sys/wait.h>

enum { THREADS = 3, SPANS = 500 };

void *work(void *last);

#ifdef SECOND_UNIT
void *work(void *last)
{
    for (int i = 0; i < SPANS; i++) {
        assay_span span = assay_span_begin("step", ASSAY_ARITHMETIC);
        assay_span_count(&span, "half", 0.5);
        *(assay_span_id *)last = assay_span_end(&span);
    }
    return NULL;
}
#else
static void use_device(void)
{
    assay_span span = assay_span_begin("a \"kernel\"\\\n", ASSAY_UNSPECIFIED);
    assay_span_stage(&span, "device");
    assay_span_count(&span, "infinite", strtod("inf", NULL));
    assay_span_completed(&span);
    assay_span_end(&span);
}

int main(void)
{
    assay_span whole = assay_span_begin("whole", ASSAY_UNSPECIFIED);
    use_device();
    const pid_t child = fork();
    pthread_t threads[THREADS];
    assay_span_id last[THREADS] = {0};
    assay_span join = assay_span_begin("join", ASSAY_SYNCHRONISATION);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, work, &last[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assay_span_after(&join, last[i]);
    }
    assay_span_end(&join);
    int status = 0;
    if (child > 0)
        waitpid(child, &status, 0);
    assay_span_end(&whole);
    errno = 0;
    assay_span_flush();
    return status != 0 || errno != 0;
}
#endif

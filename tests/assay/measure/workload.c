/* A program with a known appetite for memory. It carries out each ACTION NUMBER pair in turn. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MEBIBYTE = 1 << 20, POLL_MICROSECONDS = 1000, CHILD_SECONDS = 600 };

static pid_t launcher;

static char *map(size_t mebibytes)
{
    char *bytes = mmap(NULL, mebibytes * MEBIBYTE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        abort();
    madvise(bytes, mebibytes * MEBIBYTE, MADV_NOHUGEPAGE); /* So that each page is one fault. */
    return bytes;
}

static void reserve(size_t mebibytes)
{
    map(mebibytes);
}

static void hold(size_t mebibytes)
{
    memset(map(mebibytes), 1, mebibytes * MEBIBYTE);
}

static void *run_thread(void *mebibytes)
{
    hold(*(size_t *)mebibytes);
    return NULL;
}

static void hold_in_thread(size_t mebibytes)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_thread, &mebibytes) || pthread_join(thread, NULL))
        abort();
}

/* The child shares all that is held so far, and outlives its parent. */
static void hold_in_child(size_t mebibytes)
{
    int ready[2];
    char byte = 0;
    if (pipe(ready) != 0)
        abort();
    if (fork() == 0) {
        hold(mebibytes);
        _exit(write(ready[1], &byte, 1) != 1 || sleep(CHILD_SECONDS));
    }
    close(ready[1]);
    if (read(ready[0], &byte, 1) != 1)
        abort();
}

static size_t count_sleeps(pid_t pid)
{
    static const char label[] = "voluntary_ctxt_switches:";
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", (int)pid);
    FILE *status = fopen(line, "r");
    while (status && fgets(line, sizeof line, status)) {
        if (strncmp(line, label, strlen(label)) == 0) {
            fclose(status);
            return strtoul(line + strlen(label), NULL, 10);
        }
    }
    abort();
}

/* The launcher sleeps between samples of memory, so this outlasts some on a machine of any speed.
 */
static void await_samples(size_t count)
{
    const size_t goal = count_sleeps(launcher) + count;
    while (count_sleeps(launcher) < goal)
        usleep(POLL_MICROSECONDS);
}

static void nap(size_t count)
{
    while (count_sleeps(getpid()) < count)
        usleep(POLL_MICROSECONDS);
}

/* Fails if the first page of the open file is in the page cache. */
static void require_uncached(size_t descriptor)
{
    unsigned char resident = 1;
    mincore(mmap(NULL, 1, PROT_READ, MAP_SHARED, (int)descriptor, 0), 1, &resident);
    if (resident & 1)
        _exit(1);
}

static const struct {
    const char *name;
    void (*carry_out)(size_t);
} ACTIONS[] = {
    {"reserve", reserve},
    {"hold", hold},
    {"thread", hold_in_thread},
    {"child", hold_in_child},
    {"await", await_samples},
    {"uncached", require_uncached},
    {"nap", nap},
};

int main(int argc, char **argv)
{
    launcher = getppid();
    for (int word = 1; word + 1 < argc; word += 2) {
        for (size_t i = 0; i < sizeof ACTIONS / sizeof *ACTIONS; i++) {
            if (strcmp(argv[word], ACTIONS[i].name) == 0)
                ACTIONS[i].carry_out(strtoul(argv[word + 1], NULL, 10));
        }
    }
    return 0;
}

/* Spans for assay, from C99 or C++11 on Linux. There is nothing to link but POSIX threads.
 *
 *     assay_span load = assay_span_begin("load", ASSAY_COPY);
 *     assay_span_count(&load, "bytes", read_input());
 *     assay_span_end(&load);
 *
 * They are added, as Chrome trace events, to the file that ASSAY_TRACE names. Without that variable
 * each call is one branch. If the file cannot be written, spans are lost and the program goes on.
 *
 * Any thread may call any function, but one span is for one thread at a time. None is safe in a
 * signal handler. Texts are UTF-8, and are copied. Names that end in _ are private. */
#ifndef ASSAY_SPAN_H
#define ASSAY_SPAN_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The last two are waits, and do not count as work. */
typedef enum {
    ASSAY_UNSPECIFIED,
    ASSAY_ARITHMETIC,
    ASSAY_COPY,
    ASSAY_MEMORY,
    ASSAY_TRANSFER,
    ASSAY_SYNCHRONISATION,
    ASSAY_QUEUE
} assay_kind;

/* Distinct across one machine's processes. Zero is no span. */
typedef uint64_t assay_span_id;

typedef struct {
    struct assay_open_ *open_;
} assay_span;

/* Every span that begins must end, once. One that ends on another thread, or is marked completed,
 * is asynchronous: it does not nest among its thread's spans. */
static inline assay_span assay_span_begin(const char *name, assay_kind kind);
static inline assay_span_id assay_span_end(assay_span *span);

/* The span needs another, which must end before this one does. Call it once for each. */
static inline void assay_span_after(assay_span *span, assay_span_id needed);

/* Attaches a number, once for each name. "id", "after", "kind", "stage" and "completed" are taken.
 */
static inline void assay_span_count(assay_span *span, const char *name, double value);

/* Puts the span in a stage, such as "loading", "device", "proving" or "worker". */
static inline void assay_span_stage(assay_span *span, const char *stage);

/* Says that the span ends at a device's completion event. Without this, it is only a launch. */
static inline void assay_span_completed(assay_span *span);

/* For a span that is written after the fact: replaces its start and its end, which are in seconds
 * on CLOCK_MONOTONIC. */
static inline void assay_span_times(assay_span *span, double start, double end);

/* Writes the spans that have ended. exit() does so too, but _exit(), exec and signals do not. */
static inline void assay_span_flush(void);

/* The rest is private. */
#define ASSAY_OUT_OF_LINE_ __attribute__((noinline, unused)) static
enum { ASSAY_UNKNOWN_, ASSAY_OFF_, ASSAY_ON_ };
enum { ASSAY_MONOTONIC_ = 1, ASSAY_SECOND_ = 1000000000 };
enum { ASSAY_BUFFER_ = 1 << 16, ASSAY_ID_BITS_ = 30 };

typedef struct {
    char *bytes;
    size_t size;
    size_t capacity;
    int has_failed;
} assay_text_;

typedef struct assay_open_ {
    assay_text_ event; /* Its JSON, up to the middle of "args". */
    assay_text_ after;
    size_t head_size; /* Of the part before "args". */
    uint64_t start;
    uint64_t end; /* Zero unless it was given. */
    assay_span_id id;
    uint64_t thread;
    int is_completed;
} assay_open_;

typedef struct {
    int mode;
    int is_exiting; /* Later destructors may still end spans, which are then written one by one. */
    uint64_t process;
    uint64_t span_count;
    uint64_t flushed_at;
    assay_text_ path;
    assay_text_ pending; /* Events, each after a comma and a new line. */
} assay_state_;

/* Weak, so that all translation units share them. A change of layout needs new names. */
__attribute__((weak)) assay_state_ assay_state_1_;
__attribute__((weak)) pthread_mutex_t assay_lock_1_ = PTHREAD_MUTEX_INITIALIZER;
__attribute__((weak)) pthread_once_t assay_once_1_ = PTHREAD_ONCE_INIT;
__attribute__((weak)) __thread uint64_t assay_thread_1_;

/* Strict ISO C hides these, and a header comes too late to ask for them. */
extern int assay_clock_(int clock, long *seconds_and_nanoseconds) __asm__("clock_gettime");
extern long assay_syscall_(long number, ...) __asm__("syscall");
#ifdef O_CLOEXEC
#define ASSAY_CLOSE_ON_EXEC_ O_CLOEXEC
#else
#define ASSAY_CLOSE_ON_EXEC_ __O_CLOEXEC
#endif

static inline uint64_t assay_now_(void)
{
    long now[2] = {0, 0};
    assay_clock_(ASSAY_MONOTONIC_, now);
    return (uint64_t)now[0] * ASSAY_SECOND_ + (uint64_t)now[1];
}

static inline uint64_t assay_thread_(void)
{
    if (!assay_thread_1_)
        assay_thread_1_ = (uint64_t)assay_syscall_(SYS_gettid);
    return assay_thread_1_;
}

static inline void assay_add_(assay_text_ *text, const char *bytes, size_t size)
{
    if (text->size + size >= text->capacity) {
        const size_t capacity = 2 * (text->size + size) + 256;
        char *grown = (char *)realloc(text->bytes, capacity);
        text->has_failed |= !grown;
        if (!grown)
            return;
        text->bytes = grown;
        text->capacity = capacity;
    }
    if (size > 0)
        memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
}

static inline void assay_put_(assay_text_ *text, const char *plain)
{
    assay_add_(text, plain, strlen(plain));
}

static inline void assay_put_quoted_(assay_text_ *text, const char *before, const char *any)
{
    assay_put_(text, before);
    assay_put_(text, "\"");
    while (any && *any) {
        size_t plain = 0;
        char escape[8];
        while ((unsigned char)any[plain] >= ' ' && any[plain] != '"' && any[plain] != '\\')
            plain++;
        assay_add_(text, any, plain);
        any += plain;
        if (*any && snprintf(escape, sizeof escape, "\\u%04x", (unsigned char)*any++) > 0)
            assay_put_(text, escape);
    }
    assay_put_(text, "\"");
}

/* Writes the value over 10^decimals. printf would take most of a span's time. */
static inline void assay_put_number_(assay_text_ *text, const char *before, uint64_t value,
                                     int decimals)
{
    char digits[24];
    size_t first = sizeof digits;
    for (; value > 0 || decimals >= 0; value /= 10) {
        digits[--first] = (char)('0' + value % 10);
        if (--decimals == 0)
            digits[--first] = '.';
    }
    assay_put_(text, before);
    assay_add_(text, digits + first, sizeof digits - first);
}

/* Goes on with an array that the file ends in, or else starts one. A write that fails is undone,
 * and one past the limit on file sizes, which would raise a signal, is not tried. */
static inline void assay_append_(int file, assay_text_ *events)
{
    char tail[4] = {0};
    struct rlimit limit;
    const off_t size = lseek(file, 0, SEEK_END);
    /* NOLINTNEXTLINE(clang-analyzer-unix.BlockInCriticalSection): the lock orders the writes. */
    const int goes_on = size >= 4 && lseek(file, -4, SEEK_END) >= 0 && read(file, tail, 4) == 4 &&
                        memcmp(tail, "}\n]\n", 4) == 0;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size >= 0 &&
        (uint64_t)size + events->size > limit.rlim_cur)
        return;
    events->bytes[0] = goes_on ? ',' : '[';
    lseek(file, goes_on ? -3 : 0, SEEK_END);
    if (write(file, events->bytes, events->size) == (ssize_t)events->size || size < 0)
        return;
    assay_syscall_(SYS_ftruncate, file, (long)size);
    if (goes_on && lseek(file, -3, SEEK_END) >= 0 && write(file, "\n]\n", 3) < 0)
        __atomic_store_n(&assay_state_1_.mode, ASSAY_OFF_, __ATOMIC_RELEASE);
}

/* The caller holds the lock. No descriptor is kept, since the program may close any. */
static inline void assay_write_pending_(void)
{
    assay_text_ *pending = &assay_state_1_.pending;
    const int saved_errno = errno;
    const int flags = O_RDWR | O_CREAT | O_NONBLOCK | O_NOCTTY | ASSAY_CLOSE_ON_EXEC_;
    int cancel_state = 0;
    if (pending->size == 0)
        return;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    assay_put_(pending, "\n]\n");
    const int file = pending->has_failed ? -1 : open(assay_state_1_.path.bytes, flags, 0666);
    if (file >= 0) {
        while (flock(file, LOCK_EX) != 0 && errno == EINTR)
            continue;
        assay_append_(file, pending);
        close(file);
    }
    pending->size = 0;
    pending->has_failed = 0;
    pthread_setcancelstate(cancel_state, &cancel_state);
    errno = saved_errno;
}

static inline void assay_lock_(void)
{
    pthread_mutex_lock(&assay_lock_1_);
}

static inline void assay_unlock_(void)
{
    pthread_mutex_unlock(&assay_lock_1_);
}

/* What is pending is the parent's to write. */
static inline void assay_enter_child_(void)
{
    assay_state_1_.pending.size = 0;
    assay_state_1_.process = (uint64_t)getpid();
    assay_thread_1_ = 0;
    assay_unlock_();
}

static inline void assay_at_exit_(void)
{
    __atomic_store_n(&assay_state_1_.is_exiting, 1, __ATOMIC_RELAXED);
    assay_span_flush();
}

/* A set-user-ID program must not write where its caller says. */
static inline void assay_start_(void)
{
    assay_state_ *state = &assay_state_1_;
    const char *path = getenv("ASSAY_TRACE");
    char folder[4096];
    if (!path || !*path || getuid() != geteuid() || getgid() != getegid()) {
        __atomic_store_n(&state->mode, ASSAY_OFF_, __ATOMIC_RELEASE);
        return;
    }
    if (*path != '/' && getcwd(folder, sizeof folder)) {
        assay_put_(&state->path, folder);
        assay_put_(&state->path, "/");
    }
    assay_add_(&state->path, path, strlen(path) + 1);
    state->process = (uint64_t)getpid();
    state->flushed_at = assay_now_();
    const int is_on = !state->path.has_failed && atexit(assay_at_exit_) == 0 &&
                      pthread_atfork(assay_lock_, assay_unlock_, assay_enter_child_) == 0;
    __atomic_store_n(&state->mode, is_on ? ASSAY_ON_ : ASSAY_OFF_, __ATOMIC_RELEASE);
}

static inline int assay_mode_(void)
{
    return __atomic_load_n(&assay_state_1_.mode, __ATOMIC_ACQUIRE);
}

ASSAY_OUT_OF_LINE_ assay_open_ *assay_open_span_(const char *name, assay_kind kind)
{
    static const char *const kinds[] = {"span",     "arithmetic",      "copy", "memory",
                                        "transfer", "synchronisation", "queue"};
    assay_state_ *state = &assay_state_1_;
    pthread_once(&assay_once_1_, assay_start_);
    assay_open_ *span = assay_mode_() == ASSAY_ON_ ? (assay_open_ *)calloc(1, sizeof *span) : NULL;
    if (!span)
        return NULL;
    span->id = (state->process << ASSAY_ID_BITS_) +
               __atomic_fetch_add(&state->span_count, 1, __ATOMIC_RELAXED) % (1U << ASSAY_ID_BITS_);
    span->thread = assay_thread_();
    assay_put_quoted_(&span->event, ",\n{\"name\":", name);
    assay_put_quoted_(&span->event,
                      ",\"cat\":", kinds[(unsigned)kind <= ASSAY_QUEUE ? (unsigned)kind : 0]);
    assay_put_number_(&span->event, ",\"pid\":", state->process, 0);
    assay_put_number_(&span->event, ",\"tid\":", span->thread, 0);
    span->head_size = span->event.size;
    assay_put_number_(&span->event, ",\"args\":{\"id\":", span->id, 0);
    span->start = assay_now_();
    return span;
}

/* A span that was open at a fork is the parent's. */
ASSAY_OUT_OF_LINE_ assay_span_id assay_close_span_(assay_open_ *span)
{
    assay_state_ *state = &assay_state_1_;
    const uint64_t now = assay_now_();
    const uint64_t end = span->end ? span->end : now;
    const assay_span_id id = span->id;
    const int is_async = span->is_completed || span->thread != assay_thread_();
    assay_text_ *event = &span->event;
    assay_add_(event, span->after.bytes, span->after.size);
    assay_put_(event, span->after.size ? "]" : "");
    assay_put_(event, span->is_completed ? ",\"completed\":true}" : "}");
    assay_put_number_(event, ",\"ts\":", span->start, 3);
    if (is_async)
        assay_put_number_(event, ",\"ph\":\"b\",\"id\":", id, 0);
    else
        assay_put_number_(event, ",\"ph\":\"X\",\"dur\":", end - span->start, 3);
    assay_put_(event, "}");
    assay_lock_();
    if (!event->has_failed && !span->after.has_failed && id >> ASSAY_ID_BITS_ == state->process) {
        assay_add_(&state->pending, event->bytes, event->size);
        if (is_async) {
            assay_add_(&state->pending, event->bytes, span->head_size);
            assay_put_number_(&state->pending, ",\"ph\":\"e\",\"id\":", id, 0);
            assay_put_number_(&state->pending, ",\"ts\":", end, 3);
            assay_put_(&state->pending, "}");
        }
    }
    if (__atomic_load_n(&state->is_exiting, __ATOMIC_RELAXED) ||
        state->pending.size >= ASSAY_BUFFER_ || now >= state->flushed_at + ASSAY_SECOND_) {
        assay_write_pending_();
        state->flushed_at = now;
    }
    assay_unlock_();
    free(event->bytes);
    free(span->after.bytes);
    free(span);
    return id;
}

static inline assay_span assay_span_begin(const char *name, assay_kind kind)
{
    const assay_span span = {assay_mode_() == ASSAY_OFF_ ? NULL : assay_open_span_(name, kind)};
    return span;
}

static inline assay_span_id assay_span_end(assay_span *span)
{
    assay_open_ *opened = span->open_;
    span->open_ = NULL;
    return opened ? assay_close_span_(opened) : 0;
}

static inline void assay_span_after(assay_span *span, assay_span_id needed)
{
    if (span->open_ && needed)
        assay_put_number_(&span->open_->after, span->open_->after.size ? "," : ",\"after\":[",
                          needed, 0);
}

/* JSON has no NaN, no infinity, and no decimal comma. */
static inline void assay_span_count(assay_span *span, const char *name, double value)
{
    char digits[40];
    if (!span->open_ || snprintf(digits, sizeof digits, ":%.17g", value) < 0 || strchr(digits, 'n'))
        return;
    if (strchr(digits, ','))
        *strchr(digits, ',') = '.';
    assay_put_quoted_(&span->open_->event, ",", name);
    assay_put_(&span->open_->event, digits);
}

static inline void assay_span_stage(assay_span *span, const char *stage)
{
    if (span->open_ && stage)
        assay_put_quoted_(&span->open_->event, ",\"stage\":", stage);
}

static inline void assay_span_completed(assay_span *span)
{
    if (span->open_)
        span->open_->is_completed = 1;
}

static inline void assay_span_times(assay_span *span, double start, double end)
{
    const double second = (double)ASSAY_SECOND_;
    if (!span->open_ || !(start > 0 && start <= end && end < 1e10))
        return;
    span->open_->start = (uint64_t)(start * second);
    span->open_->end = (uint64_t)(end * second);
}

static inline void assay_span_flush(void)
{
    if (assay_mode_() != ASSAY_ON_)
        return;
    assay_lock_();
    assay_write_pending_();
    assay_unlock_();
}

#endif

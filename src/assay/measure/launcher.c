#include "assay/measure/launcher.h"

#include "assay/measure/cgroup.h"
#include "assay/measure/supervise.h"
#include "assay/measure/tree.h"
#include "assay/support/alloc.h"
#include "assay/support/folders.h"
#include "assay/support/interrupts.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A request's texts follow its header, each ended by a zero: the folder, the three streams, the
 * program, the variables, then the arguments. A request with no texts abandons the run in progress,
 * if any. */
enum { PATH_COUNT = 5, FIRST_ARGUMENT = PATH_COUNT + AS_MOST_VARIABLES };

typedef struct {
    as_launch_terms terms;
    size_t text_count;
    size_t text_bytes;
} request_header;

static bool send_all(int socket, const void *bytes, size_t size)
{
    return send(socket, bytes, size, MSG_NOSIGNAL) == (ssize_t)size;
}

static bool receive_all(int socket, void *bytes, size_t size)
{
    return recv(socket, bytes, size, MSG_WAITALL) == (ssize_t)size;
}

static bool serve_request(int socket, const request_header *header, char *bytes, char **texts)
{
    if (header->text_count == 0)
        return true;
    if (!receive_all(socket, bytes, header->text_bytes))
        return false;
    for (size_t i = 0; i < header->text_count; i++, bytes += strlen(bytes) + 1)
        texts[i] = bytes;
    as_launch launch = {.terms = header->terms,
                        .folder = texts[0],
                        .input = texts[1],
                        .output = texts[2],
                        .errors = texts[3],
                        .program = texts[4],
                        .argv = texts + FIRST_ARGUMENT};
    memcpy(launch.variables, texts + PATH_COUNT, sizeof launch.variables);
    as_observation observation;
    as_supervise(&observation, &launch, socket);
    return send_all(socket, &observation, sizeof observation);
}

/* Sleeping in recv would also be woken, for nothing, when the other side reads the last reply. */
static bool await_request(int socket, request_header *header)
{
    poll(&(struct pollfd){socket, POLLIN, 0}, 1, -1);
    return receive_all(socket, header, sizeof *header);
}

static _Noreturn void serve(int socket, const char *scratch)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    setsid(); /* Away from the terminal, and from a kill aimed at assay's process group. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "launcher"); /* So that `pkill -9 assay` leaves it to clear up. */
    request_header header;
    for (bool is_wanted = true; is_wanted && await_request(socket, &header);) {
        char *bytes = as_allocate(header.text_bytes, 1);
        char **texts = as_allocate(header.text_count + 1, sizeof *texts);
        is_wanted = serve_request(socket, &header, bytes, texts);
        free(bytes);
        free(texts);
    }
    as_kill_descendants(NULL);
    if (scratch) {
        as_cgroup_restore();
        as_remove_folder(scratch);
    }
    _exit(0);
}

ph_status as_launcher_start(as_launcher *launcher, const char *scratch, ph_error *error)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return ph_fail_system(error, errno, "start", "the launcher");
    as_cgroup_set_owner();
    const pid_t pid = fork();
    const int code = errno;
    close(sockets[pid == 0 ? 0 : 1]);
    if (pid == 0)
        serve(sockets[1], scratch);
    if (pid < 0) {
        close(sockets[0]);
        return ph_fail_system(error, code, "start", "the launcher");
    }
    *launcher = (as_launcher){pid, sockets[0]};
    return PH_OK;
}

static const char *text_of(const as_launch *launch, size_t index)
{
    if (index >= FIRST_ARGUMENT)
        return launch->argv[index - FIRST_ARGUMENT];
    const char *const paths[PATH_COUNT] = {launch->folder, launch->input, launch->output,
                                           launch->errors, launch->program};
    const char *text = index < PATH_COUNT ? paths[index] : launch->variables[index - PATH_COUNT];
    return text ? text : "";
}

/* In one piece, so that the launcher wakes once. */
static bool send_request(int socket, const as_launch *launch)
{
    request_header header = {.terms = launch->terms};
    for (const char *text; (text = text_of(launch, header.text_count)); header.text_count++)
        header.text_bytes += strlen(text) + 1;
    char *bytes = as_allocate(sizeof header + header.text_bytes, 1);
    char *end = mempcpy(bytes, &header, sizeof header);
    for (size_t i = 0; i < header.text_count; i++)
        end = stpcpy(end, text_of(launch, i)) + 1;
    const bool is_sent = send_all(socket, bytes, (size_t)(end - bytes));
    free(bytes);
    return is_sent;
}

static ph_status explain_silence(ph_error *error)
{
    return as_is_interrupted()
               ? ph_fail(error, PH_CANCELLED, "interrupted")
               : ph_fail(error, PH_IO_ERROR, "the process that starts the commands has died");
}

ph_status as_launcher_begin(const as_launcher *launcher, const as_launch *launch, ph_error *error)
{
    as_await(launcher->socket, 0);
    return !as_is_interrupted() && send_request(launcher->socket, launch) ? PH_OK
                                                                          : explain_silence(error);
}

bool as_launcher_await(const as_launcher *launcher, double seconds)
{
    return as_await(launcher->socket, seconds);
}

static ph_status collect(const as_launcher *launcher, as_observation *observation, bool must_stop,
                         ph_error *error)
{
    if (must_stop)
        send_all(launcher->socket, &(request_header){0}, sizeof(request_header));
    const bool has_reply = receive_all(launcher->socket, observation, sizeof *observation);
    return has_reply && !as_is_interrupted() ? PH_OK : explain_silence(error);
}

ph_status as_launcher_end(const as_launcher *launcher, as_observation *observation, ph_error *error)
{
    return collect(launcher, observation, true, error);
}

ph_status as_launcher_run(const as_launcher *launcher, as_observation *observation,
                          const as_launch *launch, ph_error *error)
{
    PH_TRY(as_launcher_begin(launcher, launch, error));
    while (!as_is_interrupted() && !as_await(launcher->socket, INFINITY) && errno == EINTR) {
    }
    return collect(launcher, observation, as_is_interrupted(), error);
}

void as_launcher_stop(as_launcher *launcher)
{
    if (launcher->pid > 0) {
        /* A later launcher holds a copy of the socket, so closing it would not be enough. */
        shutdown(launcher->socket, SHUT_RDWR);
        close(launcher->socket);
        waitpid(launcher->pid, NULL, 0);
        as_cgroup_restore(); /* In case the launcher was killed. */
    }
    *launcher = (as_launcher){0};
}

#include "net/listener.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SOCKET_MODE = 0660, FOLDER_MODE = 0755 };

static int open_socket(const ph_endpoint *address)
{
    return socket(address->socket.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static bool bind_and_listen(const ph_listener *listener)
{
    const ph_endpoint *address = &listener->address;
    return bind(listener->socket, (const struct sockaddr *)&address->socket, address->size) == 0 &&
           listen(listener->socket, SOMAXCONN) == 0;
}

static ph_status listen_on_port(ph_listener *listener, ph_error *error)
{
    ph_endpoint *address = &listener->address;
    if (setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        !bind_and_listen(listener) ||
        getsockname(listener->socket, (struct sockaddr *)&address->socket, &address->size) != 0)
        return ph_fail_system(error, errno, "listen on", address->text);
    ph_endpoint_set_text(address);
    return PH_OK;
}

static ph_status create_folders(const char *path, ph_error *error)
{
    char folder[sizeof(struct sockaddr_storage)];
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (access(folder, F_OK) == 0)
            continue;
        /* The chmod undoes the umask, which could keep the socket's group out. */
        if (mkdir(folder, FOLDER_MODE) == 0 ? chmod(folder, FOLDER_MODE) != 0 : errno != EEXIST)
            return ph_fail_system(error, errno, "create", folder);
    }
    return PH_OK;
}

static ph_status remove_stale_socket(const ph_endpoint *address, ph_error *error)
{
    const char *path = ph_endpoint_path(address);
    struct stat file;
    if (lstat(path, &file) != 0)
        return PH_OK;
    if (!S_ISSOCK(file.st_mode))
        return ph_fail(error, PH_FILE_EXISTS, "%s exists, and is not a socket", path);
    const int probe = open_socket(address);
    const bool is_connected =
        probe >= 0 && connect(probe, (const struct sockaddr *)&address->socket, address->size) == 0;
    const int cause = errno;
    if (probe >= 0)
        close(probe);
    if (is_connected || cause == EAGAIN)
        return ph_fail(error, PH_IO_ERROR,
                       "another process is listening on %s. Stop it, or choose another path.",
                       path);
    if (cause != ECONNREFUSED)
        return ph_fail_system(error, cause, "test the existing socket", path);
    return unlink(path) == 0 ? PH_OK : ph_fail_system(error, errno, "remove", path);
}

/* Linux gives the file the socket's own mode less the umask, so it is never more open than
 * SOCKET_MODE. The later chmod undoes the umask. */
static ph_status listen_on_path(ph_listener *listener, const char *path, ph_error *error)
{
    PH_TRY(create_folders(path, error));
    PH_TRY(remove_stale_socket(&listener->address, error));
    if (fchmod(listener->socket, SOCKET_MODE) != 0 || !bind_and_listen(listener) ||
        lstat(path, &listener->file) != 0 || chmod(path, SOCKET_MODE) != 0)
        return ph_fail_system(error, errno, "listen on", path);
    return PH_OK;
}

ph_status ph_listen(ph_listener *listener, const ph_endpoint *address, ph_error *error)
{
    *listener = (ph_listener){.socket = open_socket(address), .address = *address};
    if (listener->socket < 0)
        return ph_fail_system(error, errno, "listen on", address->text);
    const char *path = ph_endpoint_path(address);
    const ph_status status =
        path ? listen_on_path(listener, path, error) : listen_on_port(listener, error);
    if (status != PH_OK)
        ph_listener_close(listener);
    return status;
}

void ph_listener_close(ph_listener *listener)
{
    if (listener->socket < 0)
        return;
    const char *path = ph_endpoint_path(&listener->address);
    struct stat file;
    if (path && lstat(path, &file) == 0 && file.st_dev == listener->file.st_dev &&
        file.st_ino == listener->file.st_ino)
        unlink(path);
    close(listener->socket);
    listener->socket = -1;
}

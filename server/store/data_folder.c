#include "store/data_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool choose_path(char out[PATH_MAX], const char *path, problem *error)
{
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    int length;
    if (path)
        length = snprintf(out, PATH_MAX, "%s", path);
    else if (state && *state == '/')
        length = snprintf(out, PATH_MAX, "%s/fractured", state);
    else if (home && *home)
        length = snprintf(out, PATH_MAX, "%s/.local/state/fractured", home);
    else
        return problem_set(error, 500, "data_folder", "Neither XDG_STATE_HOME nor HOME is set. Give --data DIR.");
    return length < PATH_MAX || problem_set(error, 500, "data_folder", "The path of --data is too long.");
}

static int open_making_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    if (mkdir(path, 0700) != 0 && errno != EEXIST)
        return -1;
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

bool data_folder_claim(data_folder *out, const char *path, problem *error)
{
    out->lock_fd = -1;
    if (!choose_path(out->path, path, error))
        return false;
    out->lock_fd = open_making_parents(out->path);
    /* The kernel drops the lock however the process ends, so a crash leaves nothing to clean up. */
    if (out->lock_fd >= 0 && flock(out->lock_fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return problem_set(error, 500, "data_folder",
                           "Another fractured is using %s. Stop it or choose another --data.", out->path);
    return problem_set(error, 500, "data_folder", "Cannot use %s: %s. Choose another --data.", out->path,
                       strerror(errno));
}

void data_folder_release(data_folder *self)
{
    if (self->lock_fd >= 0)
        close(self->lock_fd);
    self->lock_fd = -1;
}

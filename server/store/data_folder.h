/* The folder that holds a daemon's jobs and cache. */
#ifndef SERVER_STORE_DATA_FOLDER_H
#define SERVER_STORE_DATA_FOLDER_H

#include <limits.h>

#include "base/problem.h"

typedef struct data_folder {
    char path[PATH_MAX];
    int lock_fd;
} data_folder;

/* Makes the folder if need be and shuts other daemons out of it. A NULL `path` means the user's state folder. */
bool data_folder_claim(data_folder *out, const char *path, problem *error);
void data_folder_release(data_folder *self);

#endif

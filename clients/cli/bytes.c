#include "bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void bytes_append(bytes *self, const void *data, size_t size)
{
    if (!self->data || self->size + size >= self->capacity) {
        self->capacity = self->size + self->size / 2 + size + 1;
        self->data = must(realloc(self->data, self->capacity));
    }
    memcpy(self->data + self->size, data, size);
    self->size += size;
    self->data[self->size] = '\0';
}

static bool append_to(void *user, const void *data, size_t size)
{
    bytes_append(user, data, size);
    return true;
}

fr_sink bytes_sink(bytes *self)
{
    return (fr_sink){append_to, self};
}

void bytes_free(bytes *self)
{
    free(self->data);
    *self = (bytes){0};
}

bool bytes_read_file(const char *path, bytes *out, failure *error)
{
    *out = (bytes){0};
    bytes_append(out, "", 0);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    char block[1 << 16];
    ssize_t size = -1;
    while (file >= 0 && !interrupted() && (size = read(file, block, sizeof block)) > 0)
        bytes_append(out, block, (size_t)size);
    int cause = errno;
    if (file >= 0)
        close(file);
    if (size == 0)
        return true;
    bytes_free(out);
    if (interrupted())
        fail_interrupted(error);
    else
        fail(error, FAULT_FILE, "Cannot read %s: %s.", path, strerror(cause));
    return false;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(size < 0 ? NULL : text);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_folder(const char *path)
{
    size_t size = (size_t)(path_base(path) - path);
    return must(size ? strndup(path, size > 1 ? size - 1 : 1) : strdup("."));
}

char *path_join(const char *folder, const char *path)
{
    if (*path == '/' || strcmp(folder, ".") == 0)
        return must(strdup(path));
    return text_format("%s/%s", strcmp(folder, "/") == 0 ? "" : folder, path);
}

char *path_join_portable(const char *folder, const char *path)
{
    char *slashed = must(strdup(path));
    for (char *at = slashed; (at = strchr(at, '\\'));)
        *at = '/';
    char *joined = path_join(folder, slashed);
    free(slashed);
    return joined;
}

char *path_resolve(const char *path)
{
    char *resolved = realpath(*path == '/' ? "/" : ".", NULL);
    if (!resolved)
        return must(strdup(path));
    char *parts = must(strdup(path)), *rest = parts;
    for (const char *part; (part = strsep(&rest, "/"));) {
        if (!*part || strcmp(part, ".") == 0)
            continue;
        char *next = strcmp(part, "..") == 0 ? path_folder(resolved) : path_join(resolved, part);
        char *real = realpath(next, NULL);
        free(resolved);
        resolved = real ? real : next;
        if (real)
            free(next);
    }
    free(parts);
    return resolved;
}

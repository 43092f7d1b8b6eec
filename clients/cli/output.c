#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bytes.h"

static bool fail_to_write(output *self)
{
    if (interrupted())
        return fail_interrupted(self->error);
    return fail(self->error, FAULT_FILE, "Cannot write %s: %s.", self->path, strerror(errno));
}

/* Unlike mkstemp, this leaves a new file's permissions to the umask. */
static void open_draft(output *self)
{
    static atomic_uint serial;
    char *folder = path_folder(self->target);
    do {
        free(self->draft);
        self->draft = text_format("%s/.fracture-%d-%u.tmp", folder, getpid(), serial++);
        self->file = open(self->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (self->file < 0 && errno == EEXIST);
    free(folder);
}

bool output_open(output *self, const char *path, failure *error)
{
    *self = (output){.path = path, .target = path_resolve(path), .error = error};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (strcmp(path, "-") == 0) {
        self->file = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (exists && !S_ISREG(old.st_mode)) {
        self->file = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        open_draft(self);
        if (exists && self->file >= 0)
            fchmod(self->file, old.st_mode & ACCESSPERMS);
    }
    return self->file >= 0 || fail_to_write(self);
}

bool output_write(void *user, const void *data, size_t size)
{
    output *self = user;
    for (size_t done = 0; done < size;) {
        ssize_t written = interrupted() ? -1 : write(self->file, (const char *)data + done, size - done);
        if (written < 0)
            return fail_to_write(self);
        done += (size_t)written;
        self->size += (size_t)written;
    }
    return true;
}

bool output_restart(output *self)
{
    if (self->size && (!self->draft || ftruncate(self->file, 0) != 0 || lseek(self->file, 0, SEEK_SET) != 0))
        return false;
    self->size = 0;
    return true;
}

bool output_close(output *self, bool keeps)
{
    if (self->file >= 0) {
        if (keeps && self->draft && fsync(self->file) != 0)
            keeps = fail_to_write(self);
        if (close(self->file) != 0 && keeps)
            keeps = fail_to_write(self);
        if (keeps && self->draft && rename(self->draft, self->target) != 0)
            keeps = fail_to_write(self);
        if (!keeps && self->draft)
            unlink(self->draft);
    }
    free(self->draft);
    free(self->target);
    return keeps;
}

bool output_make_folders(const char *path, failure *error)
{
    char *folder = path_resolve(path);
    bool made = true;
    for (char *slash = folder; made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            made = fail(error, FAULT_FILE, "Cannot make the folder %s: %s.", folder, strerror(errno));
        *slash = '/';
    }
    free(folder);
    return made;
}

/* Another program may have cut a copy short. */
static bool looks_whole(const bytes *content, fr_format format)
{
    const unsigned char *data = (const unsigned char *)content->data;
    size_t size = content->size;
    if (format == FR_FORMAT_GLB)
        return (data[8] | (size_t)data[9] << 8 | (size_t)data[10] << 16 | (size_t)data[11] << 24) == size;
    if (format == FR_FORMAT_USDZ || format == FR_FORMAT_ZIP) /* The last record has 22 bytes. */
        return memcmp(data + size - 22, "PK\5\6", 4) == 0;
    return data[size - 1] == '\n' || (format != FR_FORMAT_OBJ && data[size - 1] == '}');
}

cJSON *output_read_report(const char *path, const char *key, fr_format format)
{
    struct stat status;
    bytes content;
    failure unused;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !bytes_read_file(path, &content, &unused))
        return NULL;
    char *opening = text_format("{\"key\":\"%s\"", key);
    const char *start = memmem(content.data, content.size, opening, strlen(opening));
    cJSON *report = NULL;
    if (start && looks_whole(&content, format))
        report = cJSON_ParseWithLength(start, content.size - (size_t)(start - content.data));
    free(opening);
    bytes_free(&content);
    return report;
}

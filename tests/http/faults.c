/* Preloaded into the daemon by faults.py, to make its writes, syncs and renames fail. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Shared with the test through a file. Calls are numbered from 1, and those from `first` to `last` fail. */
typedef struct fault_plan {
    _Atomic int64_t calls, first, last;
    _Atomic int64_t error; /* An errno value, or 0 to kill the process. */
} fault_plan;

static fault_plan *plan;

__attribute__((constructor)) static void map_plan(void)
{
    const char *path = getenv("FAULT_PLAN");
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    void *shared = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    plan = shared == MAP_FAILED ? NULL : shared;
    close(fd);
}

/* The log, pipes and sockets are left alone. */
static bool fails(int fd)
{
    struct stat file;
    if (!plan || fd <= STDERR_FILENO || fstat(fd, &file) != 0 || !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)))
        return false;
    int64_t number = ++plan->calls;
    if (number < plan->first || number > plan->last)
        return false;
    if (!plan->error)
        raise(SIGKILL);
    errno = (int)plan->error;
    return true;
}

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's own names are reserved. */
ssize_t write(int fd, const void *bytes, size_t size)
{
    return fails(fd) ? -1 : REAL(write)(fd, bytes, size);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    return fails(fd) ? -1 : REAL(pwrite)(fd, bytes, size, offset);
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off64_t offset)
{
    return fails(fd) ? -1 : REAL(pwrite64)(fd, bytes, size, offset);
}

int fsync(int fd)
{
    return fails(fd) ? -1 : REAL(fsync)(fd);
}

int fdatasync(int fd)
{
    return fails(fd) ? -1 : REAL(fdatasync)(fd);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return fails(from_folder) ? -1 : REAL(renameat)(from_folder, from, to_folder, to);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

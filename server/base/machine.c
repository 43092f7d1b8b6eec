#include "base/machine.h"

#include <limits.h>
#include <linux/sched/types.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LARGE_BLOCK_BYTES (4 << 20)
#define SHORT_TURN_NANOSECONDS 100000

static void lower_to_file(uint64_t *bytes, const char *group, const char *name)
{
    char path[PATH_MAX + 64], line[32];
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", group, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    uint64_t limit = fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0; /* "max" reads as 0. */
    fclose(file);
    if (limit && limit < *bytes)
        *bytes = limit;
}

static void lower_to_own_groups(uint64_t *bytes)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        if (strncmp(line, "0::", 3) != 0)
            continue;
        char *group = line + 3;
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            *end = '\0';
            lower_to_file(bytes, group, "memory.max");
        }
    }
    fclose(file);
}

uint64_t machine_memory_bytes(void)
{
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    lower_to_own_groups(&bytes);
    lower_to_file(&bytes, "/memory", "memory.limit_in_bytes"); /* Version 1, as a container sees it. */
    return bytes;
}

void machine_prefer_short_turns(void)
{
    struct sched_attr own = {0};
    if (syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) != 0)
        return;
    own.sched_runtime = SHORT_TURN_NANOSECONDS;
    syscall(SYS_sched_setattr, 0, &own, 0);
}

void machine_prefer_huge_pages(void *block, size_t size)
{
    if (size < LARGE_BLOCK_BYTES)
        return;
    /* Advice for part of a mapping would split it, and realloc would then have to copy it. */
    size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
}

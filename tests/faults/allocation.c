/* Makes a daemon in which a test chooses one allocation to fail. The linker sends the daemon's own calls here, and
 * cJSON and SQLite do so by their hooks.
 *
 * The file that FRACTURE_TEST_COUNTDOWN names holds an int. While that is positive each allocation lowers it, and the
 * one that makes it 0 fails. */
#include <cJSON.h>
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_int *countdown;
static sqlite3_mem_methods sqlite_allocator;

static bool fails(void)
{
    int left = *countdown;
    while (left > 0 && !atomic_compare_exchange_weak(countdown, &left, left - 1))
        continue;
    if (left == 1)
        errno = ENOMEM;
    return left == 1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define FAILING(type, name, parameters, arguments)                                                                     \
    type __wrap_##name parameters                                                                                      \
    {                                                                                                                  \
        return fails() ? (type)0 : name arguments;                                                                     \
    }

/* .make/test.mk reads the names from these lines. */
FAILING(void *, malloc, (size_t size), (size))
FAILING(void *, calloc, (size_t count, size_t size), (count, size))
FAILING(void *, realloc, (void *block, size_t size), (block, size))
FAILING(void *, reallocarray, (void *block, size_t count, size_t size), (block, count, size))
FAILING(char *, strdup, (const char *text), (text))
FAILING(char *, strndup, (const char *text, size_t size), (text, size))
FAILING(enum MHD_Result, MHD_add_response_header, (struct MHD_Response * to, const char *name, const char *value),
        (to, name, value))
FAILING(struct MHD_Response *, MHD_create_response_from_buffer,
        (size_t size, void *bytes, enum MHD_ResponseMemoryMode mode), (size, bytes, mode))
FAILING(struct MHD_Response *, MHD_create_response_from_fd_at_offset64, (uint64_t size, int fd, uint64_t offset),
        (size, fd, offset))
FAILING(struct MHD_Response *, MHD_create_response_from_callback,
        (uint64_t size, size_t block_size, MHD_ContentReaderCallback reader, void *user,
         MHD_ContentReaderFreeCallback end),
        (size, block_size, reader, user, end))
/* NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *allocate_for_sqlite(int size)
{
    return fails() ? NULL : sqlite_allocator.xMalloc(size);
}

static void *reallocate_for_sqlite(void *block, int size)
{
    return fails() ? NULL : sqlite_allocator.xRealloc(block, size);
}

__attribute__((constructor)) static void install(void)
{
    const char *path = getenv("FRACTURE_TEST_COUNTDOWN");
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    countdown = mmap(NULL, sizeof *countdown, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (fd < 0 || countdown == MAP_FAILED || sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_allocator) != SQLITE_OK)
        abort();
    close(fd);
    sqlite3_mem_methods failing = sqlite_allocator;
    failing.xMalloc = allocate_for_sqlite;
    failing.xRealloc = reallocate_for_sqlite;
    if (sqlite3_config(SQLITE_CONFIG_MALLOC, &failing) != SQLITE_OK)
        abort();
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, free});
}

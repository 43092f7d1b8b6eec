/* What the decoder's confinement leaves to a process. Each attempt runs in a child, since it cannot be undone. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../decoder/decoder.h"
#include "support/suite.h"

static bool cannot_open_a_file(void)
{
    return open("/dev/null", O_RDONLY) < 0 && errno == EPERM;
}

static bool cannot_make_a_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM, 0) < 0 && errno == EPERM;
}

static bool cannot_use_another_descriptor(void)
{
    return write(STDERR_FILENO, "", 0) < 0 && errno == EPERM;
}

static bool can_allocate(void)
{
    return mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

static bool (*const attempts[])(void) = {cannot_open_a_file, cannot_make_a_socket, cannot_use_another_descriptor,
                                         can_allocate};

START_TEST(a_confined_process_only_computes)
{
    pid_t child = fork();
    if (child == 0)
        syscall(SYS_exit_group, confine(0) && attempts[_i]() ? 0 : 1);
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("confine");
    TCase *cases = tcase_create("confine");
    tcase_add_loop_test(cases, a_confined_process_only_computes, 0, sizeof attempts / sizeof *attempts);
    suite_add_tcase(suite, cases);
    return suite;
}

#include <errno.h>
#include <seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "decoder.h"

/* Address space for the program, its shared libraries and its stack. */
#define PROGRAM_BYTES ((size_t)64 << 20)

static bool lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit))
        return false;
    limit.rlim_cur = limit.rlim_max = most < limit.rlim_cur ? most : limit.rlim_cur;
    return setrlimit(resource, &limit) == 0;
}

/* Other calls fail rather than kill, since assimp looks for files beside the one it reads and copes without them. */
static bool filter_system_calls(void)
{
    static const int allowed[] = {SCMP_SYS(brk),    SCMP_SYS(mmap),  SCMP_SYS(munmap),
                                  SCMP_SYS(mremap), SCMP_SYS(futex), SCMP_SYS(exit_group)};
    static const int on_the_socket[] = {SCMP_SYS(read), SCMP_SYS(write)};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    if (!filter)
        return false;
    bool built = true;
    for (size_t i = 0; i < sizeof allowed / sizeof *allowed; i++)
        built = built && seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0) == 0;
    for (size_t i = 0; i < sizeof on_the_socket / sizeof *on_the_socket; i++)
        built = built && seccomp_rule_add(filter, SCMP_ACT_ALLOW, on_the_socket[i], 1,
                                          SCMP_A0(SCMP_CMP_EQ, STDIN_FILENO, 0)) == 0;
    bool loaded = built && seccomp_load(filter) == 0;
    seccomp_release(filter);
    return loaded;
}

bool confine(size_t memory)
{
    bool limited = memory != 0 && memory < SIZE_MAX - PROGRAM_BYTES;
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && lower_limit(RLIMIT_CORE, 0) &&
           (!limited || lower_limit(RLIMIT_AS, memory + PROGRAM_BYTES)) && filter_system_calls();
}

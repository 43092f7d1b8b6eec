#include "failure.h"

#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_int caught_signal;

bool fail(failure *out, fault kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->message, sizeof out->message, format, arguments);
    va_end(arguments);
    out->kind = kind;
    return false;
}

bool fail_interrupted(failure *out)
{
    return fail(out, FAULT_INTERRUPTED, "Interrupted.");
}

bool library_succeeded(fr_status status, const fr_error *error, failure *out)
{
    if (status == FR_OK)
        return true;
    if (status == FR_ERR_CANCELLED)
        return fail_interrupted(out);
    if (status == FR_ERR_WRITE && out->kind)
        return false;
    return fail(out, status == FR_ERR_PARAMETER ? FAULT_USAGE : FAULT_WORK, "%s", error->message);
}

void *must(void *allocation)
{
    if (allocation)
        return allocation;
    fputs("fracture: Out of memory.\n", stderr);
    _Exit(FAULT_WORK);
}

static void note_signal(int number)
{
    caught_signal = number;
}

void interruption_watch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        /* nohup ignores SIGHUP on purpose. */
        if (numbers[i] != SIGHUP || (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN))
            sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
    /* A write that fails is then reported like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool interrupted(void)
{
    return caught_signal != 0;
}

void interruption_deliver(void)
{
    if (!interrupted())
        return;
    fflush(stdout);
    signal(caught_signal, SIG_DFL);
    raise(caught_signal);
}

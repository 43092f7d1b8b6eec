#include "base/problem.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void keep_printable(char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < ' ' || (unsigned char)*text > '~')
            *text = '?';
}

bool problem_set(problem *out, unsigned status, const char *code, const char *format, ...)
{
    *out = (problem){.status = status};
    snprintf(out->code, sizeof out->code, "%s", code);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->detail, sizeof out->detail, format, arguments);
    va_end(arguments);
    keep_printable(out->detail);
    return false;
}

bool problem_blame(problem *out, const char *parameter)
{
    snprintf(out->parameter, sizeof out->parameter, "%s", parameter);
    keep_printable(out->parameter);
    return false;
}

static unsigned http_status(fr_status status)
{
    switch (status) {
    case FR_ERR_PARAMETER:
        return 400;
    case FR_ERR_FORMAT:
        return 415;
    case FR_ERR_MESH:
    case FR_ERR_JOB:
    case FR_ERR_MEMORY:
        return 422;
    default:
        return 500;
    }
}

bool problem_from_library(problem *out, const fr_error *error)
{
    /* Unlike a spent budget, this is no fault of the request, which may work later. */
    if (strcmp(error->code, "out_of_memory") == 0)
        return problem_set(out, 503, error->code, "%s", error->message);
    *out = (problem){.status = http_status(error->status)};
    snprintf(out->code, sizeof out->code, "%s", error->status == FR_ERR_MEMORY ? "job_memory" : error->code);
    snprintf(out->parameter, sizeof out->parameter, "%s", error->parameter);
    snprintf(out->detail, sizeof out->detail, "%s", error->message);
    return false;
}

bool problem_from_errno(problem *out, int number, const char *action)
{
    char space[128];
    const char *reason = strerror_r(number, space, sizeof space);
    if (number == ENOSPC || number == EDQUOT || number == EFBIG)
        return problem_set(out, 507, "disk_full", "Cannot %s: %s. Free some space or lower --cache-size.", action,
                           reason);
    return problem_set(out, 503, "storage_unavailable", "Cannot %s: %s.", action, reason);
}

bool problem_out_of_memory(problem *out)
{
    return problem_set(out, 503, "out_of_memory", "The server is short of memory. Try again later.");
}

bool problem_no_threads(problem *out)
{
    return problem_set(out, 500, "threads",
                       "Cannot start the threads. Lower --workers, or raise the limit on processes.");
}

bool problem_shutting_down(problem *out)
{
    return problem_set(out, 503, "shutting_down", "The server is shutting down. Try again once it is back.");
}

bool problem_queue_full(problem *out)
{
    return problem_set(out, 429, "queue_full", "As many jobs are waiting as --max-queue allows. Try again later.");
}

bool problem_unknown_mesh(problem *out, const char *hash)
{
    problem_set(out, 404, "mesh_not_found", "No mesh is stored as %.64s. Upload it with POST /v1/meshes.", hash);
    return problem_blame(out, "mesh");
}

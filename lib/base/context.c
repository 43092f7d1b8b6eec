#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"

fr_call fr_call_default(void)
{
    return (fr_call){.threads = 1};
}

void fr_context_begin(fr_context *context, const fr_call *call, size_t borrowed_bytes)
{
    context->call = call ? *call : fr_call_default();
    if (context->call.threads == 0)
        context->call.threads = 1;
    atomic_init(&context->held_bytes, borrowed_bytes);
    atomic_init(&context->status, FR_OK);
    atomic_init(&context->done, 0);
    context->error = (fr_error){0};
    context->progress_from = context->progress_to = 0;
}

fr_status fr_context_end(fr_context *context, fr_status status, fr_error *error)
{
    if (status != FR_OK)
        fr_context_record(context, status, "internal_error", NULL, "The call failed without giving a reason.");
    if (error)
        *error = status == FR_OK ? (fr_error){0} : context->error;
    return status == FR_OK ? FR_OK : context->error.status;
}

void fr_context_record(fr_context *context, fr_status status, const char *code, const char *parameter,
                       const char *format, ...)
{
    int none = FR_OK;
    if (!atomic_compare_exchange_strong(&context->status, &none, (int)status))
        return;
    fr_error *error = &context->error;
    error->status = status;
    snprintf(error->code, sizeof error->code, "%s", code);
    snprintf(error->parameter, sizeof error->parameter, "%s", parameter ? parameter : "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    fr_utf8_mend(error->parameter);
    fr_utf8_mend(error->message);
}

void fr_context_phase(fr_context *context, double until)
{
    context->progress_from = context->progress_to;
    context->progress_to = until;
    atomic_store_explicit(&context->done, 0, memory_order_relaxed);
}

fr_status fr_context_poll(fr_context *context, double done)
{
    FR_TRY((fr_status)atomic_load_explicit(&context->status, memory_order_relaxed));
    atomic_store_explicit(&context->done, done, memory_order_relaxed);
    double progress = context->progress_from + done * (context->progress_to - context->progress_from);
    if (context->call.keep_going && !context->call.keep_going(context->call.user, progress))
        return fr_fail(context, FR_ERR_CANCELLED, "cancelled", "The call was cancelled.");
    return FR_OK;
}

fr_status fr_context_check(fr_context *context)
{
    return fr_context_poll(context, atomic_load_explicit(&context->done, memory_order_relaxed));
}

fr_status fr_context_charge(fr_context *context, size_t bytes)
{
    size_t budget = context->call.memory_budget ? context->call.memory_budget : SIZE_MAX / 4;
    if (bytes <= budget) {
        if (atomic_fetch_add(&context->held_bytes, bytes) + bytes <= budget)
            return FR_OK;
        fr_context_refund(context, bytes);
    }
    return fr_fail(context, FR_ERR_MEMORY, "job_memory",
                   "The job needs more than its memory budget of %zu bytes. Ask for fewer fragments, send a smaller "
                   "mesh or raise the budget.",
                   budget);
}

void fr_context_refund(fr_context *context, size_t bytes)
{
    atomic_fetch_sub(&context->held_bytes, bytes);
}

#include "console.h"

#include <pthread.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <utf8proc.h>

#define REDRAW_SECONDS 0.05

enum {
    BAR_WIDTH = 30
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_silent, bar_is_drawn;
static double drawn_at;

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void console_silence(void)
{
    is_silent = true;
}

bool console_shows_progress(void)
{
    return !is_silent && isatty(STDERR_FILENO);
}

void console_progress(const char *label, double share)
{
    pthread_mutex_lock(&lock);
    double now = clock_seconds();
    if (now >= drawn_at + REDRAW_SECONDS && console_shows_progress()) {
        char bar[BAR_WIDTH + 1] = "";
        for (int i = 0; i < BAR_WIDTH; i++)
            bar[i] = i + 1 <= share * BAR_WIDTH ? '#' : '-';
        fprintf(stderr, "\r[%s] %3.0f%% ", bar, share * 100);
        console_write_plain(stderr, label);
        fputs("\033[K", stderr);
        fflush(stderr);
        bar_is_drawn = true;
        drawn_at = now;
    }
    pthread_mutex_unlock(&lock);
}

static void erase_bar(void)
{
    if (bar_is_drawn)
        fputs("\r\033[K", stderr);
    fflush(stderr);
    bar_is_drawn = false;
}

void console_clear(void)
{
    pthread_mutex_lock(&lock);
    erase_bar();
    pthread_mutex_unlock(&lock);
}

void console_write_plain(FILE *stream, const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        utf8proc_int32_t code;
        utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text, end - text, &code);
        if (length > 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC)
            fwrite(text, 1, (size_t)length, stream);
        else
            fputc('?', stream);
        text += length > 0 ? length : 1;
    }
}

void console_error(const char *message)
{
    pthread_mutex_lock(&lock);
    erase_bar();
    fputs("fracture: ", stderr);
    console_write_plain(stderr, message);
    fputc('\n', stderr);
    pthread_mutex_unlock(&lock);
}

void console_warn(const char *subject, const char *format, ...)
{
    char detail[1024], message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    snprintf(message, sizeof message, "warning: %s: %s", subject, detail);
    if (!is_silent)
        console_error(message);
}

void console_warn_further(const char *subject, const char *detail)
{
    if (is_silent)
        return;
    pthread_mutex_lock(&lock);
    fputs("  ", stderr);
    console_write_plain(stderr, subject);
    fputs(": ", stderr);
    console_write_plain(stderr, detail);
    fputc('\n', stderr);
    pthread_mutex_unlock(&lock);
}

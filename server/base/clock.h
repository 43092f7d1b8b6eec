/* The two clocks: one for durations and deadlines, one for dates. */
#ifndef SERVER_BASE_CLOCK_H
#define SERVER_BASE_CLOCK_H

#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define CLOCK_DATE_SIZE 48

static inline double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline int64_t clock_unix_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* In the form of RFC 3339, in UTC. */
static inline void clock_format_date(int64_t unix_ms, char out[CLOCK_DATE_SIZE])
{
    time_t seconds = unix_ms / 1000;
    struct tm date;
    size_t size = gmtime_r(&seconds, &date) ? strftime(out, CLOCK_DATE_SIZE, "%Y-%m-%dT%H:%M:%S", &date) : 0;
    snprintf(out + size, CLOCK_DATE_SIZE - size, ".%03dZ", (int)(unix_ms % 1000));
}

/* A value of clock_seconds(), as pthread_cond_clockwait takes it with CLOCK_MONOTONIC. */
static inline struct timespec clock_moment(double seconds)
{
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

#endif

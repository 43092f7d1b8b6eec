#include "base/logger.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

#define PAGE_BYTES (1 << 20)
#define GATHER_SECONDS 0.005
#define FAREWELL_SECONDS 0.5

struct logger {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool closing, closed;
    unsigned filling; /* The page that takes lines while the other is written. */
    size_t size;
    char pages[2][PAGE_BYTES];
};

static void write_page(const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(STDERR_FILENO, bytes, size);
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (written < 0 && (errno == EAGAIN || errno == EINTR)) {
            poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, -1);
        } else {
            return;
        }
    }
}

static void *run_writer(void *user)
{
    logger *self = user;
    pthread_mutex_lock(&self->lock);
    while (self->size || !self->closing) {
        if (!self->size) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        const char *page = self->pages[self->filling];
        size_t size = self->size;
        self->filling ^= 1;
        self->size = 0;
        pthread_mutex_unlock(&self->lock);
        write_page(page, size);
        /* Under load, one wake-up and one write then serve many lines. */
        struct timespec pause = clock_moment(GATHER_SECONDS);
        nanosleep(&pause, NULL);
        pthread_mutex_lock(&self->lock);
    }
    self->closed = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void free_logger(logger *self)
{
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

logger *logger_create(void)
{
    logger *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    if (pthread_create(&self->thread, NULL, run_writer, self) == 0)
        return self;
    free_logger(self);
    return NULL;
}

bool logger_write(logger *self, const char *line, size_t size)
{
    pthread_mutex_lock(&self->lock);
    bool fits = size <= PAGE_BYTES - self->size;
    if (fits) {
        memcpy(self->pages[self->filling] + self->size, line, size);
        self->size += size;
        pthread_cond_signal(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return fits;
}

void logger_destroy(logger *self)
{
    if (!self)
        return;
    struct timespec deadline = clock_moment(clock_seconds() + FAREWELL_SECONDS);
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    pthread_cond_signal(&self->changed);
    for (int late = 0; !self->closed && !late;)
        late = pthread_cond_clockwait(&self->changed, &self->lock, CLOCK_MONOTONIC, &deadline);
    bool closed = self->closed;
    pthread_mutex_unlock(&self->lock);
    if (!closed) { /* The writer is stuck, and keeps its pages. */
        pthread_detach(self->thread);
        return;
    }
    pthread_join(self->thread, NULL);
    free_logger(self);
}

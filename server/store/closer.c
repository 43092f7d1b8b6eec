/* The last close of a removed file frees its blocks and pages, which no request should wait for. */
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "store/blob_file.h"

#define MOST_WAITING_FILES 32

/* A file is mostly removed just as a reply is ready. Its closing would take a core from the sending of that. */
#define DELAY_SECONDS 0.008

typedef struct closing {
    pool_item item;
    int fd;
    struct timespec due;
} closing;

static void run_closing(void *user)
{
    closing *self = user;
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &self->due, NULL);
    close(self->fd);
    free(self);
}

void close_later(pool *closer, int fd)
{
    if (fd < 0)
        return;
    closing *self = closer && pool_backlog(closer) < MOST_WAITING_FILES ? malloc(sizeof *self) : NULL;
    if (!self) {
        close(fd);
        return;
    }
    *self = (closing){
        .item = {.run = run_closing, .user = self}, .fd = fd, .due = clock_moment(clock_seconds() + DELAY_SECONDS)};
    pool_submit(closer, &self->item);
}

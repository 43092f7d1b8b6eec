/* Those who wait for a job to end, and their deadlines. */
#include "base/clock.h"
#include "jobs/live.h"

/* The longest that the timer sleeps when nobody watches. */
#define IDLE_SECONDS 3600

void watchers_wake(job_watcher *watchers)
{
    for (job_watcher *next; watchers; watchers = next) {
        next = watchers->next;
        watchers->wake(watchers->user);
    }
}

/* Unlinks the watchers whose time is up, and lowers `next_deadline` to that of the rest. */
static job_watcher *take_due_watchers(jobs *self, double now, double *next_deadline)
{
    job_watcher *due = NULL;
    for (live_job *job = LIST_FIRST(&self->live); job; job = LIST_NEXT(job, link)) {
        for (job_watcher **link = &job->watchers; *link;) {
            job_watcher *watcher = *link;
            if (self->stopping || watcher->deadline <= now) {
                *link = watcher->next;
                watcher->next = due;
                due = watcher;
                continue;
            }
            if (watcher->deadline < *next_deadline)
                *next_deadline = watcher->deadline;
            link = &watcher->next;
        }
    }
    return due;
}

void *watchers_keep_deadlines(void *user)
{
    jobs *self = user;
    pthread_mutex_lock(&self->lock);
    for (;;) {
        double now = clock_seconds(), next_deadline = now + IDLE_SECONDS;
        job_watcher *due = take_due_watchers(self, now, &next_deadline);
        if (due) {
            pthread_mutex_unlock(&self->lock);
            watchers_wake(due);
            pthread_mutex_lock(&self->lock);
        } else if (self->stopping) {
            break;
        } else {
            struct timespec until = clock_moment(next_deadline);
            pthread_cond_clockwait(&self->deadlines_changed, &self->lock, CLOCK_MONOTONIC, &until);
        }
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

void jobs_watch(jobs *self, const char *id, job_watcher *watcher)
{
    pthread_mutex_lock(&self->lock);
    live_job *job = self->stopping || watcher->deadline <= clock_seconds() ? NULL : live_find(self, id);
    if (job) {
        watcher->next = job->watchers;
        job->watchers = watcher;
        pthread_cond_signal(&self->deadlines_changed);
    }
    pthread_mutex_unlock(&self->lock);
    if (!job)
        watcher->wake(watcher->user);
}

bool jobs_unwatch(jobs *self, const char *id, job_watcher *watcher)
{
    pthread_mutex_lock(&self->lock);
    live_job *job = live_find(self, id);
    job_watcher **link = job ? &job->watchers : NULL;
    while (link && *link && *link != watcher)
        link = &(*link)->next;
    bool found = link && *link;
    if (found)
        *link = watcher->next;
    pthread_mutex_unlock(&self->lock);
    return found;
}

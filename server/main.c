/* fractured: serves libfracture over HTTP until it is told to stop. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cluster/shared_desk.h"
#include "http/health_check.h"
#include "http/listener.h"
#include "http/server.h"
#include "store/data_folder.h"
#include "store/s3_store.h"

#define EXIT_USAGE 2

/* Whatever is still busy this long after a signal is abandoned, which the stores survive as they do a crash. */
#define SHUTDOWN_SECONDS 8

static bool open_service(service *parts, const char *folder, problem *error)
{
    parts->log = logger_create();
    if (!parts->log) {
        problem_no_threads(error);
        return false;
    }
    /* A node of a cluster opens the queue too, since that checks the format of the folder. */
    job_queue *queue = sqlite_queue_open(folder, error);
    if (!queue)
        return false;
    const settings *limits = parts->limits;
    parts->store = disk_store_open(folder, limits->cache_bytes, error);
    if (parts->store && limits->s3_url)
        parts->store = s3_store_open(limits->s3_url, parts->store, error);
    if (parts->store && !limits->redis_url) {
        parts->desk = local_desk_open(limits, queue, parts->store, error);
    } else {
        queue->destroy(queue);
        parts->desk = parts->store ? shared_desk_open(limits, parts->store, parts->log, error) : NULL;
    }
    return parts->desk != NULL;
}

static void close_service(service *parts)
{
    if (parts->desk)
        parts->desk->destroy(parts->desk);
    if (parts->store)
        parts->store->destroy(parts->store);
    token_set_free(&parts->tokens);
    logger_destroy(parts->log);
}

static bool choose_audience(service *parts, listener *port, problem *error)
{
    const settings *chosen = parts->limits;
    if ((chosen->token_file && !token_set_load(&parts->tokens, chosen->token_file, error)) ||
        !listener_bind(port, chosen->listen, chosen->no_auth || chosen->token_file, error))
        return false;
    parts->on_loopback = port->on_loopback;
    return true;
}

/* If stderr is closed, the next socket or file would get its number, and the log with it. */
static void occupy_standard_descriptors(void)
{
    int fd = open("/dev/null", O_RDWR);
    while (fd >= 0 && fd <= STDERR_FILENO)
        fd = open("/dev/null", O_RDWR);
    if (fd >= 0)
        close(fd);
}

/* Threads inherit the mask, so these signals reach only the thread that waits for them. */
static sigset_t block_stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    return signals;
}

static void leave_at_once(int number)
{
    (void)number;
    _exit(EXIT_SUCCESS);
}

static bool serve(const service *parts, listener *port, const sigset_t *stop_signals, problem *error)
{
    http_server *server = listener_open(port, error) ? http_server_start(parts, port->fd, error) : NULL;
    if (!server)
        return false;
    char line[256];
    snprintf(line, sizeof line, "fractured %s is listening on %s\n", FR_VERSION, port->url);
    logger_write(parts->log, line, strlen(line));
    int received;
    sigwait(stop_signals, &received);
    signal(SIGALRM, leave_at_once);
    alarm(SHUTDOWN_SECONDS);
    http_server_refuse_work(server);
    if (parts->limits->s3_url)
        s3_store_stop(parts->store);
    parts->desk->stop(parts->desk);
    http_server_destroy(server);
    return true;
}

int main(int argc, char **argv)
{
    settings chosen;
    settings_verdict verdict = settings_read(&chosen, argc, argv);
    if (verdict != SETTINGS_RUN)
        return verdict == SETTINGS_ANSWERED ? EXIT_SUCCESS : EXIT_USAGE;
    if (chosen.check)
        return health_check(chosen.listen) ? EXIT_SUCCESS : EXIT_FAILURE;

    occupy_standard_descriptors();
    /* A closed socket and a file over its limit are errors of one request, not reasons to die. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    sigset_t stop_signals = block_stop_signals();

    problem error = {0};
    listener port;
    data_folder folder = {.lock_fd = -1};
    service parts = {.limits = &chosen};
    bool served = choose_audience(&parts, &port, &error) && data_folder_claim(&folder, chosen.data, &error) &&
                  open_service(&parts, folder.path, &error) && serve(&parts, &port, &stop_signals, &error);
    if (!served)
        fprintf(stderr, "fractured: %s\n", error.detail);
    close_service(&parts);
    data_folder_release(&folder);
    return served ? EXIT_SUCCESS : EXIT_FAILURE;
}

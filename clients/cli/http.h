/* Requests to the server, sent again while it is busy. */
#ifndef CLI_HTTP_H
#define CLI_HTTP_H

#include <curl/curl.h>

#include "task.h"

typedef struct http_client {
    const task_settings *settings;
    CURL *curl;
    bool has_answered;
} http_client;

typedef struct http_request {
    const char *method, *path;
    const char *json;     /* A body. */
    const source *upload; /* Or these files, as a form. */
    output *download;     /* Takes the body of a 200, if it is not NULL. */
    bool outlasts_signal; /* Goes on for a moment after a signal, since a job would otherwise be left running. */
} http_request;

typedef struct http_reply {
    long status;
    cJSON *json; /* NULL if the body is none. The caller deletes it. */
} http_reply;

http_client http_open(const task_settings *settings);
void http_close(http_client *self);

/* Returns whether an answer came, whatever its status. */
bool http_send(http_client *self, const http_request *request, http_reply *reply, failure *error);

/* Sleeps, unless a signal comes. */
void http_pause(double seconds);

#endif

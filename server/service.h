/* The parts of the daemon that requests are served from. */
#ifndef SERVER_SERVICE_H
#define SERVER_SERVICE_H

#include "base/logger.h"
#include "http/tokens.h"
#include "jobs/desk.h"

typedef struct service {
    const settings *limits;
    blob_store *store;
    desk *desk;
    logger *log;
    token_set tokens;
    bool on_loopback;
} service;

#endif

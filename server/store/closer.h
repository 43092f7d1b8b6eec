/* The last close of a removed file frees its blocks and pages, which no request should wait for. */
#ifndef SERVER_STORE_CLOSER_H
#define SERVER_STORE_CLOSER_H

#include "base/pool.h"

/* Closes `fd`, unless it is negative, on a thread of `closer`; or at once if that is NULL or has fallen behind. */
void close_later(pool *closer, int fd);

#endif

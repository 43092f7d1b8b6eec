/* Brings a stream of bytes to stable storage. Once there are many, one thread writes them and another syncs the file
 * again and again while the caller makes more, which leaves little for the last wait. */
#ifndef SERVER_STORE_SPOOL_H
#define SERVER_STORE_SPOOL_H

#include <stddef.h>

typedef struct spool spool;

/* Borrows `fd` until it is freed. */
spool *spool_create(int fd);

/* Both return 0 or the errno value of the first failure, which may concern earlier bytes. */
int spool_append(spool *self, const void *bytes, size_t size);
int spool_finish(spool *self);

/* Accepts NULL. */
void spool_free(spool *self);

#endif

/* Has a thread of its own find a new solid's mean colours while the job's worker cuts it. That only saves time: what it
 * leaves undone, the writer does. */
#ifndef SERVER_JOBS_AVERAGER_H
#define SERVER_JOBS_AVERAGER_H

#include "fracture.h"

typedef struct averager averager;

/* The thread uses the allocator and the `keep_going` of `call`. NULL means that it could not start. */
averager *averager_start(const fr_solid *solid, const fr_call *call);

/* Both accept NULL. Freeing it stops it. */
void averager_wait(averager *self);
void averager_free(averager *self);

#endif

/* The desk of a node in a cluster. */
#ifndef SERVER_CLUSTER_SHARED_DESK_H
#define SERVER_CLUSTER_SHARED_DESK_H

#include "base/logger.h"
#include "jobs/desk.h"

/* Every node must see the same blobs in `store`. Redis need not be up yet. */
desk *shared_desk_open(const settings *limits, blob_store *store, logger *log, problem *error);

#endif

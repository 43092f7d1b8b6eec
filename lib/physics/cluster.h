/* Groups of fragments that can move as one until they are hit. */
#ifndef FR_PHYSICS_CLUSTER_H
#define FR_PHYSICS_CLUSTER_H

#include "mesh/result.h"

/* Sets `cluster` in the finest level, from the result's bonds. Clusters are numbered in the order of their first
 * fragments. */
fr_status fr_clusters_find(fr_result *result);

#endif

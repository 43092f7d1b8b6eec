/* One loose fragment's way: pushed, falling, bouncing, toppling and perhaps drawn home. It meets only the floor. */
#ifndef FR_PHYSICS_FLIGHT_H
#define FR_PHYSICS_FLIGHT_H

#include "physics/motion.h"
#include "physics/track.h"

/* Replaces `poses`, which grows in `arena`, by the fragment's keys from time 0 to `duration`. */
fr_status fr_flight_trace(const fr_motion *motion, uint32_t fragment, fr_arena *arena, fr_pose_list *poses);

#endif

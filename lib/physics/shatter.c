#include "physics/shatter.h"

#include "base/parallel.h"
#include "physics/flight.h"

#define GRAIN 32

typedef struct workspace {
    fr_arena kept, scratch;
    fr_pose_list poses;
} workspace;

typedef struct shattering {
    const fr_motion *motion;
    const bool *held;
    workspace *lanes;
} shattering;

static fr_status trace_range(void *job, size_t first, size_t end, unsigned lane)
{
    const shattering *s = job;
    const fr_result *result = s->motion->result;
    workspace *own = &s->lanes[lane];
    for (size_t f = first; f < end; f++) {
        if (result->fragments.items[f].anchored || (s->held && s->held[f]))
            continue;
        FR_TRY(fr_flight_trace(s->motion, (uint32_t)f, &own->scratch, &own->poses));
        FR_TRY(fr_track_make(&own->kept, own->poses.items, own->poses.count, &result->tracks[f]));
    }
    return FR_OK;
}

fr_status fr_shatter_loose(fr_result *result, const fr_motion *motion, const bool *held)
{
    fr_context *context = result->arena.context;
    fr_arena scratch = fr_arena_make(context);
    unsigned lane_count = fr_parallel_lanes(context);
    shattering s = {motion, held, fr_arena_array(&scratch, lane_count, sizeof(workspace))};
    if (!s.lanes)
        return FR_ERR_MEMORY;
    for (unsigned i = 0; i < lane_count; i++)
        s.lanes[i] = (workspace){.kept = fr_arena_make(context), .scratch = fr_arena_make(context)};
    fr_status status = fr_parallel_for(context, fr_result_finest_count(result), GRAIN, trace_range, &s);
    for (unsigned i = 0; i < lane_count; i++) {
        fr_arena_adopt(&result->arena, &s.lanes[i].kept);
        fr_arena_release(&s.lanes[i].scratch);
    }
    fr_arena_release(&scratch);
    return status;
}

fr_status fr_shatter(fr_result *result)
{
    fr_motion motion;
    FR_TRY(fr_motion_begin(result, &motion));
    return fr_shatter_loose(result, &motion, NULL);
}

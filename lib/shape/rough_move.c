#include "shape/rough_move.h"

#include "base/numbering.h"
#include "base/parallel.h"
#include "cell/grid.h"
#include "mesh/ray.h"

typedef struct spot {
    fr_point rest, moved;
    float depth;
    uint32_t round; /* The one that must look at its edges. */
    bool moves;
    atomic_bool pierces;
} spot;

typedef struct mover {
    fr_context *context;
    const fr_rough_field *field;
    double spacing;
    fr_wall *walls;
    uint32_t **numbers; /* For each point of each wall, its spot. */
    spot *spots;
    size_t spot_count;
    uint32_t round;
} mover;

static fr_status number_spots(mover *m, fr_arena *arena, size_t wall_count)
{
    fr_numbering numbering = {0};
    m->numbers = fr_arena_array(arena, wall_count, sizeof *m->numbers);
    if (!m->numbers)
        return FR_ERR_MEMORY;
    for (size_t w = 0; w < wall_count; w++) {
        const fr_wall *wall = &m->walls[w];
        FR_TRY(fr_context_check(m->context));
        m->numbers[w] = fr_arena_array(arena, wall->point_count, sizeof **m->numbers);
        if (!m->numbers[w])
            return FR_ERR_MEMORY;
        for (uint32_t p = 0; p < wall->point_count; p++)
            FR_TRY(fr_numbering_find(&numbering, arena, &wall->points[p], sizeof(fr_point), &m->numbers[w][p]));
    }
    m->spot_count = numbering.keys.count;
    m->spots = fr_arena_zeroed(arena, m->spot_count, sizeof *m->spots);
    if (!m->spots)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < m->spot_count; i++)
        m->spots[i].rest = *(const fr_point *)numbering.keys.items[i].bytes;
    return FR_OK;
}

static fr_status shift_spots(void *job, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const mover *m = job;
    double reach = fr_max(fr_rough_fade_depth(m->field), m->spacing + m->field->height);
    for (spot *s = m->spots + first; s < m->spots + end; s++) {
        fr_vec3 place = fr_point_vector(s->rest);
        double depth = fr_rough_depth(m->field->solid, place, reach);
        fr_vec3 shift = fr_vec3_round(fr_rough_shift(m->field, place, depth));
        for (int k = 0; k < 3; k++)
            s->moved.at[k] = s->rest.at[k] + (int32_t)shift.at[k];
        s->moves = fr_vec3_dot(shift, shift) > 0;
        s->depth = (float)(depth - fr_vec3_length(shift));
    }
    return FR_OK;
}

/* `from` moves, and so is off the surface; `to` may lie on it. */
static bool edge_pierces(const mover *m, const spot *from, const spot *to)
{
    fr_vec3 start = fr_point_vector(from->moved), edge = fr_vec3_sub(fr_point_vector(to->moved), start);
    double length = fr_vec3_length(edge);
    if (length <= (double)from->depth + to->depth || length <= 2 * FR_ROUGH_SKIN)
        return false;
    return fr_ray_cast(m->field->solid, 0, start, edge, 1 - 2 * FR_ROUGH_SKIN / length).triangle != FR_NONE;
}

static fr_status find_piercings(void *job, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const mover *m = job;
    for (size_t w = first; w < end; w++) {
        const fr_wall *wall = &m->walls[w];
        for (size_t e = 0; e < 3 * (size_t)wall->triangle_count; e++) {
            if (e % 0x4000 == 0x3fff)
                FR_TRY(fr_context_check(m->context));
            const uint32_t *corners = wall->triangles[e / 3].at;
            spot *a = &m->spots[m->numbers[w][corners[e % 3]]], *b = &m->spots[m->numbers[w][corners[(e + 1) % 3]]];
            if ((a->round != m->round && b->round != m->round) || (!a->moves && !b->moves))
                continue;
            if (a->moves ? edge_pierces(m, a, b) : edge_pierces(m, b, a)) {
                atomic_store(&a->pierces, true);
                atomic_store(&b->pierces, true);
            }
        }
    }
    return FR_OK;
}

/* Starts the next round, and tells whether it has anything to look at. */
static bool hold_back(mover *m)
{
    bool any = false;
    m->round++;
    for (spot *s = m->spots; s < m->spots + m->spot_count; s++) {
        if (!s->moves || !atomic_load(&s->pierces))
            continue;
        s->moved = s->rest;
        s->moves = false;
        s->round = m->round;
        any = true;
    }
    return any;
}

fr_status fr_walls_move(fr_arena *scratch, const fr_rough_field *field, double spacing, fr_wall *walls, size_t count)
{
    mover m = {.context = scratch->context, .field = field, .spacing = spacing, .walls = walls};
    FR_TRY(number_spots(&m, scratch, count));
    FR_TRY(fr_parallel_for(m.context, m.spot_count, 1024, shift_spots, &m));
    do {
        fr_context_phase(m.context, m.context->progress_to);
        FR_TRY(fr_parallel_for(m.context, count, 16, find_piercings, &m));
    } while (hold_back(&m));
    for (size_t w = 0; w < count; w++)
        for (uint32_t p = 0; p < walls[w].point_count; p++)
            walls[w].moved[p] = m.spots[m.numbers[w][p]].moved;
    return FR_OK;
}

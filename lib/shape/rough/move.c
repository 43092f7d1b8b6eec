/* Shifts the points of all walls by the field, and halves, round by round, the shifts that would do harm. */
#include "shape/rough/fragment.h"

#include <string.h>

#include "base/numbering.h"
#include "base/parallel.h"
#include "cell/grid.h"
#include "mesh/bvh.h"
#include "mesh/ray.h"
#include "shape/rough/bend.h"

#define MOST_HALVINGS 2 /* Of a shift, before it is given up. */

typedef struct vertex {
    fr_point rest, moved;
    float depth;
    uint32_t round; /* In which its triangles are to be checked again. */
    uint8_t halvings;
    bool moves;
    atomic_bool is_stuck;
} vertex;

typedef struct mover {
    fr_context *context;
    const fr_wall_set *set;
    uint32_t **numbers; /* For each point of each wall, its vertex. */
    vertex *vertices;
    size_t vertex_count;
    uint32_t round;
} mover;

static fr_status number_vertices(mover *m, fr_arena *arena)
{
    fr_numbering numbering = {0};
    m->numbers = fr_arena_array(arena, m->set->count, sizeof *m->numbers);
    if (!m->numbers)
        return FR_ERR_MEMORY;
    for (size_t w = 0; w < m->set->count; w++) {
        const fr_wall_mesh *wall = &m->set->walls[w];
        FR_TRY(fr_context_check(m->context));
        m->numbers[w] = fr_arena_array(arena, wall->point_count, sizeof **m->numbers);
        if (!m->numbers[w])
            return FR_ERR_MEMORY;
        for (uint32_t p = 0; p < wall->point_count; p++)
            FR_TRY(fr_numbering_find(&numbering, arena, &wall->points[p], sizeof(fr_point), &m->numbers[w][p]));
    }
    m->vertex_count = numbering.keys.count;
    m->vertices = fr_arena_zeroed(arena, m->vertex_count, sizeof *m->vertices);
    if (!m->vertices)
        return FR_ERR_MEMORY;
    for (size_t i = 0; i < m->vertex_count; i++)
        m->vertices[i].rest = *(const fr_point *)numbering.keys.items[i].bytes;
    return FR_OK;
}

static fr_status shift_vertices(void *job, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const mover *m = job;
    double reach = fr_max(fr_rough_fade_depth(m->set->field), m->set->spacing + m->set->field->height);
    for (vertex *s = m->vertices + first; s < m->vertices + end; s++) {
        fr_vec3 cut = fr_point_vector(s->rest);
        s->rest = fr_unbend(m->set->field, s->rest);
        fr_vec3 place = fr_point_vector(s->rest);
        double depth = fr_surface_distance(m->set->solid, place, reach);
        double room = fr_max(m->set->field->height - fr_vec3_length(fr_vec3_sub(place, cut)), 0);
        fr_vec3 shift = fr_rough_shift(m->set->field, place, depth);
        shift = fr_vec3_round(fr_vec3_scale(shift, fr_min(room / fr_max(fr_vec3_length(shift), 1), 1)));
        for (int k = 0; k < 3; k++)
            s->moved.at[k] = s->rest.at[k] + (int32_t)shift.at[k];
        s->moves = fr_vec3_dot(shift, shift) > 0;
        s->depth = (float)(depth - fr_vec3_length(shift));
    }
    return FR_OK;
}

/* Either end may lie on the surface, and so may the whole edge. */
static bool edge_pierces(const mover *m, const vertex *from, const vertex *to)
{
    const fr_solid *solid = m->set->solid;
    fr_vec3 start = fr_point_vector(from->moved), edge = fr_vec3_sub(fr_point_vector(to->moved), start);
    double length = fr_vec3_length(edge), margin = 2 * FR_ROUGH_SLACK / fr_max(length, 1);
    if (length <= (double)from->depth + to->depth || margin >= 0.5)
        return false;
    uint32_t hit = fr_ray_cast(solid, 0, fr_vec3_step(start, edge, margin), edge, 1 - 2 * margin).triangle;
    if (hit == FR_NONE)
        return false;
    fr_vec3 normal = fr_triangle_normal(solid, hit);
    double above = fr_vec3_dot(normal, fr_vec3_sub(start, fr_triangle_corner(solid, hit, 0)));
    return fr_max(fabs(above), fabs(above + fr_vec3_dot(normal, edge))) > FR_ROUGH_SLACK * fr_vec3_length(normal);
}

static fr_vec3 normal_of(fr_point a, fr_point b, fr_point c)
{
    return fr_vec3_normal(fr_point_vector(a), fr_point_vector(b), fr_point_vector(c));
}

static void check_triangle(const mover *m, vertex *const at[3])
{
    bool folds = fr_vec3_dot(normal_of(at[0]->rest, at[1]->rest, at[2]->rest),
                             normal_of(at[0]->moved, at[1]->moved, at[2]->moved)) < 0;
    for (int k = 0; k < 3; k++) {
        vertex *a = at[k], *b = at[(k + 1) % 3];
        if (folds || ((a->moves || b->moves) && edge_pierces(m, a, b))) {
            atomic_store(&a->is_stuck, true);
            atomic_store(&b->is_stuck, true);
        }
    }
}

static fr_status check_walls(void *job, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const mover *m = job;
    for (size_t w = first; w < end; w++) {
        const fr_wall_mesh *wall = &m->set->walls[w];
        for (uint32_t t = 0; t < wall->triangle_count; t++) {
            if (t % 0x1000 == 0xfff)
                FR_TRY(fr_context_check(m->context));
            vertex *at[3];
            for (int k = 0; k < 3; k++)
                at[k] = &m->vertices[m->numbers[w][wall->triangles[t].at[k]]];
            if (at[0]->round == m->round || at[1]->round == m->round || at[2]->round == m->round)
                check_triangle(m, at);
        }
    }
    return FR_OK;
}

/* Starts the next round, and tells whether any shift has changed. */
static bool halve_stuck_shifts(mover *m)
{
    bool any = false;
    m->round++;
    for (vertex *s = m->vertices; s < m->vertices + m->vertex_count; s++) {
        if (!s->moves || !atomic_exchange(&s->is_stuck, false))
            continue;
        bool goes_on = s->halvings++ < MOST_HALVINGS;
        for (int k = 0; k < 3; k++)
            s->moved.at[k] = s->rest.at[k] + (goes_on ? (s->moved.at[k] - s->rest.at[k]) / 2 : 0);
        s->moves = memcmp(&s->moved, &s->rest, sizeof s->rest) != 0;
        s->round = m->round;
        any = true;
    }
    return any;
}

static fr_status try_fragments(void *job, size_t first, size_t end, unsigned lane)
{
    (void)lane;
    const mover *m = job;
    for (size_t i = first; i < end; i++)
        FR_TRY(fr_walls_try(m->context, m->set, i));
    return FR_OK;
}

static fr_status try_walls(mover *m)
{
    for (size_t w = 0; w < m->set->count; w++) {
        fr_wall_mesh *wall = &m->set->walls[w];
        wall->has_changed = false;
        for (uint32_t p = 0; p < wall->point_count; p++) {
            fr_point moved = m->vertices[m->numbers[w][p]].moved;
            wall->has_changed |= memcmp(&wall->moved[p], &moved, sizeof moved) != 0;
            wall->moved[p] = moved;
            wall->rest[p] = m->vertices[m->numbers[w][p]].rest;
        }
    }
    fr_context_phase(m->context, m->context->progress_to);
    FR_TRY(fr_parallel_for(m->context, m->set->fragments->count, 2, try_fragments, m));
    for (size_t w = 0; w < m->set->count; w++)
        for (uint32_t p = 0; p < m->set->walls[w].point_count; p++)
            if (atomic_exchange(&m->set->walls[w].is_stuck[p], false))
                atomic_store(&m->vertices[m->numbers[w][p]].is_stuck, true);
    return FR_OK;
}

fr_status fr_walls_move(fr_arena *scratch, const fr_wall_set *set)
{
    mover m = {.context = scratch->context, .set = set};
    FR_TRY(number_vertices(&m, scratch));
    FR_TRY(fr_parallel_for(m.context, m.vertex_count, 1024, shift_vertices, &m));
    do {
        do {
            fr_context_phase(m.context, m.context->progress_to);
            FR_TRY(fr_parallel_for(m.context, set->count, 16, check_walls, &m));
        } while (halve_stuck_shifts(&m));
        FR_TRY(try_walls(&m));
    } while (halve_stuck_shifts(&m));
    return FR_OK;
}

#include "shape/rough/fragment.h"

#include <assert.h>
#include <string.h>

#include "base/numbering.h"
#include "cell/grid.h"
#include "clip/check.h"
#include "shape/rough/bend.h"
#include "shape/rough/outer.h"

#define FACET_COSINE 0.985 /* Triangles of a wall that differ by less than 10° may share a normal. */

typedef struct corner {
    uint32_t vertex, row;
} corner;

typedef struct vertex {
    fr_point cut, rest, moved; /* As cut, unbent, and roughened. */
    uint32_t point;            /* FR_NONE until a triangle uses it. */
    atomic_bool *is_stuck;     /* In a wall that has it; NULL if none does. */
} vertex;

typedef struct builder {
    fr_arena arena;
    const fr_wall_set *set;
    const fr_layout *layout;
    fr_numbering as_cut, welded;
    vertex *vertices;  /* There is room for all from the start, since the numberings borrow from them. */
    uint32_t *numbers; /* The vertex of each of the fragment's points, and then of each point of each of its walls. */
    fr_solid source;
    fr_outer_surface outer;
    size_t *outer_ends; /* For each shaded face. */
    FR_LIST(fr_point) points;
    FR_LIST(fr_corners) triangles;
    FR_LIST(fr_corners) rows;
    FR_LIST(fr_face) faces;
    FR_LIST(float) attributes;
    FR_LIST(uint32_t) last_rows; /* For each point of a wall. */
} builder;

static bool same_point(fr_point a, fr_point b)
{
    return a.at[0] == b.at[0] && a.at[1] == b.at[1] && a.at[2] == b.at[2];
}

static fr_status add_vertex(builder *b, vertex v, uint32_t *number)
{
    vertex *fresh = &b->vertices[b->as_cut.keys.count];
    *fresh = v;
    return fr_numbering_find(&b->as_cut, &b->arena, &fresh->cut, sizeof v.cut, number);
}

static fr_status add_rows(builder *b, size_t count, uint32_t *first)
{
    size_t total = b->attributes.count + count * b->layout->stride;
    *first = (uint32_t)(b->attributes.count / b->layout->stride);
    return fr_list_resize(&b->arena, &b->attributes, total) ? FR_OK : FR_ERR_MEMORY;
}

static float *row_at(const builder *b, uint32_t row)
{
    return b->attributes.items + (size_t)row * b->layout->stride;
}

/* Leaving out a triangle with two equal corners opens no edge. */
static fr_status add_triangle(builder *b, const corner corners[3])
{
    fr_corners points, rows;
    for (int k = 0; k < 3; k++)
        if (same_point(b->vertices[corners[k].vertex].moved, b->vertices[corners[(k + 1) % 3].vertex].moved))
            return FR_OK;
    for (int k = 0; k < 3; k++) {
        vertex *v = &b->vertices[corners[k].vertex];
        if (v->point == FR_NONE) {
            FR_TRY(fr_numbering_find(&b->welded, &b->arena, &v->moved, sizeof v->moved, &v->point));
            if (v->point == b->points.count && !fr_list_push(&b->arena, &b->points, v->moved))
                return FR_ERR_MEMORY;
        }
        points.at[k] = v->point;
        rows.at[k] = corners[k].row;
    }
    if (!fr_list_push(&b->arena, &b->triangles, points) || !fr_list_push(&b->arena, &b->rows, rows))
        return FR_ERR_MEMORY;
    return b->triangles.count % 0x4000 ? FR_OK : fr_context_check(b->arena.context);
}

/* The vertex at which a wall has halved an edge, or FR_NONE. */
static uint32_t find_middle(const builder *b, corner from, corner to)
{
    const vertex *start = &b->vertices[from.vertex], *end = &b->vertices[to.vertex];
    if (!start->is_stuck || !end->is_stuck ||
        !fr_wall_edge_is_long(start->cut, end->cut, FR_CRACK_EDGE * b->set->spacing))
        return FR_NONE;
    fr_point middle = fr_wall_edge_middle(start->cut, end->cut);
    uint32_t number;
    return fr_numbering_has(&b->as_cut, &middle, sizeof middle, &number) ? number : FR_NONE;
}

/* A part of a shaded triangle. Bit k of `outer` is set if the edge from corner k lies on the whole one's. */
typedef struct part {
    corner corners[3];
    unsigned outer;
} part;

/* Each halving leaves one part waiting, and each of three edges is halved fewer than 24 times. */
#define MOST_WAITING_PARTS 72

static fr_status add_part(builder *b, const corner corners[3], uint32_t seed)
{
    fr_triangle triangle = {.material = seed};
    for (int k = 0; k < 3; k++) {
        if (corners[k].vertex == corners[(k + 1) % 3].vertex)
            return FR_OK;
        triangle.points[k] = corners[k].vertex;
        triangle.rows[k] = corners[k].row;
    }
    return fr_list_push(&b->arena, &b->outer.surface.triangles, triangle) ? FR_OK : FR_ERR_MEMORY;
}

static fr_status add_parts(builder *b, part whole, uint32_t seed)
{
    part waiting[MOST_WAITING_PARTS];
    size_t count = 0;
    waiting[count++] = whole;
    while (count > 0) {
        part p = waiting[--count];
        corner middle = {FR_NONE, 0};
        unsigned k = 0;
        for (; k < 3; k++) {
            middle.vertex = p.outer >> k & 1 ? find_middle(b, p.corners[k], p.corners[(k + 1) % 3]) : FR_NONE;
            if (middle.vertex != FR_NONE)
                break;
        }
        if (k == 3) {
            FR_TRY(add_part(b, p.corners, seed));
            continue;
        }
        unsigned next = (k + 1) % 3, last = (k + 2) % 3;
        assert(count + 2 <= MOST_WAITING_PARTS);
        FR_TRY(add_rows(b, 1, &middle.row));
        const float *from = row_at(b, p.corners[k].row), *to = row_at(b, p.corners[next].row);
        fr_layout_blend(b->layout, (const float *[]){from, to, to}, (double[]){0.5, 0.5, 0}, row_at(b, middle.row));
        waiting[count++] = (part){{middle, p.corners[next], p.corners[last]}, 1 | (p.outer >> next & 1) << 1};
        waiting[count++] = (part){{p.corners[k], middle, p.corners[last]}, 1 | (p.outer >> last & 1) << 2};
    }
    return FR_OK;
}

/* Views the shaded triangles as a surface on which each face has a material of its own. */
static fr_status make_source(builder *b, const fr_fragment *fragment)
{
    b->source.model = b->set->solid->model;
    b->source.attributes.items = fragment->attributes;
    if (!fr_list_resize(&b->arena, &b->source.triangles, fragment->shaded_triangle_count) ||
        !fr_list_resize(&b->arena, &b->source.points, fragment->point_count))
        return FR_ERR_MEMORY;
    for (uint32_t p = 0; p < fragment->point_count; p++)
        b->source.points.items[p] = b->vertices[b->numbers[p]].rest;
    for (uint32_t f = 0; f < fragment->face_count && !fr_face_is_flat(fragment, &fragment->faces[f]); f++) {
        const fr_face *face = &fragment->faces[f];
        for (uint32_t t = face->first; t < face->first + face->count; t++) {
            fr_triangle *triangle = &b->source.triangles.items[t];
            memcpy(triangle->points, fragment->triangles[t].at, sizeof triangle->points);
            memcpy(triangle->rows, fragment->rows[t].at, sizeof triangle->rows);
            triangle->material = f;
        }
    }
    return FR_OK;
}

/* Halves the shaded triangles' edges where the walls have. */
static fr_status divide_source(builder *b, const fr_fragment *fragment)
{
    fr_regions regions;
    FR_TRY(fr_regions_find(&b->arena, &b->source, &regions));
    b->outer_ends = fr_arena_zeroed(&b->arena, fragment->face_count, sizeof *b->outer_ends);
    if (!b->outer_ends)
        return FR_ERR_MEMORY;
    for (uint32_t t = 0; t < fragment->shaded_triangle_count; t++) {
        const fr_triangle *triangle = &b->source.triangles.items[t];
        part whole = {.outer = 7};
        for (int k = 0; k < 3; k++)
            whole.corners[k] = (corner){b->numbers[triangle->points[k]], triangle->rows[k]};
        FR_TRY(add_parts(b, whole, regions.seeds[t]));
        b->outer_ends[triangle->material] = b->outer.surface.triangles.count;
    }
    return FR_OK;
}

static fr_status slide_outer(builder *b)
{
    size_t count = b->as_cut.keys.count;
    fr_point *moved = fr_arena_array(&b->arena, count, sizeof *moved);
    b->outer.is_stuck = fr_arena_zeroed(&b->arena, count, sizeof *b->outer.is_stuck);
    if (!moved || !b->outer.is_stuck || !fr_list_resize(&b->arena, &b->outer.surface.points, count))
        return FR_ERR_MEMORY;
    for (size_t v = 0; v < count; v++) {
        b->outer.surface.points.items[v] = b->vertices[v].rest;
        moved[v] = b->vertices[v].moved;
    }
    b->outer.source = &b->source;
    b->outer.moved = moved;
    return fr_outer_surface_slide(&b->arena, &b->outer);
}

/* Adds the outer triangles from `*next` up to `end`, with the attributes of where their corners have moved. */
static fr_status add_shaded_face(builder *b, size_t *next, size_t end)
{
    for (; *next < end; ++*next) {
        const fr_triangle *triangle = &b->outer.surface.triangles.items[*next];
        corner corners[3];
        for (int k = 0; k < 3; k++) {
            corners[k] = (corner){triangle->points[k], triangle->rows[k]};
            const vertex *v = &b->vertices[corners[k].vertex];
            if (!same_point(v->rest, v->moved))
                fr_region_row(&b->source, triangle->material, fr_point_vector(v->moved), row_at(b, corners[k].row));
        }
        FR_TRY(add_triangle(b, corners));
    }
    return FR_OK;
}

static fr_vec3 facet_normal(const builder *b, const corner corners[3], fr_vec3 plane)
{
    fr_vec3 at[3];
    for (int k = 0; k < 3; k++)
        at[k] = fr_point_vector(b->vertices[corners[k].vertex].moved);
    /* Small triangles and slivers have no direction to speak of, so the plane's prevails there. */
    double least_area = b->set->spacing * b->set->spacing / 50;
    fr_vec3 normal = fr_vec3_unit(fr_vec3_step(fr_vec3_normal(at[0], at[1], at[2]), plane, least_area));
    return fr_vec3_dot(normal, plane) > 0.51 ? normal : fr_vec3_unit(fr_vec3_step(normal, plane, 1.5));
}

/* Keeps `*row` if it has about this normal, and adds a row otherwise. */
static fr_status share_row(builder *b, fr_vec3 normal, uint32_t *row)
{
    const float *old = *row == FR_NONE ? NULL : row_at(b, *row);
    if (old && fr_vec3_dot(normal, fr_vec3_make(old[0], old[1], old[2])) > FACET_COSINE)
        return FR_OK;
    FR_TRY(add_rows(b, 1, row));
    float *fresh = row_at(b, *row);
    memset(fresh, 0, b->layout->stride * sizeof *fresh);
    for (int k = 0; k < 3; k++)
        fresh[k] = (float)normal.at[k];
    return FR_OK;
}

static fr_status add_wall(builder *b, const fr_face *face, fr_wall_side side, const uint32_t *numbers)
{
    const fr_wall_mesh *wall = &b->set->walls[side.wall];
    if (!fr_list_resize(&b->arena, &b->last_rows, wall->point_count))
        return FR_ERR_MEMORY;
    for (uint32_t p = 0; p < wall->point_count; p++)
        b->last_rows.items[p] = FR_NONE;
    for (uint32_t t = 0; t < wall->triangle_count; t++) {
        corner corners[3];
        for (int k = 0; k < 3; k++)
            corners[k].vertex = numbers[wall->triangles[t].at[side.is_back ? 2 - k : k]];
        fr_vec3 normal = facet_normal(b, corners, fr_face_normal(face));
        for (int k = 0; k < 3; k++) {
            uint32_t *row = &b->last_rows.items[wall->triangles[t].at[side.is_back ? 2 - k : k]];
            FR_TRY(share_row(b, normal, row));
            corners[k].row = *row;
        }
        FR_TRY(add_triangle(b, corners));
    }
    return FR_OK;
}

static fr_status add_vertices(builder *b, const fr_fragment *fragment, const fr_wall_side *sides)
{
    size_t side_count = 0, total = fragment->point_count;
    for (uint32_t f = 0; f < fragment->face_count; f++)
        if (fr_face_is_flat(fragment, &fragment->faces[f]))
            total += b->set->walls[sides[side_count++].wall].point_count;
    b->vertices = fr_arena_array(&b->arena, total, sizeof *b->vertices);
    b->numbers = fr_arena_array(&b->arena, total, sizeof *b->numbers);
    if (!b->vertices || !b->numbers)
        return FR_ERR_MEMORY;
    uint32_t *next = b->numbers + fragment->point_count;
    for (size_t i = 0; i < side_count; i++) {
        const fr_wall_mesh *wall = &b->set->walls[sides[i].wall];
        for (uint32_t p = 0; p < wall->point_count; p++)
            FR_TRY(add_vertex(b, (vertex){wall->points[p], wall->rest[p], wall->moved[p], FR_NONE, &wall->is_stuck[p]},
                              next++));
    }
    for (uint32_t p = 0; p < fragment->point_count; p++) {
        fr_point rest = fr_unbend(b->set->field, fragment->points[p]);
        FR_TRY(add_vertex(b, (vertex){fragment->points[p], rest, rest, FR_NONE, NULL}, b->numbers + p));
    }
    return FR_OK;
}

static fr_status make_outer(builder *b, const fr_fragment *fragment, const fr_wall_side *sides)
{
    uint32_t first_row;
    FR_TRY(add_vertices(b, fragment, sides));
    FR_TRY(add_rows(b, fragment->row_count, &first_row));
    if (b->attributes.count > 0)
        memcpy(b->attributes.items, fragment->attributes, b->attributes.count * sizeof(float));
    if (fragment->shaded_triangle_count == 0)
        return FR_OK;
    FR_TRY(make_source(b, fragment));
    FR_TRY(divide_source(b, fragment));
    return slide_outer(b);
}

static fr_status add_faces(builder *b, const fr_fragment *fragment, const fr_wall_side *sides)
{
    FR_TRY(make_outer(b, fragment, sides));
    const uint32_t *wall_numbers = b->numbers + fragment->point_count;
    size_t next = 0;
    for (const fr_face *old = fragment->faces; old < fragment->faces + fragment->face_count; old++) {
        fr_face face = *old;
        face.first = (uint32_t)b->triangles.count;
        if (fr_face_is_flat(fragment, old)) {
            FR_TRY(add_wall(b, old, *sides, wall_numbers));
            wall_numbers += b->set->walls[sides++->wall].point_count;
        } else {
            FR_TRY(add_shaded_face(b, &next, b->outer_ends[old - fragment->faces]));
        }
        face.count = (uint32_t)b->triangles.count - face.first;
        if (face.count > 0 && !fr_list_push(&b->arena, &b->faces, face))
            return FR_ERR_MEMORY;
    }
    return FR_OK;
}

/* False, with the fragment as it was, if the triangles hold no volume. */
static bool measure(const builder *b, fr_fragment *fragment)
{
    fr_vec3 origin = fr_point_vector(fragment->pivot), moment = {{0, 0, 0}};
    double sixfold = 0, step = b->set->solid->lattice.step;
    for (size_t t = 0; t < b->triangles.count; t++) {
        fr_vec3 at[3];
        for (int k = 0; k < 3; k++)
            at[k] = fr_vec3_sub(fr_point_vector(b->points.items[b->triangles.items[t].at[k]]), origin);
        double share = fr_vec3_dot(at[0], fr_vec3_cross(at[1], at[2]));
        sixfold += share;
        moment = fr_vec3_step(moment, fr_vec3_add(fr_vec3_add(at[0], at[1]), at[2]), share);
    }
    if (sixfold <= 0)
        return false;
    fragment->volume = sixfold / 6 * step * step * step;
    for (int k = 0; k < 3; k++) {
        double centre = origin.at[k] + moment.at[k] / (4 * sixfold);
        fragment->pivot.at[k] = (int32_t)fr_round(fr_min(fr_max(centre, -FR_LATTICE_REACH), FR_LATTICE_REACH));
    }
    return true;
}

static fr_status rebuild(builder *b, fr_arena *arena, const fr_wall_side *sides, fr_fragment *fragment)
{
    FR_TRY(add_faces(b, fragment, sides));
    if (!measure(b, fragment))
        return FR_OK;
    fragment->point_count = (uint32_t)b->points.count;
    fragment->triangle_count = fragment->shaded_triangle_count = (uint32_t)b->triangles.count;
    fragment->face_count = (uint32_t)b->faces.count;
    fragment->row_count = (uint32_t)(b->attributes.count / b->layout->stride);
    fragment->points = fr_arena_copy(arena, b->points.items, b->points.count, sizeof(fr_point));
    fragment->triangles = fr_arena_copy(arena, b->triangles.items, b->triangles.count, sizeof(fr_corners));
    fragment->rows = fr_arena_copy(arena, b->rows.items, b->rows.count, sizeof(fr_corners));
    fragment->faces = fr_arena_copy(arena, b->faces.items, b->faces.count, sizeof(fr_face));
    fragment->attributes = fr_arena_copy(arena, b->attributes.items, b->attributes.count, sizeof(float));
    if (!fragment->points || !fragment->triangles || !fragment->rows || !fragment->faces || !fragment->attributes)
        return FR_ERR_MEMORY;
    return fr_check_closed(arena->context, fragment);
}

fr_status fr_walls_try(fr_context *context, const fr_wall_set *set, size_t number)
{
    const fr_fragment *fragment = &set->fragments->items[number];
    const fr_wall_side *sides = set->sides.items + set->first_sides[number];
    bool has_changed = false;
    for (uint32_t f = 0, side = 0; f < fragment->face_count; f++)
        if (fr_face_is_flat(fragment, &fragment->faces[f]))
            has_changed |= set->walls[sides[side++].wall].has_changed;
    if (!has_changed || fragment->shaded_triangle_count == 0)
        return FR_OK;
    builder b = {.arena = fr_arena_make(context), .set = set, .layout = &set->solid->model->layout};
    fr_status status = make_outer(&b, fragment, sides);
    for (size_t v = 0; status == FR_OK && v < b.as_cut.keys.count; v++)
        if (b.outer.is_stuck[v] && b.vertices[v].is_stuck)
            atomic_store(b.vertices[v].is_stuck, true);
    fr_arena_release(&b.arena);
    return status;
}

fr_status fr_walls_apply(fr_arena *arena, const fr_wall_set *set, size_t number)
{
    fr_fragment *fragment = &set->fragments->items[number];
    if (fragment->shaded_triangle_count == fragment->triangle_count && !set->field->bent)
        return FR_OK;
    builder b = {.arena = fr_arena_make(arena->context), .set = set, .layout = &set->solid->model->layout};
    fr_status status = rebuild(&b, arena, set->sides.items + set->first_sides[number], fragment);
    fr_arena_release(&b.arena);
    return status;
}

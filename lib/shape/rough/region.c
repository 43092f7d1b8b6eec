#include "shape/rough/region.h"

#include <string.h>

#include "base/sort.h"
#include "mesh/bvh.h"
#include "mesh/edges.h"

/* How far an attribute may be from the linear function. Directions are less linear, since they keep unit length. */
#define PLAIN_SLACK 1e-4
#define DIRECTION_SLACK 0.02

static const float *row_of(const fr_solid *surface, uint32_t triangle, int corner)
{
    return surface->attributes.items +
           (size_t)surface->triangles.items[triangle].rows[corner] * surface->model->layout.stride;
}

static void barycentric(const fr_solid *surface, uint32_t seed, fr_vec3 place, double weights[3])
{
    fr_vec3 normal = fr_triangle_normal(surface, seed);
    for (int k = 0; k < 3; k++) {
        fr_vec3 next = fr_vec3_sub(fr_triangle_corner(surface, seed, (k + 1) % 3), place);
        fr_vec3 last = fr_vec3_sub(fr_triangle_corner(surface, seed, (k + 2) % 3), place);
        weights[k] = fr_vec3_dot(fr_vec3_cross(next, last), normal) / fr_vec3_dot(normal, normal);
    }
}

bool fr_region_is_sliver(const fr_solid *surface, uint32_t seed)
{
    double perimeter = 0;
    for (int k = 0; k < 3; k++)
        perimeter += fr_vec3_length(
            fr_vec3_sub(fr_triangle_corner(surface, seed, k), fr_triangle_corner(surface, seed, (k + 1) % 3)));
    return fr_vec3_length(fr_triangle_normal(surface, seed)) <= 2 * FR_REGION_SLACK * perimeter;
}

void fr_region_row(const fr_solid *surface, uint32_t seed, fr_vec3 place, float *row)
{
    const fr_layout *layout = &surface->model->layout;
    const float *rows[3] = {row_of(surface, seed, 0), row_of(surface, seed, 1), row_of(surface, seed, 2)};
    double weights[3];
    barycentric(surface, seed, place, weights);
    fr_layout_blend(layout, rows, weights, row);
    for (const fr_channel *c = layout->channels; c < layout->channels + layout->channel_count; c++)
        if (strncmp(c->name, "COLOR_", strlen("COLOR_")) == 0)
            for (uint32_t i = c->offset; i < c->offset + c->width; i++)
                row[i] = (float)fr_min(fr_max(row[i], 0), 1);
}

static bool corner_fits(const fr_solid *surface, uint32_t seed, uint32_t triangle, int corner)
{
    fr_vec3 place = fr_triangle_corner(surface, triangle, corner), normal = fr_triangle_normal(surface, seed);
    double above = fr_vec3_dot(normal, fr_vec3_sub(place, fr_triangle_corner(surface, seed, 0))), weights[3];
    if (fabs(above) > FR_REGION_SLACK * fr_vec3_length(normal))
        return false;
    barycentric(surface, seed, place, weights);
    const fr_layout *layout = &surface->model->layout;
    for (const fr_channel *c = layout->channels; c < layout->channels + layout->channel_count; c++) {
        for (uint32_t i = c->offset; i < c->offset + c->width; i++) {
            double error = row_of(surface, triangle, corner)[i];
            for (int k = 0; k < 3; k++)
                error -= weights[k] * row_of(surface, seed, k)[i];
            if (fabs(error) > (c->kind == FR_CHANNEL_PLAIN ? PLAIN_SLACK : DIRECTION_SLACK))
                return false;
        }
    }
    return true;
}

static bool fits(const fr_solid *surface, uint32_t seed, uint32_t triangle)
{
    if (surface->triangles.items[triangle].material != surface->triangles.items[seed].material)
        return false;
    for (int k = 0; k < 3; k++)
        if (!corner_fits(surface, seed, triangle, k))
            return false;
    return fr_vec3_dot(fr_triangle_normal(surface, seed), fr_triangle_normal(surface, triangle)) > 0 ||
           fr_region_is_sliver(surface, triangle);
}

/* `waiting` is room for an item for each triangle. */
static void grow(const fr_solid *surface, fr_regions *regions, uint32_t seed, fr_keyed *waiting)
{
    size_t count = 0;
    regions->seeds[seed] = seed;
    if (!fr_region_is_sliver(surface, seed))
        waiting[count++].index = seed;
    while (count > 0) {
        uint32_t first = 3 * waiting[--count].index;
        for (uint32_t edge = first; edge < first + 3; edge++) {
            uint32_t opposite = regions->opposites[edge];
            if (opposite == FR_NONE || regions->seeds[opposite / 3] != FR_NONE || !fits(surface, seed, opposite / 3))
                continue;
            regions->seeds[opposite / 3] = seed;
            waiting[count++].index = opposite / 3;
        }
    }
}

fr_status fr_regions_find(fr_arena *arena, const fr_solid *surface, fr_regions *regions)
{
    size_t count = surface->triangles.count;
    fr_keyed *order = fr_arena_array(arena, 2 * count, sizeof *order);
    regions->seeds = fr_arena_array(arena, count, sizeof *regions->seeds);
    if (!order || !regions->seeds)
        return FR_ERR_MEMORY;
    FR_TRY(fr_edges_pair(arena->context, arena, surface, &regions->opposites));
    for (uint32_t t = 0; t < count; t++) {
        order[t] = (fr_keyed){~(uint32_t)sqrt(fr_vec3_length(fr_triangle_normal(surface, t))), t};
        regions->seeds[t] = FR_NONE;
    }
    fr_keyed_sort(order, order + count, count);
    for (size_t i = 0; i < count; i++) {
        if (i % 0x4000 == 0x3fff)
            FR_TRY(fr_context_check(arena->context));
        if (regions->seeds[order[i].index] == FR_NONE)
            grow(surface, regions, order[i].index, order + count);
    }
    return FR_OK;
}

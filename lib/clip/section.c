#include "clip/section.h"

#include "clip/cap.h"
#include "geometry/planar.h"

/* The search gives up after so many nodes, which keeps a failure cheap. */
#define MOST_NODES 48

typedef struct search {
    fr_sections *sections;
    const fr_snapped *snapped;
    const fr_cell *cell;
    double margin;
    fr_doubles middle, half; /* Of a box that clears the cell by the margin. */
} search;

typedef enum overlap {
    APART,
    UNSURE,
    COVERED
} overlap;

/* How the triangle overlaps the cell's box, as seen along the axis nearest to its normal. */
FR_SIMD_INLINE overlap overlap_from_above(const search *self, const fr_section *section)
{
    fr_projection view = fr_projection_along(section->normal);
    const fr_vec3 *at = section->corners;
    int u = view.u, v = view.v;
    fr_doubles from_u = {at[0].at[u], at[1].at[u], at[2].at[u]}, from_v = {at[0].at[v], at[1].at[v], at[2].at[v]};
    fr_doubles along_u = fr_doubles_rotate(from_u) - from_u, along_v = fr_doubles_rotate(from_v) - from_v;
    fr_doubles depth = along_u * (self->middle[v] - from_v) - along_v * (self->middle[u] - from_u);
    fr_doubles spread = fr_doubles_abs(along_u) * self->half[v] + fr_doubles_abs(along_v) * self->half[u];
    fr_doubles most = depth + spread, doubt = spread - depth;
    if (fr_doubles_signs(&most) & 7)
        return APART;
    return (fr_doubles_signs(&doubt) & 7) == 7 ? COVERED : UNSURE;
}

FR_SIMD_INLINE bool take_corners_off(search *self, fr_section *section, bool covered)
{
    fr_sections *sections = self->sections;
    const fr_cell *cell = self->cell;
    fr_vec3 normal = section->normal, from = section->corners[0];
    uint64_t above = 0, below = 0, all = fr_first_bits(cell->vertices.count);
    for (size_t v = 0; v < cell->vertices.count; v += FR_DOUBLE_LANES) {
        fr_doubles heights = (fr_doubles_at(cell->x, v) - from.x) * normal.x +
                             (fr_doubles_at(cell->y, v) - from.y) * normal.y +
                             (fr_doubles_at(cell->z, v) - from.z) * normal.z;
        fr_doubles under = section->margin - heights, over = heights + section->margin;
        above |= fr_doubles_signs(&under) << v;
        below |= fr_doubles_signs(&over) << v;
    }
    above &= all;
    below &= all;
    sections->is_box_clear = false;
    if (above == all || below == all)
        return true;
    if ((above | below) != all || !covered || sections->count == FR_MOST_SECTIONS || (above & sections->taken))
        return false;
    sections->taken |= section->taken = above;
    sections->count++;
    return true;
}

FR_SIMD_INLINE bool try_triangle(search *self, const fr_triangle *triangle)
{
    fr_doubles at[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        at[k] = __builtin_convertvector(*(const fr_four_ints *)&self->snapped->points[triangle->points[k]], fr_doubles);
    fr_doubles u = at[1] - at[0], v = at[2] - at[0], turned = u * fr_doubles_rotate(v) - fr_doubles_rotate(u) * v;
    fr_doubles normal = __builtin_shufflevector(turned, (fr_doubles){0}, 1, 2, 0, 4), sizes = fr_doubles_abs(normal);
    fr_doubles spread = sizes * self->half, height = normal * (self->middle - at[0]);
    fr_doubles_add_up(&spread);
    fr_doubles_add_up(&height);
    if (fabs(height[0]) > spread[0])
        return true;
    if (spread[0] == 0)
        return false;
    fr_section *section = &self->sections->items[self->sections->count];
    section->triangle = triangle;
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++)
        section->corners[k] = fr_vec3_make(at[k][0], at[k][1], at[k][2]);
    section->normal = fr_vec3_make(normal[0], normal[1], normal[2]);
    section->margin = self->margin * (sizes[0] + sizes[1] + sizes[2]);
    overlap seen = overlap_from_above(self, section);
    return seen == APART || take_corners_off(self, section, seen == COVERED);
}

FR_SIMD_INLINE bool find_inline(search *self, uint32_t root, const fr_bounds *bounds)
{
    const fr_snapped *snapped = self->snapped;
    fr_grid_box box = fr_grid_box_around(bounds, self->margin);
    fr_doubles low = {bounds->low.x, bounds->low.y, bounds->low.z},
               high = {bounds->high.x, bounds->high.y, bounds->high.z};
    self->middle = 0.5 * (low + high);
    self->half = 0.5 * (high - low) + self->margin;
    fr_bvh_walk walk;
    const fr_bvh_node *node = fr_bvh_begin(&walk, snapped->solid->nodes.items, root);
    for (int visited = 0; node && visited < MOST_NODES; visited++, node = fr_bvh_next(&walk)) {
        if (!fr_grid_boxes_meet(&box, &snapped->boxes[node - walk.nodes]) || fr_bvh_open(&walk, node))
            continue;
        for (uint32_t t = node->first; t < node->first + node->count; t++)
            if (!try_triangle(self, &snapped->solid->triangles.items[t]))
                return false;
    }
    return !node;
}

FR_AVX2 static bool find_with_avx2(search *self, uint32_t root, const fr_bounds *bounds)
{
    return find_inline(self, root, bounds);
}

bool fr_sections_find(fr_sections *sections, const fr_snapped *snapped, uint32_t root, const fr_outline *outline,
                      double reach)
{
    const fr_cell *cell = outline->cell;
    if (cell->vertices.count > FR_MOST_SECTION_VERTICES)
        return false;
    search self = {.sections = sections, .snapped = snapped, .cell = cell, .margin = reach + 2};
    sections->count = 0;
    sections->taken = 0;
    sections->is_box_clear = true;
    bool is_simple = fr_cell_uses_avx2(cell) ? find_with_avx2(&self, root, &outline->bounds)
                                             : find_inline(&self, root, &outline->bounds);
    return is_simple && !(cell->tied && sections->count);
}

static const fr_clear_box *find_clear_box(const fr_clear_boxes *known, uint32_t root, const fr_grid_box *box)
{
    for (size_t i = 1; i <= FR_CLEAR_BOXES && i <= known->count; i++) {
        const fr_clear_box *other = &known->items[(known->count - i) % FR_CLEAR_BOXES];
        if (other->root == root && fr_grid_boxes_meet(box, &other->box))
            return other;
    }
    return NULL;
}

fr_status fr_sections_depth(const fr_sections *sections, const fr_snapped *snapped, uint32_t root, fr_outline *outline,
                            fr_clear_boxes *known, int *depth)
{
    uint32_t vertex = fr_vertex_beyond(outline, &snapped->boxes[root]);
    if (vertex != FR_NONE) {
        *depth = (int)(sections->taken >> vertex & 1);
        return FR_OK;
    }
    fr_grid_box box = fr_grid_box_around(&outline->bounds, 0);
    const fr_clear_box *met = sections->is_box_clear ? find_clear_box(known, root, &box) : NULL;
    if (met) {
        *depth = met->depth;
    } else {
        FR_TRY(fr_outline_list(outline));
        fr_spot spot = fr_winding_somewhere(snapped, root, outline);
        *depth = spot.depth + (int)(sections->taken >> spot.corner & 1);
    }
    if (sections->is_box_clear)
        known->items[known->count++ % FR_CLEAR_BOXES] = (fr_clear_box){box, root, *depth};
    return FR_OK;
}
